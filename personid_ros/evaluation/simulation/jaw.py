"""Makes a still portrait seem to talk, by dropping its jaw with the loudness of some speech."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, sosfilt

from personid_ros.evaluation.simulation.corpus import Portrait
from personid_ros.values import SAMPLE_RATE, Floats

_POSES = 6
_MOUTH, _DROP = 0.27, 0.045  # in face sizes: below the face's centre, and when wide open
_FORMANTS = butter(2, (700, 3500), "bandpass", fs=SAMPLE_RATE, output="sos")
_WINDOW = SAMPLE_RATE // 12


def talking(
    portrait: Portrait, turns: Sequence[tuple[float, Floats]]
) -> Callable[[float], Portrait]:
    """The portrait at any time, given each turn's start and speech."""
    poses = [_opened(portrait, step / (_POSES - 1)) for step in range(_POSES)]
    openings = []
    for start, speech in turns:
        loudness = np.abs(uniform_filter1d(sosfilt(_FORMANTS, speech) ** 2, _WINDOW)) ** 0.3
        openings.append((start, np.minimum(loudness / (np.percentile(loudness, 95) + 1e-9), 1)))

    def at(time: float) -> Portrait:
        for start, opening in openings:
            if 0 <= (index := round((time - start) * SAMPLE_RATE)) < len(opening):
                return poses[round(float(opening[index]) * (_POSES - 1))]
        return portrait

    return at


def _opened(portrait: Portrait, opening: float) -> Portrait:
    height, width = portrait.pixels.shape[:2]
    columns, rows = np.meshgrid(np.arange(width, dtype="f"), np.arange(height, dtype="f"))
    across, down = (
        (columns - portrait.x) / portrait.size,
        (rows - portrait.y) / portrait.size - _MOUTH,
    )
    jaw = np.exp(-((across / 0.3) ** 2)) * np.interp(down, (0, 0.06, 0.3, 0.5), (0, 1, 1, 0))
    source = rows - opening * _DROP * portrait.size * jaw
    moved = cv2.remap(portrait.pixels, columns, source.astype(np.float32), cv2.INTER_LINEAR)
    gap = np.exp(-((across / 0.12) ** 2) - ((down - 0.03) / 0.03) ** 2)
    return replace(
        portrait, pixels=(moved * (1 - 0.6 * opening * gap)[:, :, None]).astype(np.uint8)
    )
