"""Aligns dialogue events with the utterances that they report, by a hidden Markov model.

The observations are the events' stamps, and the hidden state is the utterance.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from personid_ros.values import Attribution

# These describe speech recognisers in general, and are assumed rather than fitted.
_END_ERROR = 0.25  # seconds by which two detectors disagree on where speech ends
_CUT_SHORT = 0.4  # and by which an interruption ends an utterance early
_PEAK = math.sqrt(2 / math.pi) / (_END_ERROR + _CUT_SHORT)  # of the split normal density
_USUAL_DELAY, _LONGEST_DELAY, _SLOW = 1.3, 5.0, 0.05  # seconds, seconds and a share
_LATE, _LATE_IF_UNSTAMPED = 0.1, 0.7  # how often a stamp is that of the transcript, not the speech
_MID_UTTERANCE = 0.15  # sentence ends for each second of unbroken speech
_SAME_UTTERANCE, _TWO_NAMES, _OUT_OF_ORDER = 0.2, 0.02, 0.05  # odds against a later utterance


class Stamp(NamedTuple):
    """An event's time. `names` holds the first and last name that it gives its speaker, if any."""

    time: float
    is_sentence: bool = False
    on_arrival: bool = False  # whether the time may be merely that of its arrival
    names: tuple[str, str] = ("", "")

    def contradicts(self, other: "Stamp") -> bool:
        """Whether the two give different names."""
        return any(a and b and a != b for a, b in zip(self.names, other.names, strict=True))


def likelihood(stamp: Stamp, utterance: Attribution) -> float:
    """The density of a stamp, if it reports this utterance. It is zero far from the speech."""
    delay = stamp.time - utterance.stamp
    longest = _LONGEST_DELAY if stamp.is_sentence else _USUAL_DELAY
    # A stamp just after an utterance's start is the end of the one before.
    if stamp.time <= utterance.start + _END_ERROR or delay >= longest:
        return 0.0
    spread = _CUT_SHORT if delay > 0 else _END_ERROR
    at_end = math.exp(-((delay / spread) ** 2) / 2) * _PEAK
    exact = at_end + _MID_UTTERANCE * (delay < 0)
    late = (0 <= delay < _USUAL_DELAY) * (1 - _SLOW) / _USUAL_DELAY + (delay >= 0) * _SLOW / longest
    share = _LATE_IF_UNSTAMPED if stamp.on_arrival and stamp.is_sentence else _LATE
    return (1 - share) * exact + share * late


def align(stamps: Sequence[Stamp], utterances: Sequence[Attribution]) -> NDArray[np.float64]:
    """P(utterance | stamps), a row for each stamp, which is zero if no utterance fits.

    Both come in order of time.
    """
    posterior = np.array([[likelihood(s, u) for u in utterances] for s in stamps])
    rows = np.flatnonzero(posterior.any(axis=1))
    emitted, order = posterior[rows], np.arange(len(utterances))
    steps = []
    for one, other in pairwise(rows.tolist()):
        step = np.where(order[:, None] > order, _OUT_OF_ORDER, 1.0)
        np.fill_diagonal(step, _sharing(stamps[one], stamps[other]))
        steps.append(step)
    forward, backward = emitted.copy(), np.ones_like(emitted)
    for index, step in enumerate(steps):
        forward[index + 1] *= _normalised(forward[index]) @ step
    for index, step in reversed(list(enumerate(steps))):
        backward[index] = _normalised(step @ (emitted[index + 1] * backward[index + 1]))
    posterior[rows] = _normalised(forward * backward)
    return posterior


def _sharing(one: Stamp, other: Stamp) -> float:
    if one.contradicts(other):
        return _TWO_NAMES
    return _SAME_UTTERANCE if one.is_sentence and other.is_sentence else 1.0


def _normalised(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
