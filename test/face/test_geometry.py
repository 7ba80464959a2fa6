import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.face.geometry import LANDMARKS, Detection, alignment


@given(st.floats(-180, 180), st.floats(0.2, 8), st.floats(-500, 500), st.floats(-500, 500))
def test_alignment_undoes_any_turn_scale_and_shift(angle, scale, x, y):
    moved = cv2.transform(LANDMARKS[None], cv2.getRotationMatrix2D((x, y), angle, scale))
    assert np.allclose(cv2.transform(moved, alignment(moved[0])), LANDMARKS, atol=0.02)


@pytest.mark.parametrize(
    ("size", "score", "own_box", "follows"),
    [(45, 0.8, True, 0), (45, 0.95, True, 1), (150, 0.8, True, 1), (45, 0.8, False, 1)],
    ids=["small and doubtful", "sure", "large", "a box drawn from the landmarks"],
)
def test_only_a_vague_face_is_aligned_by_its_box(size, score, own_box, follows):
    def centre(slip):
        landmarks = (LANDMARKS - 56) * size / 87 + (200 + slip, 100)
        face = Detection(200, 100, size, size, landmarks, score, own_box)
        return cv2.invertAffineTransform(face.aligning()) @ (56, 56, 1)

    assert centre(6) - centre(0) == pytest.approx((6 * follows, 0), abs=0.01)
