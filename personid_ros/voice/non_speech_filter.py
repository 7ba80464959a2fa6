"""Rejects sounds that the VAD took for speech, by their speaker embedding."""

import numpy as np

from personid_ros.core.encoder import Encoder
from personid_ros.values import SAMPLE_RATE, Floats

# Cosines to white noise. Speech is about 0.1 and other sounds 0.9, unless they are very short.
_NOISE, _NOISE_IF_MARGINAL = 0.5, 0.3
_white_noise: dict[str, Floats] = {}


class NonSpeechFilter:
    """CAM++ puts clatter, hum and tunes close to white noise, and even weak speech far from it."""

    def __init__(self, encoder: Encoder) -> None:
        """Embed some white noise, once for each model."""
        if encoder.key not in _white_noise:
            hiss = np.random.default_rng(0).standard_normal(SAMPLE_RATE, np.float32)
            _white_noise[encoder.key] = encoder.encode(hiss)
        self._encoder, self._noise = encoder, _white_noise[encoder.key]

    def is_voice(self, vector: Floats, *, marginal: bool = False) -> bool:
        """Whether an embedding is of speech. One that the VAD found `marginal` needs more."""
        return float(vector @ self._noise) < (_NOISE_IF_MARGINAL if marginal else _NOISE)

    def is_speech(self, samples: Floats) -> bool:
        """The same for a marginal sound, at the cost of embedding it."""
        return self.is_voice(self._encoder.encode(samples), marginal=True)


def non_speech_filter_for(encoder: Encoder) -> NonSpeechFilter | None:
    """None for the classic back end, whose templates of noise and of speech in noise overlap."""
    return NonSpeechFilter(encoder) if encoder.backend == "neural" else None
