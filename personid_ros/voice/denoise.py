"""Takes steady noise out of audio, for the speech detector alone: it would harm an embedding."""

from collections import deque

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
        self._window = np.hanning(2 * length).astype(np.float32)
        delay = np.exp(-1j * np.linspace(0, np.pi, length + 1))
        self._muffle = (1 - _MUFFLE**2) ** 0.5 / np.abs(1 - _MUFFLE * delay)
        self._middle = slice(3 * length // 4, -length // 4)  # the ends wrap around
        self._before: Floats | None = None
        self._powers: deque[Floats] = deque(maxlen=_MEMORY)

    def __call__(self, chunk: Floats) -> Floats:
        """Filter the next chunk."""
        both = np.concatenate([chunk[::-1] if self._before is None else self._before, chunk])
        self._before = chunk
        power = np.convolve(np.abs(np.fft.rfft(both * self._window)) ** 2, _BAND, "same")
        earlier = self._powers[-1] if self._powers else power
        self._powers.append(np.asarray(_SMOOTHING * earlier + (1 - _SMOOTHING) * power, np.float32))
        noise = _MEAN_OVER_MINIMUM * np.array(self._powers).min(axis=0)
        gain = np.maximum(1 - noise / (power + 1e-20), _LEAST_GAIN) * self._muffle
        return np.fft.irfft(np.fft.rfft(both) * gain)[self._middle].astype(np.float32)
