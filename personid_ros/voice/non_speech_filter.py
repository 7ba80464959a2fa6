"""A second opinion on whether a sound is speech, from the speaker model."""

import numpy as np

from personid_ros.core.encoder import Encoder
from personid_ros.values import SAMPLE_RATE, Floats

# Cosines to white noise. Speech is about 0.1 and other sounds 0.9, unless they are very short.
_NOISE, _NOISE_IF_FAINT = 0.5, 0.3
_white_noise: dict[str, Floats] = {}


class NonSpeechFilter:
    """CAM++ puts clatter, hum and tunes close to white noise, and even faint speech far from it."""

    def __init__(self, encoder: Encoder) -> None:
        """Embed some white noise, once for each model."""
        if encoder.key not in _white_noise:
            hiss = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32)
            _white_noise[encoder.key] = encoder.encode(hiss)
        self._encoder, self._noise = encoder, _white_noise[encoder.key]

    def is_voice(self, vector: Floats, *, faint: bool = False) -> bool:
        """Whether an embedding is of speech. A sound that the detector found `faint` needs more."""
        return float(vector @ self._noise) < (_NOISE_IF_FAINT if faint else _NOISE)

    def is_speech(self, samples: Floats) -> bool:
        """The same for a faint sound, at the cost of embedding it."""
        return self.is_voice(self._encoder.encode(samples), faint=True)


def non_speech_filter_for(encoder: Encoder) -> NonSpeechFilter | None:
    """None for the classic back end, whose templates of noise and of speech in noise overlap."""
    return NonSpeechFilter(encoder) if encoder.backend == "neural" else None
