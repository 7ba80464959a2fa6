import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage import data

from personid_ros.evaluation.fitting.landmarks import fit_landmark_model
from personid_ros.face.geometry import LANDMARKS
from personid_ros.face.landmarks import LandmarkModel, descended, offsets_to
from personid_ros.scoring.fitted import LANDMARK_MODEL

PHOTO = np.ascontiguousarray(data.astronaut()[:, :, ::-1])
GREY = cv2.cvtColor(PHOTO, cv2.COLOR_BGR2GRAY)
YUNETS = np.array([[204, 101], [245, 101], [223, 125], [204, 144], [240, 142]], np.float32)
MODEL = LandmarkModel(LANDMARK_MODEL)


def moved(points, roll=0.0, zoom=1.0, x=0.0, y=0.0):
    transform = cv2.getRotationMatrix2D(points.mean(axis=0).tolist(), roll, zoom)
    return (cv2.transform(points[None], transform)[0] + (x, y)).astype(np.float32)


def error(points):
    return np.linalg.norm(points - YUNETS, axis=1).mean()


@given(
    st.floats(-180, 180),
    st.floats(0.2, 8),
    arrays(np.float32, (5, 2), elements=st.floats(0, 500, width=32)),
)
def test_descending_by_a_targets_offsets_reaches_it(roll, zoom, target):
    guess = moved(LANDMARKS, roll, zoom, 100, 50)
    assert np.allclose(descended(guess, offsets_to(target, guess)), target, atol=0.01)


@given(st.floats(-8, 8), st.floats(0.87, 1.15), st.floats(-6, 6), st.floats(-6, 6))
def test_a_rough_guess_ends_on_the_face(roll, zoom, x, y):
    landmarks, score = MODEL.fit(GREY, moved(YUNETS, roll, zoom, x, y))
    assert error(landmarks) < 5  # an eighth of the distance between the eyes
    assert score > 0.9


@pytest.mark.parametrize(
    "guess",
    [moved(YUNETS, roll=180), moved(YUNETS, zoom=0.35, y=12), moved(YUNETS, y=180)],
    ids=["upside down", "the nose and mouth", "a spacesuit"],
)
def test_what_is_not_an_upright_face_is_rejected(guess):
    assert MODEL.fit(GREY, guess)[1] < 0.3


def test_a_fitted_model_finds_the_face_that_it_was_shown(tmp_path):
    fitted = fit_landmark_model([(PHOTO, YUNETS)] * 12, np.random.default_rng(0))
    np.savez(tmp_path / "model.npz", **fitted)
    model, guess = LandmarkModel(tmp_path / "model.npz"), moved(YUNETS, 6, 1.1, 5, -5)
    landmarks, score = model.fit(GREY, guess)
    assert error(landmarks) < error(guess) / 3
    assert score > 0.5 > model.fit(GREY, moved(YUNETS, y=180))[1]
