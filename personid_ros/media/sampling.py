"""Chooses which frames are looked at, when a camera sends more than are needed."""

import math
import random

from personid_ros.values import Pixels

_EARLINESS = 0.85  # of the interval, so that jitter does not cost a frame
_DARK = 40


class FrameSampler:
    """Keeps a steady stride while that shows a face, and varies it at random while it does not.

    A steady one alone can lock on to a pattern, such as the unlit frames of an infrared camera.
    """

    def __init__(self, max_rate: float) -> None:
        """Take up to `max_rate` frames a second. The same frames always give the same choice."""
        self._interval = _EARLINESS / max_rate
        self._random = random.Random(0)  # noqa: S311
        self._taken_at = -math.inf
        self._has_spare = self._slips = False

    def takes(self, stamp: float) -> bool:
        """Whether to look at the frame with this stamp."""
        since = abs(stamp - self._taken_at)
        if since < self._interval:
            self._has_spare = True
            return False
        slips = self._slips and self._has_spare and since < 2 * self._interval
        self._has_spare = self._slips = False
        if not slips:
            self._taken_at = stamp
        return not slips

    def saw(self, pixels: Pixels, *, face: bool) -> None:
        """Note what the frame that was taken showed."""
        poor = not face or pixels[::16, ::16].mean() < _DARK
        self._slips = bool(poor) and self._random.random() < 0.5
