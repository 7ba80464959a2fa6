"""Active speaker detection: whether a mouth moved with a turn, at each audio-visual offset."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from personid_ros.fusion.av_offset import OFFSETS, Curve
from personid_ros.scoring.calibration import LIPS_OR_MOVING, LIPS_OR_STILL, Fit
from personid_ros.scoring.logit import features_of
from personid_ros.values import LONGEST_LIP_STEP, Feature, Quality, Turn

Features: TypeAlias = dict[Feature, Curve | float]

# Two priors that no staged conversation can show: how often a listener's lips move too, and how
# often lips that look readable are not.
_MOVING_LISTENERS, _MISREAD = 0.1, 0.01
_NATURAL_LEAD = 0.06  # seconds by which a mouth opens before it is heard
_JITTER = 0.05  # seconds by which that differs from turn to turn
_SATURATION = 30  # frames; a longer turn says little more, as its frames share one mouth
_SPEEDS, _USUAL_SPEED = (2.0, 50.0), 10.0  # from a camera's noise to lively speech
_SMOOTHING = np.array([0.25, 0.5, 0.25])
_NEARBY = np.exp(-0.5 * ((OFFSETS[:, None] - OFFSETS) / _JITTER) ** 2)
_NEARBY /= _NEARBY.sum(axis=1, keepdims=True)


def lip_features(turn: Turn, mouth: ArrayLike, quality: Quality) -> Features:
    """What a mouth's stamped opening speeds show of `turn`, at each offset.

    `Seen` is zero where nothing shows, and every fitted term is a multiple of it.
    """
    stamps, speeds = np.array(mouth, float).reshape(-1, 2).T
    near = (stamps > turn.start + 2 * OFFSETS[0]) & (stamps < turn.stamp + OFFSETS[-1])
    stamps, speeds = stamps[near], speeds[near][1:]
    heard = stamps - OFFSETS[:, None] + _NATURAL_LEAD
    steps = np.diff(stamps)
    during = (heard[:, :-1] > turn.start) & (heard[:, 1:] < turn.stamp)
    during &= (steps > 0) & (steps <= LONGEST_LIP_STEP)
    count = during.sum(axis=1)

    def centred(values: NDArray[np.float64]) -> NDArray[np.float64]:
        mean = (values * during).sum(axis=1) / np.maximum(count, 1)
        return np.asarray((values - mean[:, None]) * during)

    times = np.linspace(turn.start, turn.stamp, 2 * len(turn.loudness) + 1)[1::2]
    loudness = np.convolve(np.pad(turn.loudness, 1, "edge"), _SMOOTHING, "valid")
    lips, sound = centred(speeds), centred(np.diff(np.interp(heard, times, loudness)))
    power = (lips**2).sum(axis=1)
    correlation = (lips * sound).sum(axis=1) / np.sqrt(power * (sound**2).sum(axis=1) + 1e-30)
    frames = np.maximum(count - 3, 0)  # the degrees of freedom of Fisher's z
    frames = frames / (1 + frames / _SATURATION)
    fisher = np.arctanh(correlation.clip(-0.9, 0.9))
    return {
        "Seen": frames / (frames + 3) * (1 - quality.get("Covered", 0.0)),
        "Frames": frames / 10,
        "Sync": np.log(_NEARBY @ np.exp(fisher * frames / 2)) / 5,
        "Motion": np.log(np.sqrt(power / np.maximum(count, 1)).clip(*_SPEEDS) / _USUAL_SPEED),
        "Dist": quality.get("Dist", 0.0),
        "Noise": quality.get("Noise", 0.0),
    }


def lip_evidence(features: Features, fit: Fit) -> Curve:
    """Two rows of LLRs: the speaker against a still listener, and against one whose lips move."""
    rows = np.zeros((2, len(OFFSETS)))
    for row, name in zip(rows, (LIPS_OR_STILL, LIPS_OR_MOVING), strict=True):
        for term, weight in fit.evidence.get(name, {}).items():
            row += weight * math.prod(features[factor] for factor in features_of(term))  # noqa: PLW2901
    return rows


def against_any_listener(evidence: Curve) -> Curve:
    """One LLR from the two rows on the last axis but one.

    Add up a voice's turns first: a listener who chews through one turn chews through the next.
    """
    still = math.log(1 - _MOVING_LISTENERS) - evidence[..., 0, :]
    moving = math.log(_MOVING_LISTENERS) - evidence[..., 1, :]
    return np.logaddexp(math.log(_MISREAD), math.log(1 - _MISREAD) - np.logaddexp(still, moving))
