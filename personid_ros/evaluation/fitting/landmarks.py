"""Fits the classic back end's landmark model to faces whose landmarks YuNet has placed."""

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, Ridge

from personid_ros.evaluation.fitting.augmentation import badly_filmed
from personid_ros.face.geometry import LANDMARKS, alignment
from personid_ros.face.landmarks import descended, gradients, offsets_to
from personid_ros.values import Floats, Pixels

Marked = tuple[NDArray[Any], Floats]  # a picture, and landmarks in it

_STEPS, _RIDGE, _LOOSENESS = 3, 30.0, 1.0
_COPIES, _NON_FACES = 16, 48  # of each face
_MASKED, _CUT = 0.2, 0.3  # shares of the copies
_SIDE, _SCALE = 192, 0.83  # of a picture, and of its face against a crop's: as in a search window
_MIRRORED = [1, 0, 2, 4, 3]
_CLEARLY_OFF = 14.0  # pixels of a crop


def fit_landmark_model(faces: Sequence[Marked], rng: np.random.Generator) -> dict[str, Any]:
    """Fit each step to what the earlier ones leave, and the verifier to where they all end."""
    copies = [copy for face in faces for copy in _copies(*face, rng)]
    guesses = [_moved(true, rng, zoom=0.12, roll=0.12, shift=4.5) for _, true in copies]
    steps = []
    for _ in range(_STEPS):
        rows = np.array(
            [gradients(grey, at) for (grey, _), at in zip(copies, guesses, strict=True)]
        )
        wanted = [offsets_to(true, at) for (_, true), at in zip(copies, guesses, strict=True)]
        step = Ridge(_RIDGE, fit_intercept=False).fit(rows, wanted).coef_.T.astype(np.float32)
        guesses = list(map(descended, guesses, rows @ step))
        steps.append(step)
    found = [gradients(grey, at) for (grey, _), at in zip(copies, guesses, strict=True)]
    others = [row for copy in copies for row in _non_faces(*copy, steps, rng)]
    verifier = LogisticRegression(C=_LOOSENESS, fit_intercept=False, max_iter=1000)
    verifier.fit(found + others, [True] * len(found) + [False] * len(others))
    return {"steps": np.array(steps), "verifier": verifier.coef_[0].astype(np.float32)}


def _copies(pixels: Pixels, landmarks: Floats, rng: np.random.Generator) -> Iterator[Marked]:
    """The face in the middle of a grey picture, half of the time mirrored."""
    transform = alignment(landmarks) * _SCALE
    transform[:, 2] += _SIDE / 2 - LANDMARKS.mean(axis=0) * _SCALE
    warped = cv2.warpAffine(pixels, transform, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE)
    picture = np.asarray(warped, np.uint8)
    points = np.asarray(cv2.transform(landmarks[None], transform)[0], np.float32)
    for _ in range(_COPIES):
        shown = _masked(picture, points, rng) if rng.random() < _MASKED else picture
        shown = _cut(shown, points, rng) if rng.random() < _CUT else shown
        grey = cv2.cvtColor(badly_filmed(shown, rng), cv2.COLOR_BGR2GRAY)
        yield grey, points
        picture = picture[:, ::-1]
        points = (points[_MIRRORED] * (-1, 1) + (_SIDE - 1, 0)).astype(np.float32)


def _masked(picture: NDArray[Any], points: Floats, rng: np.random.Generator) -> Pixels:
    """A plain mask over the mouth, and more or less of the nose."""
    centre = points[3:].mean(axis=0) + rng.normal(0, 2, 2)
    outline = centre.tolist(), rng.uniform((52, 36), (72, 56)).tolist(), 0
    masked = picture.copy()
    cv2.ellipse(masked, outline, rng.uniform(20, 240, 3).tolist(), -1)
    return masked


def _cut(picture: NDArray[Any], points: Floats, rng: np.random.Generator) -> Pixels:
    """As in a photo that ends inside the head, whose edge is repeated or bordered in black."""
    left, top = (points.min(axis=0) - rng.uniform(7, 25, 2)).astype(int)
    right, bottom = (points.max(axis=0) + rng.uniform(7, 25, 2)).astype(int)
    margins = (top, _SIDE - bottom), (left, _SIDE - right), (0, 0)
    inside = picture[top:bottom, left:right]
    return np.pad(inside, margins, "edge") if rng.random() < 0.5 else np.pad(inside, margins)


def _non_faces(
    grey: NDArray[Any], true: Floats, steps: Sequence[Floats], rng: np.random.Generator
) -> Iterator[Floats]:
    """Where the steps end from a part of the face, a turned face or the background."""
    for _ in range(_NON_FACES // _COPIES):
        at = _moved(true, rng, zoom=0.45, roll=rng.choice([0.2, 3.0]), shift=22.0, smaller=0.35)
        for step in steps:
            at = descended(at, gradients(grey, at) @ step)
        if np.linalg.norm(at - true, axis=1).mean() > _CLEARLY_OFF * _SCALE:
            yield gradients(grey, at)


def _moved(
    points: Floats,
    rng: np.random.Generator,
    *,
    zoom: float,
    roll: float,
    shift: float,
    smaller: float = 0.0,
) -> Floats:
    """A random similarity transform, with these standard deviations. `zoom` is a logarithm."""
    centre, scale = points.mean(axis=0), np.exp(rng.normal(-smaller, zoom))
    transform = cv2.getRotationMatrix2D(centre.tolist(), np.degrees(rng.normal(0, roll)), scale)
    transform[:, 2] = transform[:, 2] + rng.normal(0, shift, 2)
    return np.asarray(cv2.transform(points[None], transform)[0], np.float32)
