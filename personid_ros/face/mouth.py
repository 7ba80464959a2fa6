"""How fast a mouth is opening, from the change between two frames."""

import cv2
import numpy as np

from personid_ros.values import LONGEST_LIP_STEP, Floats, Pixels

_SCALE = 0.5
_CORNER = np.array([[0, 0, 24], [0, 0, 56]], np.float32)  # of the patch, in an aligned crop
_SIDE = 32
_NOSE, _JAW = np.s_[4:12, 9:23], np.s_[20:28, 9:23]
_CHEEKS, _LIPS = np.s_[4:12, 4:28], np.s_[14:24, 10:22]
# Pixels of jaw drop that a unit of each is worth: the first canonical correlate with loudness.
_DARKNESS, _CONTRAST = 6.5, 4.5
_BLACK_LEVEL = 8  # keeps the logarithm of a dark pixel from being all noise


class Mouth:
    """Follows one face's mouth."""

    def __init__(self) -> None:
        """Start with no frame to compare."""
        self._last: tuple[float, Floats, Pixels] | None = None

    def opening(self, stamp: float, pixels: Pixels, transform: Floats) -> float:
        """The speed at which the jaw drops and the lips part, in an aligned crop's pixels."""
        last, self._last = self._last, (stamp, transform, _patch(pixels, transform))
        if last is None or not 0 < stamp - last[0] <= LONGEST_LIP_STEP:
            return 0.0
        # Both patches share one transform, because landmarks jitter more than lips move.
        before, now = last[2], _patch(pixels, last[1])
        start = np.zeros((_SIDE, _SIDE, 2), np.float32)
        flow = cv2.calcOpticalFlowFarneback(before, now, start, 0.5, 1, 7, 2, 5, 1.1, 0)
        head_x, head_y = cv2.mean(flow[_NOSE])[:2]
        drop = (cv2.mean(flow[_JAW])[1] - head_y) / _SCALE
        centre = (_SIDE - 1) / 2
        steadied = cv2.getRectSubPix(now, (_SIDE, _SIDE), (centre + head_x, centre + head_y))
        parting = _openness(np.asarray(steadied, np.uint8)) - _openness(before)
        return float(drop + parting) / (stamp - last[0])


def _patch(pixels: Pixels, transform: Floats) -> Pixels:
    patch = cv2.warpAffine(pixels, (transform - _CORNER) * _SCALE, (_SIDE, _SIDE))
    return np.asarray(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), np.uint8)


def _openness(patch: Pixels) -> float:
    """An open mouth is darker than the cheeks, and has more contrast than a closed one."""
    levels = cv2.log(patch.astype(np.float32) + _BLACK_LEVEL)
    mean, spread = cv2.meanStdDev(levels[_LIPS])
    return float(
        _DARKNESS * (cv2.mean(levels[_CHEEKS])[0] - mean.item()) + _CONTRAST * spread.item()
    )
