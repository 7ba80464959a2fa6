"""The seconds by which frames are stamped later than the sound: one unknown for all turns."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from personid_ros.fusion.options import LONGEST_AV_OFFSET

Curve: TypeAlias = NDArray[np.float64]  # the last axis has a value for each of `OFFSETS`

OFFSETS = np.linspace(-1.04, 1.04, 53) * LONGEST_AV_OFFSET
_USUAL_SHARE, _USUAL_SPREAD = 0.75, 0.1  # of drivers that stamp about right, and their seconds
_DRIFT = 0.02  # the probability that it has changed, as when a driver restarts


def _peak(centre: float, spread: float) -> Curve:
    return _normalised(np.exp(-0.5 * ((OFFSETS - centre) / spread) ** 2))


def _normalised(weights: Curve) -> Curve:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


class AvOffset:
    """A distribution over `OFFSETS`, which starts wide and sharpens as turns come in."""

    def __init__(self, given: float = math.nan) -> None:
        """Estimate it, unless it is `given`."""
        self._prior = _USUAL_SHARE * _peak(0.0, _USUAL_SPREAD) + (1 - _USUAL_SHARE) / len(OFFSETS)
        if not math.isnan(given):
            self._prior = _peak(given, (OFFSETS[1] - OFFSETS[0]) / 2)
        self._is_given = not math.isnan(given)
        self.forget()

    def forget(self) -> None:
        """Start again, as for another camera."""
        self._settled = self.latest = self._prior

    def given(self, log_likelihood: Curve) -> Curve:
        """The distribution after further turns, with this likelihood of each offset."""
        if self._is_given:
            return np.broadcast_to(self._prior, log_likelihood.shape)
        likelihood = np.exp(log_likelihood - log_likelihood.max(axis=-1, keepdims=True))
        return (1 - _DRIFT) * _normalised(self._settled * likelihood) + _DRIFT * self._prior

    def settle(self, log_likelihood: Curve) -> None:
        """Keep what some turns said, before they are forgotten."""
        self._settled = self.given(log_likelihood)

    @property
    def seconds(self) -> float:
        """The median of the `latest` distribution."""
        return float(OFFSETS[np.searchsorted(self.latest.cumsum(), 0.5)])

    def __str__(self) -> str:
        """The median, and the interval that holds 80%."""
        low, high = OFFSETS[np.searchsorted(self.latest.cumsum(), (0.1, 0.9))]
        return f"{self.seconds:+.2f} ({low:+.2f} to {high:+.2f})"
