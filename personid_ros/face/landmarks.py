"""Places a face's landmarks by the supervised descent method, and checks that it is a face.

Each step is a linear regression from the histograms of oriented gradients (HOG) around the present
guess to a better one. A logistic regression on the last histograms rejects false alarms.
"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from personid_ros.face.geometry import LANDMARKS, alignment
from personid_ros.scoring.logit import logistic
from personid_ros.values import Floats

_SIDE, _CELL, _BINS = 48, 8, 9
_CORNER, _SPAN = np.array([14, 24], np.float32), 84  # the patch, in pixels of an aligned crop
_HOG = cv2.HOGDescriptor((_SIDE,) * 2, (2 * _CELL,) * 2, (_CELL,) * 2, (_CELL,) * 2, _BINS)


class LandmarkModel:
    """The fitted regressions."""

    def __init__(self, path: Path) -> None:
        """Load what `evaluation.fitting.landmarks` gave."""
        with np.load(path) as fitted:
            self._steps, self._verifier = fitted["steps"], fitted["verifier"]

    def fit(self, grey: NDArray[Any], landmarks: Floats) -> tuple[Floats, float]:
        """Improve a guess. Also return the probability that a face is there."""
        for step in self._steps:
            landmarks = descended(landmarks, gradients(grey, landmarks) @ step)
        return landmarks, logistic(float(gradients(grey, landmarks) @ self._verifier))


def gradients(grey: NDArray[Any], landmarks: Floats) -> Floats:
    """The HOG of the patch that these landmarks align, and a constant."""
    to_patch = alignment(landmarks)
    to_patch[:, 2] -= _CORNER
    size = _SIDE, _SIDE
    patch = cv2.warpAffine(grey, to_patch * (_SIDE / _SPAN), size, borderMode=cv2.BORDER_REPLICATE)
    return np.append(_HOG.compute(patch), np.float32(1))


def descended(landmarks: Floats, offsets: Floats) -> Floats:
    """New landmarks, from where they lie in the old ones' crop, as offsets from `LANDMARKS`."""
    from_crop = cv2.invertAffineTransform(alignment(landmarks))
    return np.asarray(cv2.transform((LANDMARKS + offsets.reshape(-1, 2))[None], from_crop)[0])


def offsets_to(target: Floats, landmarks: Floats) -> Floats:
    """The offsets with which `descended` would reach `target`."""
    return np.asarray(cv2.transform(target[None], alignment(landmarks))[0] - LANDMARKS).ravel()
