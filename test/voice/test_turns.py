from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from players import dataset, feature_cache

from personid_ros.evaluation.simulation.audio import Acoustics, excerpt, recording
from personid_ros.media.audio import read_recording
from personid_ros.values import SAMPLE_RATE, Sound
from personid_ros.voice.turns import TurnFinder


@cache
def two_turns(shared):
    speech = read_recording(shared / "data/voices/librispeech/1088/1088-134315-0000.flac")
    quiet = np.zeros(SAMPLE_RATE, np.float32)
    return np.concatenate([quiet, speech[16000:40000], quiet, speech[80000:96000], quiet])


def spans(samples, size=10**9):
    finder = TurnFinder()
    chunks = (Sound(n / SAMPLE_RATE, samples[n : n + size]) for n in range(0, len(samples), size))
    pieces = [piece for chunk in chunks for piece in finder.hear(chunk)]
    return np.array([(piece.start, piece.end) for piece in pieces if piece.finished])


@pytest.mark.parametrize("gain", [1.0, 0.003])
def test_turns_are_found_where_they_are_however_quiet(shared, gain):
    found = spans(two_turns(shared) * np.float32(gain))
    assert found == pytest.approx(np.array([(1.0, 2.5), (3.5, 4.5)]), abs=0.3)


@settings(max_examples=8)
@given(size=st.integers(50, 20_000))
def test_the_size_of_chunks_changes_nothing(shared, size):
    assert spans(two_turns(shared), size) == pytest.approx(spans(two_turns(shared)))


def test_a_gap_in_the_audio_ends_the_turn(shared):
    finder = TurnFinder()
    assert not any(one.finished for one in finder.hear(Sound(0, two_turns(shared)[:32000])))
    (turn,) = finder.hear(Sound(10, np.zeros(512, np.float32)))
    assert turn.finished
    assert turn.end <= 2


def test_a_piece_that_fills_up_in_a_pause_comes_at_once_and_the_turn_still_ends(shared):
    finder = TurnFinder(gap=0.9)
    samples = two_turns(shared)[: round(3.2 * SAMPLE_RATE)]
    (piece,) = [one for one in finder.hear(Sound(0, samples)) if not one.provisional]
    assert (piece.end, piece.finished) == (pytest.approx(2.5, abs=0.3), False)
    (rest,) = finder.hear(Sound(3.2, np.zeros(SAMPLE_RATE // 2, np.float32)))
    assert (rest.seconds, rest.finished) == (0, True)


def pieces_in(samples):
    finder = TurnFinder()
    return [one for one in finder.hear(Sound(0, samples)) + finder.flush() if one.seconds]


def test_speech_is_still_heard_after_a_long_noise(shared):
    ambience, rng = feature_cache(shared).ambience, np.random.default_rng(0)
    loud_room = Acoustics(snr=(0, 10), reverberant=True)
    heard = []
    for voice in dataset(shared).voices:
        turns = [(start, excerpt(voice.test, 1.0, rng)) for start in (10, 12, 14)]
        pieces = pieces_in(recording(turns, 16, loud_room, ambience, rng))
        heard += [any(one.start < start + 0.5 < one.end for one in pieces) for start, _ in turns]
    assert np.mean(heard) >= 0.75


@pytest.mark.parametrize("level", [0.003, 0.1])
def test_clatter_is_no_turn(shared, level):
    noise = feature_cache(shared).ambience.noise
    assert pieces_in(noise * np.float32(level / noise.std())) == []
