"""Short-time spectral features."""

from typing import Any

import numpy as np

from personid_ros.values import SAMPLE_RATE, Floats

_PEAK = 0.5


def frames(extractor: Any, samples: Floats, centred: slice = slice(None)) -> Floats:
    """Run a fresh Kaldi extractor over `samples`, and zero the `centred` columns' means."""
    # Kaldi floors small energies, so a quiet recording would lose its weaker bands.
    levelled = samples * (_PEAK / max(float(np.abs(samples).max()), 1e-9))
    extractor.accept_waveform(SAMPLE_RATE, levelled.tolist())
    extractor.input_finished()
    rows = np.array([extractor.get_frame(i) for i in range(extractor.num_frames_ready)], np.float32)
    rows[:, centred] -= rows[:, centred].mean(axis=0)
    return rows
