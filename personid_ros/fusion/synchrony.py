"""Whether a mouth moved in time with a turn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from personid_ros.values import Turn

_FEWEST_FRAMES = 5
_STILL = 4.0  # in `FaceTrack.mouth`'s units; talking is about 12
_SOUND_LAG = 0.015
_FULL_TURN = 1.5
# A mask or distance stills a mouth too, and sound can lag the picture, so neither says much.
_STILL_EVIDENCE, _MOVING_EVIDENCE, _IN_TIME_EVIDENCE = -0.5, 0.5, 5.0


def movement(speeds: Sequence[float]) -> float:
    """The spread of a mouth's opening speeds; zero if that is no more than jitter."""
    spread = float(np.std(speeds)) if speeds else 0.0
    return spread if spread >= _STILL else 0.0


def movement_during(turn: Turn, mouth: Sequence[tuple[float, float]]) -> float | None:
    """A mouth's `movement` during `turn`; None if it was hardly seen."""
    during = _during(turn, mouth)
    return movement([speed for _, speed in during]) if len(during) >= _FEWEST_FRAMES else None


def mouth_evidence(turn: Turn, mouth: Sequence[tuple[float, float]]) -> float:
    """The evidence that a face spoke `turn`, from its stamped opening speeds."""
    moved = movement_during(turn, mouth)
    if moved is None or not turn.loudness:
        return 0.0
    if not moved:
        return _STILL_EVIDENCE
    stamps, speeds = np.array(_during(turn, mouth)).T
    match = _match(turn, stamps, speeds)
    weight = min((turn.stamp - turn.start) / _FULL_TURN, 1.0)
    return weight * (_MOVING_EVIDENCE + _IN_TIME_EVIDENCE * max(match, match / 10))


def _during(turn: Turn, mouth: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    return [(stamp, speed) for stamp, speed in mouth if turn.start < stamp < turn.stamp]


def _match(turn: Turn, stamps: NDArray[np.float64], speeds: NDArray[np.float64]) -> float:
    """Correlate opening with loudness: both as speeds, and as positions without their drift."""
    count = len(turn.loudness)
    times = turn.start + (np.arange(count) + 0.5) * (turn.stamp - turn.start) / count - _SOUND_LAG
    smooth = np.convolve(np.pad(turn.loudness, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    step = float(np.median(np.diff(stamps)))
    swells = np.interp(stamps, times, smooth) - np.interp(stamps - step, times, smooth)
    positions = (_without_drift(np.cumsum(signal)) for signal in (swells, speeds))
    return (_correlation(swells, speeds) + _correlation(*positions)) / 2


def _without_drift(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    steps = np.arange(len(signal))
    return np.asarray(signal - np.polyval(np.polyfit(steps, signal, 1), steps))


def _correlation(one: NDArray[np.float64], other: NDArray[np.float64]) -> float:
    return float(np.corrcoef(one, other)[0, 1]) if one.std() * other.std() else 0.0
