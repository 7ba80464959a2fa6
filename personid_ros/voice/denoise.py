"""Takes steady noise out of audio, for the speech detector alone: embeddings do not gain."""

import numpy as np

from personid_ros.values import Floats

_MEMORY = 50  # chunks: longer than speech fills any one band
_SMOOTHING = 0.75  # of the power from chunk to chunk, before its minimum is taken
_BAND = np.ones(9, np.float32)
_MEAN_OVER_MINIMUM = 1.8
_LEAST_GAIN = 0.5
_MUFFLE = 0.85  # the pole of a low-pass filter: clatter hides speech, but lies above it


class Denoiser:
    """A Wiener filter that takes each band's recent minimum for its noise."""

    def __init__(self, length: int) -> None:
        """For chunks of `length` samples. The output lags by a quarter of one."""
        self._windows = np.array([np.hanning(2 * length), np.ones(2 * length)], np.float32)
        delay = np.exp(-1j * np.linspace(0, np.pi, length + 1))
        self._muffle = (1 - _MUFFLE**2) ** 0.5 / np.abs(1 - _MUFFLE * delay).astype(np.float32)
        self._middle = slice(3 * length // 4, -length // 4)  # the ends wrap around
        self._before: Floats = np.zeros(length, np.float32)
        self._powers: Floats = np.full((_MEMORY, length + 1), np.inf, np.float32)
        self._count = 0

    def __call__(self, chunk: Floats) -> Floats:
        """Filter the next chunk."""
        before = self._before if self._count else chunk[::-1]
        windowed, spectrum = np.fft.rfft(np.concatenate([before, chunk]) * self._windows)
        power = np.convolve(np.abs(windowed) ** 2, _BAND, "same")
        earlier = self._powers[(self._count - 1) % _MEMORY] if self._count else power
        self._powers[self._count % _MEMORY] = _SMOOTHING * earlier + (1 - _SMOOTHING) * power
        self._before, self._count = chunk, self._count + 1
        noise = _MEAN_OVER_MINIMUM * self._powers.min(axis=0)
        gain = np.maximum(1 - noise / (power + 1e-20), _LEAST_GAIN) * self._muffle
        return np.fft.irfft(spectrum * gain)[self._middle].astype(np.float32)
