"""A piece of a turn."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from personid_ros.values import SAMPLE_RATE, Floats
from personid_ros.voice.vad import CHUNK

BIN = SAMPLE_RATE / CHUNK


@dataclass(frozen=True)
class Speech:
    """A `provisional` one is the speech so far of a piece that is still being spoken.

    The detector is not sure that a `marginal` one is speech.
    """

    start: float
    end: float
    finished: bool
    samples: Floats
    marginal: bool
    provisional: bool = False

    @property
    def seconds(self) -> float:
        """How much audio it holds."""
        return len(self.samples) / SAMPLE_RATE

    def spectra(self) -> Floats:
        """The power in each `BIN` hertz of each 32 ms."""
        chunks = self.samples.reshape(-1, CHUNK) * np.hanning(CHUNK)
        return np.asarray(np.abs(np.fft.rfft(chunks)) ** 2, np.float32)

    def withdrawn(self) -> Speech:
        """An empty piece in place of one that may be no speech, so that its turn still ends."""
        return replace(self, start=self.end, samples=self.samples[:0])
