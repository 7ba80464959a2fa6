import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.fusion.logit import logistic
from personid_ros.fusion.open_set import Population, best_odds, stranger_probability
from personid_ros.values import Hypothesis, NBest, Person

evidences = st.floats(-10, 20)
people = st.lists(
    st.tuples(st.booleans(), st.booleans(), st.none() | evidences, st.none() | evidences),
    min_size=1,
    max_size=8,
)


@given(people, evidences, evidences)
def test_grouping_the_unlisted_equals_summing_over_everyone(people, face_rest, voice_rest):
    persons, faces, voices, ratios = [], [], [], []
    for index, (has_face, has_voice, face, voice) in enumerate(people):
        persons.append(Person(f"p{index}", "A", has_face=has_face, has_voice=has_voice))
        if has_face and face is not None:
            faces.append(Hypothesis(f"p{index}", 0.0, face=face))
        if has_voice and voice is not None:
            voices.append(Hypothesis(f"p{index}", 0.0, voice=voice))
        seen, heard = face_rest if face is None else face, voice_rest if voice is None else voice
        ratios.append(math.exp(seen * has_face + heard * has_voice))
    found = Population(persons).log_likelihood(
        NBest(0, "f", tuple(faces), face_rest=face_rest),
        NBest(0, "v", tuple(voices), voice_rest=voice_rest),
    )
    assert found == pytest.approx(math.log(0.5 + 0.5 * sum(ratios) / len(ratios)), abs=1e-9)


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
    face = NBest(0, "f", (Hypothesis("a", 0.9, face=15.0),))
    voice = NBest(0, "v", (Hypothesis("b", 0.0, voice=-7.0),), voice_rest=-7.0)
    assert population.join(face, voice)[0] == Hypothesis("a", 0.0, 15.0, 0.0)
    assert population.agreement(face, voice) > 0
