import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.core.encoder import unit
from personid_ros.scoring.calibration import Fit
from personid_ros.scoring.knn import Matcher
from personid_ros.scoring.layer import LlrLayer
from personid_ros.values import Gallery, Person, Templates


class Vectors:
    modality, backend, key, same_setting = "voice", "neural", "vectors", 0.0
    marks_faintness = False


def score(templates, probe, lean):
    calibration = {"neural": Fit()}
    layer = LlrLayer("voice/turn", "default", calibration)
    matcher = Matcher(Vectors(), layer, calibration, neighbours=8, lean=lean)
    owned = Templates(np.zeros(len(templates), np.int32), templates)
    matcher.set_gallery(Gallery(1, (Person("ada", "Ada"),), {"vectors": owned}))
    return matcher.rank(0.0, "v", probe, {}).hypotheses[0].score


@given(seed=st.integers(0, 1000), others=st.integers(2, 7))
def test_leaning_finds_a_persons_rarer_voice_and_hardly_helps_a_stranger(seed, others):
    rng = np.random.default_rng(seed)
    rare, usual, stranger = unit(rng.normal(size=(3, 192)))
    probe, *templates = unit(
        np.array([rare, rare] + [usual] * others) + rng.normal(0, 0.04, (others + 2, 192))
    )
    templates = np.array(templates)
    assert score(templates, probe, 5.0) > score(templates, probe, 0.0) + 0.15
    assert score(templates, stranger, 5.0) < score(templates, stranger, 0.0) + 0.15
