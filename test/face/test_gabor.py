import cv2
import numpy as np
import pytest
from skimage.data import astronaut, camera

from personid_ros.face import search
from personid_ros.face.classic import ClassicFaces
from personid_ros.face.gabor import gabor_jets
from personid_ros.face.geometry import aligned_crop

PHOTO = np.ascontiguousarray(astronaut()[:, :, ::-1])


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_crop_has_finite_features(level):
    assert np.isfinite(gabor_jets(np.full((112, 112, 3), level, np.uint8))).all()


def test_a_template_survives_a_shift_and_a_shadow():
    encode, (face,) = ClassicFaces().encode, search.thorough(ClassicFaces(), PHOTO)
    crop, shifted = (aligned_crop(PHOTO, face.moved(1, x, -x).aligning()) for x in (0, 2.4))
    shaded = (shifted * np.linspace(0.25, 1, 112)[:, None]).astype(np.uint8)
    other = cv2.cvtColor(camera()[90:202, 160:272], cv2.COLOR_GRAY2BGR)
    assert encode(crop) @ encode(shaded) > 0.8
    assert encode(crop) @ encode(other) < ClassicFaces.same_track


@pytest.mark.parametrize(("zoom", "roll"), [(1.15, 0), (0.9, 0), (1, 8)])
def test_a_crop_that_another_detector_aligned_still_matches(zoom, roll):
    backend = ClassicFaces()
    (face,) = search.thorough(backend, PHOTO)
    otherwise = cv2.getRotationMatrix2D((56, 56), roll, zoom) @ [*face.aligning(), (0, 0, 1)]
    ours, theirs = (backend.encode(aligned_crop(PHOTO, x)) for x in (face.aligning(), otherwise))
    assert ours @ theirs > 0.7
