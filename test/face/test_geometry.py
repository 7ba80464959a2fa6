import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.face.geometry import LANDMARKS, alignment


@given(st.floats(-180, 180), st.floats(0.2, 8), st.floats(-500, 500), st.floats(-500, 500))
def test_alignment_undoes_any_turn_scale_and_shift(angle, scale, x, y):
    moved = cv2.transform(LANDMARKS[None], cv2.getRotationMatrix2D((x, y), angle, scale))
    assert np.allclose(cv2.transform(moved, alignment(moved[0])), LANDMARKS, atol=0.02)
