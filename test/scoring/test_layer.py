import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.scoring.calibration import load_calibration
from personid_ros.scoring.layer import LlrLayer
from personid_ros.scoring.methods import LAYERS
from personid_ros.values import NBest

CALIBRATION = load_calibration()


def evidence(layer, scores, **blank):
    nbest = LlrLayer(layer, "default", CALIBRATION).ranked(NBest(0.0, "t", **blank), scores)
    listed = [one.face + one.voice for one in nbest.hypotheses]
    return listed, nbest.face_rest + nbest.voice_rest


@given(
    layer=st.sampled_from(LAYERS[:4]),
    backend=st.sampled_from(sorted(CALIBRATION)),
    scores=st.lists(st.floats(-1, 1), min_size=2, max_size=10),
    quality=st.dictionaries(st.sampled_from(["Faint", "Blur", "Short", "Noise"]), st.floats(0, 1)),
)
def test_a_better_score_never_counts_for_less(layer, backend, scores, quality):
    named = {f"p{index}": score for index, score in enumerate(scores)}
    listed, _ = evidence(layer, named, enrolled=len(named), quality=quality, backend=backend)
    assert np.diff(listed).max() <= 1e-9


def test_the_unlisted_get_the_mean_of_their_likelihood_ratios():
    rest = np.random.default_rng(0).normal(0.0, 0.06, 2000)
    each = [evidence("voice/turn", {"p": score}, enrolled=1)[0][0] for score in rest]
    quality = {"RestMean": rest.mean(), "RestSpread": rest.std()}
    _, found = evidence("voice/turn", {"p": 0.9}, enrolled=2001, quality=quality)
    assert found == pytest.approx(math.log(np.exp(each).mean()), abs=0.15)
