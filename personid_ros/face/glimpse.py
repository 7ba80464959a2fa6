"""Band-passed thumbnails of a face: far cheaper than a detection, and enough to see a swap."""

import cv2
import numpy as np

from personid_ros.face.geometry import Detection
from personid_ros.values import Floats, Pixels

INNER = np.s_[5:-5, 5:-5]  # a glimpse's filters are wrong at the edge
_SIDE, _SCALE = 36, 0.5
_CORNER = np.array([[0, 0, 20], [0, 0, 28]], np.float32)  # in an aligned crop
_REACH = 4  # the margin in which a face is followed


def glimpse(pixels: Pixels, face: Detection, margin: int = 0) -> Floats:
    """The middle of `face`, with `margin` pixels more on each side."""
    transform = (face.aligning() - _CORNER) * _SCALE
    transform[:, 2] += margin
    patch = cv2.warpAffine(pixels, transform, (_SIDE + 2 * margin,) * 2)
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 1.3) - cv2.GaussianBlur(grey, (0, 0), 4))


def best_match(within: Floats, template: Floats) -> float:
    """The highest normalised correlation, over all shifts."""
    return float(cv2.matchTemplate(within, template, cv2.TM_CCORR_NORMED).max())


def shifted(pixels: Pixels, face: Detection, earlier: Floats, least: float) -> Detection | None:
    """`face`, moved to where its `earlier` glimpse now is, if that correlates by `least`."""
    around = glimpse(pixels, face, _REACH)
    scores = np.asarray(cv2.matchTemplate(around, earlier[INNER], cv2.TM_CCORR_NORMED), np.float32)
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    last = len(scores) - 1
    if best < least or not (0 < x < last and 0 < y < last):
        return None
    peak = complex(x + _vertex(scores[y, x - 1 : x + 2]), y + _vertex(scores[y - 1 : y + 2, x]))
    shift = (peak - complex(last, last) / 2) / (_SCALE * complex(*face.aligning()[:, 0].tolist()))
    return face.moved(1, shift.real, shift.imag)


def _vertex(scores: Floats) -> float:
    """How far from the middle of three scores the parabola through them peaks."""
    before, middle, after = scores.tolist()
    return float((after - before) / max(2 * (2 * middle - before - after), 1e-9))
