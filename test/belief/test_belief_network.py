import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reception import PEOPLE

from personid_ros.belief.belief import Prior
from personid_ros.belief.network import Network
from personid_ros.belief.options import VARIANTS, UserModelOptions
from personid_ros.belief.roster import Roster
from personid_ros.papers.belief_network import equation_1
from personid_ros.values import DialogueEvent, Hypothesis, NBest, Person

first_names = st.sampled_from(["Jane", "Jayne", "Janet", "John", "Zoë", "Zoe", "Wei"])
last_names = st.sampled_from(["", "Miller", "Millar", "Mills", "Smith", "Krüger"])
ids = st.integers(0, 15).map("p{}".format)
llr, share = st.floats(-15, 15), st.floats(0, 1)
stores = st.lists(
    st.tuples(first_names, last_names, st.booleans(), st.booleans(), st.booleans()),
    min_size=1,
    max_size=16,
).map(lambda rows: [Person(f"p{number}", *row) for number, row in enumerate(rows)])
events = st.builds(
    DialogueEvent,
    st.just(0.0),
    st.sampled_from(["spoken", "spelled", "confirmed", "rejected", "unknown_word"]),
    first_names | st.just(""),
    last_names,
    share,
    ids | st.just(""),
)
lists = st.builds(
    NBest,
    st.just(0.0),
    st.just("a"),
    st.lists(
        st.builds(Hypothesis, ids, share, llr, llr),
        max_size=10,
        unique_by=lambda one: one.person_id,
    ).map(tuple),
    share,
    face_rest=llr,
    voice_rest=llr,
)
configurations = st.builds(
    UserModelOptions,
    st.just("default") | st.sampled_from(list(VARIANTS)),
    st.booleans(),
    st.floats(0.01, 0.99),
)


def infer(people, nbest, *said, **options):
    prior = Prior(Roster(people), UserModelOptions(**options))
    evidence = prior.dialogue(DialogueEvent(0.0, *event) for event in said)
    posterior = Network(evidence, prior.options).infer(nbest)
    found = {people[one.person].person_id: one.probability for one in posterior.ranked}
    return {**found, "unknown": posterior.unknown}


@settings(max_examples=200)
@given(stores, st.lists(events, max_size=6), lists, configurations)
def test_the_reduced_network_equals_the_full_one(people, said, nbest, options):
    # pgmpy.inference needs it. The product does not, and Ubuntu 24.04 has 1.4.
    pytest.importorskip("sklearn", minversion="1.6")
    from benchmarks.full_network import full_posterior

    evidence = Prior(Roster(people), options).dialogue(said)
    reduced = Network(evidence, options).infer(nbest)
    *full, unknown = full_posterior(evidence, nbest, options)
    found = {one.person: one.probability for one in reduced.ranked}
    assert reduced.unknown == pytest.approx(unknown, rel=1e-9, abs=0)
    np.testing.assert_allclose(list(found.values()), [full[one] for one in found], rtol=1e-9)
    np.testing.assert_allclose(list(found.values()), sorted(full, reverse=True)[:10], rtol=1e-9)


def test_without_names_the_posterior_is_bayes_rule():
    listed = Hypothesis("jane", 0.9, 2.0, 1.0), Hypothesis("forgotten", 0.1, 30.0)
    found = infer(PEOPLE, NBest(0, "a", listed, face_rest=-3, voice_rest=-1), stranger_prior=0.2)
    logs = {"jane": 3, "smith": -3, "john": -3, "zoe": -1, "cher": -3}
    weights = {who: 0.8 / 5 * math.exp(value) for who, value in logs.items()} | {"unknown": 0.2}
    total = sum(weights.values())
    assert found == pytest.approx({who: weight / total for who, weight in weights.items()})


@pytest.mark.parametrize("strength", [-1e6, 1e6])
def test_extreme_evidence_does_not_overflow(strength):
    nbest = NBest(0, "a", (Hypothesis("jane", 1, strength),), face_rest=-1e6, voice_rest=-1e6)
    assert sum(infer(PEOPLE, nbest, open_set=False).values()) == pytest.approx(1)


def test_equation_1():
    assert equation_1([1, 0.5, 0], 0.8) == pytest.approx([0.892, 0.5, 0.108])


def test_the_papers_posterior_is_timid():
    people = [Person(f"p{number}", "A") for number in range(25)]
    nbest = NBest(0, "a", (Hypothesis("p0", 1.0),), 0.8)
    closed = infer(people, nbest, model="bayes-p", open_set=False)
    assert closed["p0"] == pytest.approx(0.892 / (0.892 + 25 * 0.108))
    opened = infer(people, nbest, model="bayes-p")
    assert opened["unknown"] / opened["p0"] == pytest.approx((0.5 + 0.8 * 0.49 * -0.6) / 0.892)


@pytest.mark.parametrize("model", list(VARIANTS))
def test_the_blacklist_is_a_tenth_and_spares_other_janes(model):
    found = infer(PEOPLE, NBest(0, "a"), ("rejected", "Jane", "Miller"), model=model)
    assert found["jane"] / found["cher"] == pytest.approx(1 if model == "bayes-p" else 0.1)
    assert found["smith"] == found["john"] == found["cher"]


@pytest.mark.parametrize(("model", "odds"), [("bayes-bnr", 0.1 * 0.892 / 0.108), ("bayes-bl", 0.1)])
def test_only_a_reset_takes_back_the_name_that_was_heard(model, odds):
    found = infer(PEOPLE, NBest(0, "a"), ("spoken", "Zoe"), ("rejected", "Zoe"), model=model)
    assert found["zoe"] / found["john"] == pytest.approx(odds)


@pytest.mark.parametrize(("last", "factor"), [("Krüger", 100), ("Smith", 1), ("", 1)])
def test_an_unknown_pair_of_names_favours_a_stranger_a_hundredfold(last, factor):
    without, with_it = (
        infer(PEOPLE, NBest(0, "a"), ("spoken", "Jane", last), model=model)
        for model in ("bayes-bl", "bayes-blu")
    )
    before, after = (found["unknown"] / found["jane"] for found in (without, with_it))
    assert after / before == pytest.approx(factor)


def test_a_name_learned_by_ear_counts_less_either_way():
    people = [Person("typed", "Jane", "Miller"), Person("ear", "Jane", "Miller", typed=False)]
    same = infer(people, NBest(0, "a"), ("spelled", "Jane", "Miller"))
    other = infer(people, NBest(0, "a"), ("spelled", "Tom", "Wu"))
    assert same["typed"] > same["ear"]
    assert other["typed"] < other["ear"]


def test_repeating_a_name_adds_nothing():
    once = infer(PEOPLE, NBest(0, "a"), ("spoken", "John"))
    assert infer(PEOPLE, NBest(0, "a"), *[("spoken", "john")] * 50) == pytest.approx(once)


def test_evidence_grows_with_confidence_spelling_and_confirmation():
    said = [
        ("spoken", "John", "", 0.3),
        ("spoken", "John", "", 1.0),
        ("confirmed", "John", "Miller"),
    ]
    chances = [infer(PEOPLE, NBest(0, "a"), event)["john"] for event in said]
    assert chances[0] < chances[1] < chances[2] < 1
