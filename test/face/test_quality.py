import numpy as np
import pytest
from players import dataset, feature_cache

from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.face.photo import faces_in

pytestmark = pytest.mark.usefixtures("neural")


@pytest.mark.parametrize("covered", [False, True])
@pytest.mark.parametrize("look", [{}, {"grey": True}, {"light": 0.6, "grain": 5.0}])
def test_a_mask_is_told_from_lips(shared, look, covered):
    rng = np.random.default_rng(0)
    for person in dataset(shared).faces:
        camera = Camera([Figure(person.even[0], 130, 0, 1)], Look(covered=covered, **look), rng)
        (face,) = faces_in(feature_cache(shared).tracker.encoder, camera.frame(0.5), limit=1)
        assert face.quality["Covered"] == pytest.approx(float(covered), abs=0.2)
