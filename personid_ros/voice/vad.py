"""Voice activity detection (VAD): how likely each chunk of audio is to be speech."""

from collections import deque

import numpy as np

from personid_ros.models import silero
from personid_ros.values import Floats
from personid_ros.voice.denoise import Denoiser

CHUNK = silero.CHUNK
_SILENCE = 1e-5
_PEAK, _PEAK_DECAY, _MOST_GAIN = 0.22, 0.997, 300.0
_IDLE = 0.1
_IDLE_CHUNKS, _WARM_UP_CHUNKS = 24, 6


class VoiceActivityDetector:
    """Silero's detector, on denoised audio at an even level."""

    def __init__(self) -> None:
        """Load the model."""
        self._detector = silero.Silero()
        self.reset()

    def reset(self) -> None:
        """Forget all audio."""
        self._detector.reset()
        self._denoiser = Denoiser(CHUNK)
        self._latest: deque[Floats] = deque(maxlen=_WARM_UP_CHUNKS)
        self._peak = 0.0
        self._idle = 0

    def __call__(self, chunk: Floats) -> float:
        """The probability that the next `CHUNK` samples are speech."""
        cleaned = self._denoiser(chunk)
        loudest = float(np.abs(cleaned).max())
        self._peak = max(loudest, self._peak * _PEAK_DECAY)
        if loudest < _SILENCE:
            return 0.0
        self._latest.append(cleaned * np.float32(min(max(_PEAK / self._peak, 1.0), _MOST_GAIN)))
        activity = self._detector(self._latest[-1])
        self._idle = self._idle + 1 if activity < _IDLE else 0
        if self._idle == _IDLE_CHUNKS:
            self._restart()
        return activity

    def _restart(self) -> None:
        """After seconds of noise alone, the detector's state is deaf to speech in that noise."""
        self._detector.reset()
        self._idle = 0
        for chunk in self._latest:
            self._detector(chunk)
