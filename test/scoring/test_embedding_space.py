from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.core.encoder import split_faintness, unit, with_faintness
from personid_ros.evaluation.fitting.nuisance import Embedded, fit_space
from personid_ros.scoring.calibration import FaultModel, Fit
from personid_ros.scoring.embedding_space import OFF_CENTRE, EmbeddingSpace
from personid_ros.scoring.knn import Matcher
from personid_ros.scoring.layer import LlrLayer
from personid_ros.values import Gallery, Person, Templates

FACES = SimpleNamespace(
    modality="face", backend="neural", key="key", same_setting=0.0, marks_faintness=True
)
VOICES = SimpleNamespace(modality="voice", marks_faintness=False)


@given(seed=st.integers(0, 1000), faint=st.floats(0, 2))
def test_a_template_carries_its_faintness_without_changing_any_cosine(seed, faint):
    one, other = unit(np.random.default_rng(seed).normal(size=(2, 128)))
    marked = with_faintness(one, faint)
    assert split_faintness(marked)[1] == pytest.approx(faint, abs=1e-4)
    assert marked @ with_faintness(other, faint) == pytest.approx(one @ other, abs=1e-5)


def test_a_fitted_fault_is_taken_out_and_an_unforeseen_one_is_not():
    rng = np.random.default_rng(0)
    people = unit(rng.normal(size=(80, 64)) * (np.arange(64) < 48))
    fitted, unforeseen = np.eye(64, dtype=np.float32)[-2:]
    embedded = [
        Embedded(str(name), level, unit(person + level * fitted + rng.normal(0, 0.02, (2, 64))))
        for name, person in enumerate(people[:60])
        for level in (0, 1)
    ]
    space = EmbeddingSpace(VOICES, fit_space(VOICES, embedded))

    def through(fault):
        cleaned = unit(space.cleaned(unit(people[60:] + fault)))
        return (cleaned[:10] @ cleaned[10:].T).mean()

    assert through(fitted) < 0.05
    assert through(unforeseen) > 0.4


def test_a_fault_that_hides_what_all_sound_samples_share_is_off_centre():
    rng = np.random.default_rng(0)
    own, common = unit(rng.normal(size=(80, 64))), unit(rng.normal(size=64))
    embedded = [
        Embedded(str(name), None, unit(person + common + rng.normal(0, 0.02, (2, 64))))
        for name, person in enumerate(own[:60])
    ]
    space = EmbeddingSpace(VOICES, fit_space(VOICES, embedded))
    sound, faulty = (
        space.signs(templates, space.cleaned(templates))[:, OFF_CENTRE]
        for templates in (unit(own[60:] + common), own[60:])
    )
    assert np.median(faulty) > sound.max()


def llr(cosine, template_faint, probe_faint):
    fit = Fit(
        evidence={"face/single": {"1": -10.0, "Score": 30.0}},
        faults={"face": FaultModel(weights=[20.0, 0.0, 0.0])},
    )
    layer = LlrLayer("face/single", "default", {"neural": fit})
    matcher = Matcher(FACES, layer, {"neural": fit}, neighbours=3)
    template = with_faintness(np.array([1.0, 0.0]), template_faint)
    owned = Templates(np.zeros(1, np.int32), template[None])
    matcher.set_gallery(Gallery(1, (Person("ada", "Ada"),), {"key": owned}))
    probe = with_faintness(np.array([cosine, (1 - cosine**2) ** 0.5]), probe_faint)
    return matcher.rank(0.0, "f", probe, {}).hypotheses[0].face


@pytest.mark.parametrize(
    ("cosine", "template", "probe", "expected"),
    [
        (0.8, 0.0, 0.0, 14.0),
        (0.8, 0.0, 0.9, 14.0),
        (0.8, 0.9, 0.0, 14.0),
        (0.8, 0.5, 0.9, 4.0),
        (0.8, 1.5, 1.5, 0.0),
        (0.2, 1.5, 1.5, -4.0),
    ],
)
def test_only_a_fault_in_both_weakens_a_match_and_never_into_a_mismatch(
    cosine, template, probe, expected
):
    assert llr(cosine, template, probe) == pytest.approx(expected, abs=0.01)
