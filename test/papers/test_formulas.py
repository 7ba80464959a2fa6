import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.papers import formulas
from personid_ros.scoring.logit import log_odds, log_sum, logistic
from personid_ros.scoring.methods import weighted_sum

lists = st.lists(st.integers(-100, 100).map(lambda n: n / 10), min_size=1, max_size=10).map(
    lambda scores: sorted(scores, reverse=True)
)


def test_a_worked_list_gives_the_papers_features():
    scores = formulas.normalise([7.0, 4.0, 2.0, 1.0])
    assert scores == pytest.approx([0.6, 0.3, 0.1, 0.0])
    assert formulas.list_features(scores) == pytest.approx(
        {
            "Ent": -(0.6 * math.log2(0.6) + 0.3 * math.log2(0.3) + 0.1 * math.log2(0.1)),
            "Diff0": 0.3,
            "Diff1": 0.3 + 0.2 / 2 + 0.1 / 3,
            "Diff2": 0.3 + 0.2 / math.e + 0.1 / math.e**2,
        }
    )


def test_agreement_and_stability_count_the_windows_winners():
    winners = ["a", "a", "b", "a", "a"]
    assert formulas.agre(winners, "a") == 4 / 5
    assert formulas.stab(winners) == 2 / 5


def test_equation_1_weighs_each_list():
    total = weighted_sum([(0.5, {"a": 0.8, "b": 0.2}), (0.25, {"b": 1.0})])
    assert total == pytest.approx({"a": 0.4, "b": 0.35})


@given(lists, st.integers(1, 50), st.integers(-50, 50))
def test_normalising_removes_scale_and_offset(scores, scale, offset):
    normal = formulas.normalise(scores)
    assert sum(normal) == pytest.approx(1)
    assert normal == sorted(normal, reverse=True)
    assert formulas.normalise([scale * s + offset for s in scores]) == pytest.approx(normal)


@given(lists)
def test_the_features_keep_their_bounds_and_order(scores):
    features = formulas.list_features(formulas.normalise(scores))
    assert -1e-9 <= features["Ent"] <= math.log2(len(scores)) + 1e-9
    assert 0 <= features["Diff0"] <= features["Diff2"] <= features["Diff1"] + 1e-9 <= 1 + 2e-9


def test_a_term_is_a_product_of_features():
    coefficients = {"1": -1.0, "Score": 2.0, "Score*Dist": 4.0, "Blur": 9.0}
    assert log_odds(coefficients, {"Score": 0.5, "Dist": 0.25}) == 0.5


@given(st.floats(-5000, 5000))
def test_the_logistic_and_the_log_sum_do_not_overflow(x):
    assert logistic(x) == pytest.approx(math.exp(x - log_sum([x, 0.0])), abs=1e-9)
