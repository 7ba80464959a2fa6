"""A faulty sensor, which does the same harm to everyone's samples."""

import zlib
from dataclasses import dataclass

import numpy as np

from personid_ros.evaluation.simulation.audio_faults import AUDIO_FAULTS
from personid_ros.evaluation.simulation.image_faults import IMAGE_FAULTS
from personid_ros.values import Floats, Modality, Pixels

# No fitting sees these, so that evaluation can show what an unforeseen fault does.
UNFITTED = ("overexposure", "interference", "flutter", "crossover")
TELEPHONE = "telephone"  # the commonest fault, which must still tell people apart
_STRENGTHS = (0.1, 0.5, 0.9)
_LEVEL = 0.05


@dataclass(frozen=True)
class Fault:
    """`strength` runs from 0, which is plain to see or hear, to 1, which leaves little."""

    kind: str
    strength: float = 0.5

    def on_image(self, pixels: Pixels) -> Pixels:
        """What the faulty camera gives."""
        harmed = IMAGE_FAULTS[self.kind](pixels.astype(np.float32), self.strength, self._device())
        return np.ascontiguousarray(harmed.clip(0, 255), np.uint8)

    def on_audio(self, audio: Floats) -> Floats:
        """What the faulty microphone gives, in 16 bits."""
        scaled = audio.astype(float) / (audio.std() + 1e-9)
        harmed = AUDIO_FAULTS[self.kind](scaled, self.strength, self._device())
        levelled = (harmed * _LEVEL / (harmed.std() + 1e-9)).clip(-1, 1)
        return np.asarray(np.round(levelled * 32767) / 32768, np.float32)

    def _device(self) -> np.random.Generator:
        return np.random.default_rng(zlib.crc32(repr(self).encode()))


def fitted_faults(modality: Modality) -> list[Fault]:
    """The faults that fitting may learn from, each at several strengths."""
    kinds = IMAGE_FAULTS if modality == "face" else AUDIO_FAULTS
    return [Fault(kind, x) for kind in kinds if kind not in UNFITTED for x in _STRENGTHS]
