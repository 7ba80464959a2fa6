import cv2
import numpy as np
import pytest
from skimage.data import astronaut, camera

from personid_ros.face.classic import ClassicFaces
from personid_ros.face.gabor import gabor_jets

FACE = np.ascontiguousarray(astronaut()[56:176, 165:285, ::-1])


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_crop_has_finite_features(level):
    assert np.isfinite(gabor_jets(np.full((112, 112, 3), level, np.uint8))).all()


def test_a_template_survives_a_shift_and_a_shadow():
    encode, crop = ClassicFaces().encode, FACE[4:116, 4:116]
    shaded = (FACE[6:118, 2:114] * np.linspace(0.25, 1, 112)[:, None]).astype(np.uint8)
    other = cv2.cvtColor(camera()[90:202, 160:272], cv2.COLOR_GRAY2BGR)
    assert encode(crop) @ encode(shaded) > 0.8
    assert encode(crop) @ encode(other) < ClassicFaces.same_track
