"""Likelihoods over the circle of `AZIMUTHS`."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from personid_ros.values import AZIMUTHS, Direction

Circle: TypeAlias = NDArray[np.float64]  # the last axis has a value for each of `AZIMUTHS`

_STRAY = 0.3  # of windows that point at an echo or a noise; tuned in simulated rooms
_MOVED = 0.1  # assumed: how often a speaker walks, or the robot turns, between two of their turns
_JITTER, _SAME_PLACE = 3.0, 8.0  # degrees by which a mouth moves within a turn, and between two


def bell(degrees: float) -> Circle:
    """A von Mises distribution around zero, with about this standard deviation."""
    weights = np.exp((np.cos(AZIMUTHS) - 1) / math.radians(degrees) ** 2)
    return np.asarray(weights / weights.sum())


def turned(curve: Circle, angle: float) -> Circle:
    """The same curve, moved this many radians to the right."""
    return np.asarray(np.interp(AZIMUTHS - angle, AZIMUTHS, curve, period=2 * np.pi))


def log_ratios(windows: Sequence[Direction]) -> Circle:
    """For each window, the LLR of each azimuth against one that is drawn by lot."""
    evidence = np.array([one.evidence for one in windows])
    ratios = _blurred(np.exp(evidence - evidence.max(axis=1, keepdims=True)), _JITTER)
    return np.asarray(np.log(_STRAY + (1 - _STRAY) * ratios / ratios.mean(axis=1, keepdims=True)))


def same_speaker(first: Sequence[Direction], second: Sequence[Direction]) -> float:
    """The LLR that two turns have one speaker. It is never above 0: people stand side by side."""
    if not (first and second):
        return 0.0
    one, other = (np.exp(log_ratios(windows).sum(axis=0)) for windows in (first, second))
    overlap = float((_blurred(one, _SAME_PLACE) * other).mean() / (one.mean() * other.mean()))
    return math.log(_MOVED + (1 - _MOVED) * min(overlap, 1.0))


def _blurred(weights: Circle, degrees: float) -> Circle:
    return np.fft.irfft(np.fft.rfft(weights) * np.fft.rfft(bell(degrees))).clip(0)
