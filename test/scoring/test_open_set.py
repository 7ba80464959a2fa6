import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.scoring.logit import logistic
from personid_ros.scoring.open_set import Population, best_odds, stranger_probability
from personid_ros.values import Hypothesis, NBest, Person

evidences = st.floats(-10, 20)
people = st.lists(
    st.tuples(st.booleans(), st.none() | evidences),
    min_size=1,
    max_size=8,
)


@given(people, evidences, st.integers(0, 8))
def test_grouping_the_others_equals_summing_over_everyone(people, rest, candidates):
    persons, listed, ratios = [], [], []
    for index, (has_face, face) in enumerate(people):
        persons.append(Person(f"p{index}", "A", has_face=has_face))
        if has_face and face is not None:
            listed.append(Hypothesis(f"p{index}", 0.0, face=face))
        ratios.append(math.exp((rest if face is None else face) * has_face))
    population, chosen = Population(persons), [one.person_id for one in persons[:candidates]]
    columns = population.evidence(NBest(0, "f", tuple(listed), face_rest=rest), "face", chosen)
    total = np.exp(np.add(columns, population.log_prior(chosen))).sum()
    assert total == pytest.approx(0.5 + 0.5 * sum(ratios) / len(ratios))


def test_the_same_evidence_counts_for_less_in_a_larger_store():
    def probability(enrolled):
        nbest = NBest(
            0, "f", (Hypothesis("a", 0.5, math.log(99)),), enrolled=enrolled, face_rest=-50
        )
        assert logistic(best_odds(nbest)) + stranger_probability(nbest) == pytest.approx(1)
        return logistic(best_odds(nbest))

    assert probability(1) == pytest.approx(0.99)
    assert probability(99) == pytest.approx(0.5)


def test_a_missing_template_is_no_evidence_against_a_face():
    population = Population([Person("a", "A", has_face=True), Person("b", "B", has_voice=True)])
    voice = NBest(0, "v", (Hypothesis("b", 0.0, voice=-7.0),), voice_rest=-7.0)
    assert population.evidence(voice, "voice", ["a"]) == [0.0, -7.0, 0.0]
