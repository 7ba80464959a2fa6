"""Conversations of real clips. The shipped coefficients have seen these people, so this guards
against regressions; the figures in docs/results.md are cross-validated."""

import players
import pytest

from personid_ros.evaluation.conversations import evaluate, records
from personid_ros.evaluation.fitting.lips import fit_lips
from personid_ros.evaluation.speaker_metrics import diarisation_error
from personid_ros.scoring.calibration import LIPS_OR_MOVING, LIPS_OR_STILL

pytestmark = pytest.mark.usefixtures("neural")


def scored(shared, condition):
    talkers = players.talkers(shared)
    found = evaluate(
        [condition], players.feature_cache(shared), talkers, players.options(), len(talkers)
    )
    return list(records(found))[-1]


def share(rate):
    return rate.count / rate.total


@pytest.mark.parametrize(
    ("condition", "picked"),
    [("listener", 0.95), ("moving-listener", 0.8), ("moving-listener/lag-1", 0.8), ("unseen", 0.7)],
)
def test_the_speaker_is_picked_and_nobody_is_misnamed(shared, condition, picked):
    found = scored(shared, condition)
    assert share(found["speaker_picked"]) >= picked
    assert found["user_misnamed"].count == found["utterance_misnamed"].count == 0


def test_an_utterance_is_published_within_a_tenth_of_a_second_of_the_turn_gap(shared):
    # On the staged clock, which does not count the time that computing takes.
    assert scored(shared, "listener")["delay_95th_percentile"] <= 0.25 + 0.1


def test_fitting_finds_that_a_speakers_lips_move_and_move_in_time(shared):
    fitted = fit_lips(players.feature_cache(shared), players.talkers(shared)[:4])
    assert fitted[LIPS_OR_MOVING]["Seen*Sync"] > 0 < fitted[LIPS_OR_STILL]["Seen*Motion"]


def test_the_diarisation_error_counts_missed_false_and_confused_speech():
    truth = [(0, 2, "a"), (3, 5, "b")]
    assert diarisation_error(truth, [(0, 2, "y"), (3, 5, "x")]) == (0, 3)
    assert diarisation_error(truth, [(0, 2, "x")]) == (1.5, 3)
    assert diarisation_error(truth, [(0, 2, "x"), (3, 5, "x")]) == (1.5, 3)
    assert diarisation_error(truth, [(0, 2, "y"), (3, 7, "x")]) == (1.75, 3)
