"""Drops frames that have waited too long, and counts those that never came."""

import math
from collections import deque
from statistics import fmean

_LONGEST_WAIT = 0.3  # seconds of delay, beyond the driver's lowest, at which a frame is stale
_GAP = 2.5  # mean frame intervals; a shorter gap may be jitter
PAUSE = 5.0  # seconds; a longer gap means that the sensor was stopped, not that data was lost
_INTERVALS_KEPT = 32  # for the mean frame interval


class FrameGate:
    """Uses the driver's stamps, and is unaffected by a constant clock offset or latency.

    `lost` counts the frames that were dropped, and an estimate of those missing from gaps.
    """

    def __init__(self, depth: int) -> None:
        """`depth` is how many frames can be waiting in the subscription's queue."""
        self.lost = 0
        self.depth = depth
        self._stamp = self._least_lag = math.inf
        self._intervals: deque[float] = deque(maxlen=_INTERVALS_KEPT)
        self._dropped_in_a_row = 0

    def drop(self, stamp: float) -> None:
        """Count a frame for which there is no time."""
        self.lost += 1
        self._stamp = stamp

    def admits(self, stamp: float, now: float) -> bool:
        """Whether a frame is fresh. One with a missing or frozen stamp always is."""
        interval, lag, self._stamp = stamp - self._stamp, now - stamp, stamp
        if not 0 < interval < PAUSE:
            self._least_lag = lag
            return True
        # A mean, as a driver that sends in bursts has many intervals near zero.
        usual = fmean(self._intervals or [interval])
        self._intervals.append(interval)
        if interval > _GAP * usual:
            self.lost += round(interval / usual) - 1
        if lag <= self._least_lag + _LONGEST_WAIT:
            self._least_lag = min(self._least_lag, lag)
        elif self._dropped_in_a_row < self.depth:
            self._dropped_in_a_row += 1
            self.lost += 1
            return False
        else:
            # The queue has been emptied, so the driver itself has become slower.
            self._least_lag = lag
        self._dropped_in_a_row = 0
        return True
