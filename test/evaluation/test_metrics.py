import numpy as np
import pytest

from personid_ros import topics
from personid_ros.evaluation.fitting.regression import fit_evidence
from personid_ros.evaluation.metrics import Rate, calibration_error, figures
from personid_ros.evaluation.outcomes import Truth, outcomes
from personid_ros.graph.configuration import load_options
from personid_ros.values import UserId


def judge(truth, *answers):
    published = [
        (t, topics.USER(UserId(t, "known", said) if said[0] == "p" else UserId(t, said)))
        for t, said in enumerate(answers)
    ]
    return outcomes(published, truth, load_options(None, {}))["user"]


def test_one_wrong_name_counts_though_the_visit_ends_right():
    outcome = judge(Truth("p1"), "unsure", "p2", "p1")
    assert (outcome.wrong_name, outcome.right_at_end, outcome.named_after) == (True, True, 2)


def test_only_the_other_person_is_excused_and_only_until_things_settle():
    truth = Truth("p1", start=1, settled=1.5, other="p2")
    assert not judge(truth, "p2", "p2", "p1").wrong_name
    assert judge(truth, "p2", "p2", "p2", "p1").wrong_name
    assert judge(truth, "p3", "p2", "p1").wrong_name


@pytest.mark.parametrize("person", ["p1", ""])
@pytest.mark.parametrize("last", ["unsure", "nobody"])
def test_doubt_at_the_end_is_not_right(person, last):
    assert not judge(Truth(person), person or "unknown", last).right_at_end


def test_visits_that_are_never_named_count_in_the_time_to_name():
    visits = [judge(Truth("p1"), "p1"), *[judge(Truth("p1"), "unsure")] * 2]
    assert figures(visits).time_to_name is None


def test_the_interval_is_wilsons():
    assert str(Rate(0, 500)) == "0.0% (0/500, 0.0-0.8)"


def test_calibration_error_is_the_weighted_gap():
    guesses = [(0.95, True)] * 3 + [(0.95, False)] + [(0.05, False)] * 4
    assert calibration_error(guesses) == pytest.approx((0.2 + 0.05) / 2)


@pytest.mark.parametrize("matches", [2000, 20_000])
def test_evidence_is_the_true_likelihood_ratio_however_rare_matches_are(matches):
    rng = np.random.default_rng(0)
    rows = [({"Score": x}, True) for x in rng.normal(2, 1, matches)]
    rows += [({"Score": x}, False) for x in rng.normal(0, 1, 20_000)]
    assert fit_evidence(rows, ["Score"]) == pytest.approx({"1": -2, "Score": 2}, abs=0.15)
