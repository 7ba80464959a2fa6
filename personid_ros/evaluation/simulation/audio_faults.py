"""What can go wrong with a microphone, or on the way from it.

Each fault takes audio of unit variance, a strength from 0 to 1, and the device's source of chance.
"""

import numpy as np
import soxr
from numpy.random import Generator
from scipy.signal import butter, fftconvolve, istft, lfilter, sosfilt, stft

from personid_ros.evaluation.simulation.image_faults import Array, FaultFunction, between, noise_for
from personid_ros.values import SAMPLE_RATE

_PACKET = SAMPLE_RATE // 100


def _band(audio: Array, low: float, high: float, order: int = 8) -> Array:
    sections = butter(order, [low, high], "bandpass", fs=SAMPLE_RATE, output="sos")
    return np.asarray(sosfilt(sections, audio))


def _telephone(audio: Array, strength: float, _: Generator) -> Array:
    """At half strength this is 300 to 3,400 Hz. The stronger it is, the steeper its edges."""
    return _band(audio, 200 + 200 * strength, 3700 - 600 * strength, 2 + round(10 * strength))


def _brick_wall(audio: Array, strength: float, _: Generator) -> Array:
    hertz = np.fft.rfftfreq(len(audio), 1 / SAMPLE_RATE)
    kept = (hertz > 200 + 300 * strength) & (hertz < 3800 - 1000 * strength)
    return np.fft.irfft(np.fft.rfft(audio) * kept, len(audio))


def _resampled(audio: Array, *rates: float) -> Array:
    return np.asarray(soxr.resample(audio, *rates))


def _low_rate(audio: Array, strength: float, _: Generator) -> Array:
    rate = between(strength, 8500, 4000)
    return _resampled(_resampled(audio, SAMPLE_RATE, rate), rate, SAMPLE_RATE)


def _with(audio: Array, noise: Array, snr: float) -> Array:
    return np.asarray(audio + noise * audio.std() / (noise.std() + 1e-9) / 10 ** (snr / 20))


def _hiss(audio: Array) -> Array:
    return noise_for(audio).normal(size=len(audio))


def _tone(audio: Array, hertz: float) -> Array:
    return np.sin(2 * np.pi * hertz * np.arange(len(audio)) / SAMPLE_RATE)


def _hum(audio: Array, strength: float, device: Generator) -> Array:
    buzz = np.sign(_tone(audio, device.choice([50, 60, 100, 120])) + 0.7)
    return _with(audio, buzz, 12 - 17 * strength)


def _whine(audio: Array, strength: float, device: Generator) -> Array:
    tones = np.sum([_tone(audio, hertz) for hertz in device.uniform(300, 4000, 3)], axis=0)
    return _with(audio, tones, 10 - 20 * strength)


def _hall(audio: Array, strength: float, device: Generator) -> Array:
    times = np.arange(SAMPLE_RATE) / SAMPLE_RATE
    ringing = device.normal(0, 0.05, len(times)) * 10 ** (-3 * times / between(strength, 0.5, 2.5))
    return np.asarray(fftconvolve(audio, ringing + (times == 0))[: len(audio)])


def _feedback(audio: Array, strength: float, device: Generator) -> Array:
    loop = np.r_[1, np.zeros(device.integers(40, 300)), -between(strength, 0.6, 0.92)]
    return np.asarray(lfilter([1], loop, audio))


def _resonance(audio: Array, strength: float, device: Generator) -> Array:
    spectrum, decibels = np.fft.rfft(audio), device.normal(0, between(strength, 8, 25), 14)
    gains = np.interp(np.linspace(0, 1, len(spectrum)) ** 0.5, np.linspace(0, 1, 14), decibels)
    return _with(np.fft.irfft(spectrum * 10 ** (gains / 20), len(audio)), _hiss(audio), 40)


def _noise_gate(audio: Array, strength: float, _: Generator) -> Array:
    spectra = stft(audio, nperseg=512)[2]
    loud = np.abs(spectra) > np.quantile(np.abs(spectra), 1 - between(strength, 0.2, 0.03))
    return np.asarray(istft(spectra * loud, nperseg=512)[1][: len(audio)])


def _aliasing(audio: Array, strength: float, _: Generator) -> Array:
    step = 2 + round(3 * strength)
    return np.repeat(audio[::step], step)[: len(audio)]


def _dropouts(audio: Array, strength: float, _: Generator) -> Array:
    kept = noise_for(audio).random(len(audio) // _PACKET + 1) > between(strength, 0.1, 0.45)
    return np.asarray(audio * np.repeat(kept, _PACKET)[: len(audio)])


def _crackle(audio: Array, strength: float, _: Generator) -> Array:
    clicks = _hiss(audio)
    return _with(audio, clicks * (np.abs(clicks) > 3.2 - strength), 8 - 12 * strength)


def _flutter(audio: Array, strength: float, _: Generator) -> Array:
    """A clock whose rate wavers eight times a second."""
    steps = 1 + between(strength, 0.03, 0.2) * _tone(audio, 8)
    return np.interp(np.cumsum(steps), np.arange(len(audio)), audio)


AUDIO_FAULTS: dict[str, FaultFunction] = {
    "telephone": _telephone,
    "low-pass": lambda x, s, _: _band(x, 30, between(s, 2500, 600)),
    "high-pass": lambda x, s, _: _band(x, between(s, 600, 2200), 7800),
    "low-rate": _low_rate,
    "clipping": lambda x, s, _: np.clip(x / between(s, 0.8, 0.02), -1, 1),
    "hiss": lambda x, s, _: _with(x, _hiss(x), 12 - 17 * s),
    "rumble": lambda x, s, _: _with(x, lfilter([1], [1, -0.95], _hiss(x)), 6 - 16 * s),
    "hum": _hum,
    "whine": _whine,
    "hall": _hall,
    "feedback": _feedback,
    "quantisation": lambda x, s, _: np.round(x / between(s, 0.4, 2.5)),
    "aliasing": _aliasing,
    "dropouts": _dropouts,
    "too-fast": lambda x, s, _: _resampled(x, between(s, 1.1, 1.6), 1),
    "too-slow": lambda x, s, _: _resampled(x, 1, between(s, 1.1, 1.8))[: len(x)],
    "rectification": lambda x, s, _: np.maximum(x, x * (0.7 - 1.7 * s)),
    "modulation": lambda x, s, _: x * _tone(x, between(s, 30, 300)),
    "resonance": _resonance,
    "noise-gate": _noise_gate,
    "crackle": _crackle,
    "brick-wall": _brick_wall,
    "flutter": _flutter,
    "crossover": lambda x, s, _: np.sign(x) * np.maximum(np.abs(x) - between(s, 0.1, 1), 0),
}
