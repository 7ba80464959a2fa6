"""The joint posterior, against a plain sum over every hypothesis."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.fusion.posterior import Factors, infer

PRIOR = np.log([0.2, 0.2, 0.1, 0.5])  # two candidates, the others, and a stranger
seeds = st.integers(0, 10**6)


def factors(seed, faces, voices, spread=4.0):
    rng = np.random.default_rng(seed)
    evidence = rng.normal(0, spread, (faces + voices, len(PRIOR))) * [1, 1, 0.2, 0]
    sources, links = rng.normal(0, 2, (voices, faces)), rng.normal(-2, 2, (voices, voices))
    return Factors(
        PRIOR,
        evidence[:faces],
        np.ones((faces + voices,) * 2, bool),
        evidence[faces:],
        sources,
        links,
    )


def summed(model):
    faces, voices = len(model.faces), len(model.voices)
    tracks = faces + voices
    identities, sources = np.zeros((tracks, len(PRIOR))), np.zeros((voices, tracks))
    for chosen in product(*(range(faces + voice + 1) for voice in range(voices))):
        slots = [*range(faces), *chosen]
        people = sorted(set(slots))
        if any(slots[slot] != slot for slot in people):
            continue
        for who in product(range(len(PRIOR)), repeat=len(people)):
            if who.count(0) > 1 or who.count(1) > 1:
                continue
            each = [who[people.index(slot)] for slot in slots]
            weight = (
                PRIOR[list(who)].sum()
                + np.vstack([model.faces, model.voices])[range(tracks), each].sum()
            )
            for voice, slot in enumerate(chosen):
                weight += model.sources[voice, slot] if slot < faces else 0
                weight += max(
                    (model.links[voice, v] for v in range(voice) if chosen[v] == slot), default=0
                )
            identities[range(tracks), each] += np.exp(weight)
            sources[range(voices), list(chosen)] += np.exp(weight)
    return identities / identities[0].sum(), sources / identities[0].sum()


@given(seeds, st.sampled_from([(1, 1), (2, 1), (1, 2), (0, 3), (3, 0)]))
def test_a_small_scene_is_exact(seed, size):
    model = factors(seed, *size)
    model = replace(model, faces=model.faces.clip(max=0.5))  # so that no face is recognised
    found, (identities, sources) = infer(model), summed(model)
    assert found.identities == pytest.approx(identities, abs=1e-9)
    assert found.sources == pytest.approx(sources, abs=1e-9)


@given(seeds, st.integers(0, 12), st.integers(0, 5))
def test_no_identity_is_present_twice(seed, faces, voices):
    found = infer(factors(seed, faces, voices, spread=15.0))
    apart = [found.sources[voice, faces + voice] for voice in range(voices)]
    # A voice is a person of its own, and that identity, with at least this probability.
    present = np.maximum(found.identities[:, :2] + np.array([1.0] * faces + apart)[:, None] - 1, 0)
    assert (present.sum(axis=0) <= 1 + 1e-9).all()


@given(seeds, st.integers(1, 3), st.integers(1, 3), st.sampled_from(["faces", "voices", "sources"]))
def test_a_small_change_of_a_score_makes_a_small_change_of_the_posterior(seed, faces, voices, part):
    model = factors(seed, faces, voices)
    nudged = getattr(model, part).copy()
    nudged[0, 0] += 0.02
    before, after = infer(model), infer(replace(model, **{part: nudged}))
    assert after.identities == pytest.approx(before.identities, abs=0.03)
    assert after.sources == pytest.approx(before.sources, abs=0.03)


@given(seeds, st.integers(1, 3))
def test_a_voice_that_says_nothing_of_who_it_is_changes_no_identity(seed, faces):
    model = factors(seed, faces, 1)
    found = infer(replace(model, voices=0 * model.voices, sources=0 * model.sources + 30))
    assert found.identities[:faces] == pytest.approx(found.seen, abs=1e-6)


@given(seeds, st.integers(1, 4), st.floats(4, 20))
def test_no_sound_counts_against_a_recognised_face(seed, voices, evidence):
    found = infer(replace(factors(seed, 1, voices, 10.0), faces=np.array([[evidence, -5, -5, 0]])))
    assert found.identities[0, 0] >= found.seen[0, 0] - 1e-9


def test_someone_who_has_left_may_be_here_again():
    twice = replace(factors(0, 2, 0), faces=np.array([[15.0, 0, 0, 0]] * 2))
    assert infer(twice).identities[:, 0] == pytest.approx([0.5, 0.5], abs=1e-3)
    again = replace(twice, exclusive=np.zeros((2, 2), bool))
    assert infer(again).identities[:, 0] == pytest.approx([1, 1], abs=1e-3)
