"""How fast a mouth is opening, by optical flow between two frames."""

import cv2
import numpy as np

from personid_ros.values import Floats, Pixels

_SCALE = 0.5
_CORNER = np.array([[0, 0, 24], [0, 0, 56]], np.float32)  # of the patch, in an aligned crop
_SIDE = 32
_NOSE, _JAW = np.s_[4:12, 9:23, 1], np.s_[20:28, 9:23, 1]
_LONGEST_STEP = 0.25


class Mouth:
    """Follows one face's mouth."""

    def __init__(self) -> None:
        """Start with no frame to compare."""
        self._last: tuple[float, Floats, Pixels] | None = None

    def opening(self, stamp: float, pixels: Pixels, transform: Floats) -> float:
        """The jaw's speed away from the nose, in an aligned crop's pixels a second."""
        last, self._last = self._last, (stamp, transform, _patch(pixels, transform))
        if last is None or not 0 < stamp - last[0] <= _LONGEST_STEP:
            return 0.0
        # Both patches share one transform, because landmarks jitter more than lips move.
        now = _patch(pixels, last[1])
        start = np.zeros((_SIDE, _SIDE, 2), np.float32)
        flow = cv2.calcOpticalFlowFarneback(last[2], now, start, 0.5, 1, 7, 2, 5, 1.1, 0)
        return float(flow[_JAW].mean() - flow[_NOSE].mean()) / _SCALE / (stamp - last[0])


def _patch(pixels: Pixels, transform: Floats) -> Pixels:
    patch = cv2.warpAffine(pixels, (transform - _CORNER) * _SCALE, (_SIDE, _SIDE))
    return np.asarray(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), np.uint8)
