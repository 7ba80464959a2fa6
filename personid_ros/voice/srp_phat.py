"""Finds the direction of speech by steered response power with the phase transform (SRP-PHAT)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from personid_ros.values import AZIMUTHS, SAMPLE_RATE, TALKING_DISTANCE, Floats, Point

_SPEED_OF_SOUND = 343.0  # metres a second
_FRAME, _HOP = 512, 256
_WINDOW = np.hanning(_FRAME).astype(np.float32)
HISTORY = 8 * _HOP  # the samples before a stretch that show how much echo it begins in
_BAND = (300.0, 5000.0)  # hertz; above it, clatter outweighs speech
_BEAM = 0.17  # radians: the narrowest beam that the grid of directions cannot miss
_LAGS = 257
_ELEVATIONS = np.radians(np.arange(-60, 81, 5))
# An array cannot tell a direction from its mirror image. Mouths are level or above, and ahead.
_USUAL_ELEVATION, _ELEVATION_SPREAD, _AHEAD = np.radians(2), np.radians(30), 0.02
# The rest are tuned in simulated rooms, on voices that no figure is measured on.
_ECHO_DECAY = 0.8  # from frame to frame
_ONSET = 5.0  # times the recent power, from which a bin holds direct sound
_QUIET_FRAME, _VOWELS = 0.3, 1500.0  # of the mean power below so many hertz
_SHARPNESS = 3.0  # nats for each bin whose phases all agree


class SrpPhat:
    """Weighs only the onsets of sounds, which reach the microphones before their echoes do."""

    def __init__(self, microphones: NDArray[np.float64]) -> None:
        """`microphones` has a row of x, y and z for each, in the camera's optical frame."""
        centre = microphones.mean(axis=0)
        self.origin = Point(*centre.tolist())
        self._pairs = first, second = np.triu_indices(len(microphones), 1)
        span = float(np.linalg.norm(microphones[first] - microphones[second], axis=1).max())
        hertz = np.fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE)
        highest = min(_BAND[1], _SPEED_OF_SOUND / span / _BEAM)
        self._band = slice(*np.searchsorted(hertz, (_BAND[0], highest)))
        self._vowels = hertz[self._band] < _VOWELS
        lags = np.linspace(-1, 1, _LAGS) * span / _SPEED_OF_SOUND
        self._steering = np.exp(2j * np.pi * hertz[self._band, None] * lags).astype(np.complex64)
        up, level = np.sin(_ELEVATIONS)[:, None], np.cos(_ELEVATIONS)[:, None]
        rays = np.dstack(
            np.broadcast_arrays(level * np.sin(AZIMUTHS), -up, level * np.cos(AZIMUTHS))
        )
        mouths = centre + TALKING_DISTANCE * rays
        paths = np.linalg.norm(mouths - microphones[:, None, None], axis=-1)
        self._lag_of = np.rint(((paths[first] - paths[second]) / span + 1) / 2 * (_LAGS - 1))
        self._lag_of = self._lag_of.astype(np.intp) + _LAGS * np.arange(len(first))[:, None, None]
        self._prior = -0.5 * ((_ELEVATIONS[:, None] - _USUAL_ELEVATION) / _ELEVATION_SPREAD) ** 2

    def locate(self, channels: Floats) -> tuple[NDArray[np.float64], float]:
        """The log-likelihood of each of `AZIMUTHS`, and the elevation at the likeliest.

        `channels` has a column for each microphone, and begins with `HISTORY` earlier samples.
        """
        frames = sliding_window_view(channels, _FRAME, axis=0)[::_HOP] * _WINDOW
        spectra = np.fft.rfft(frames)[..., self._band].astype(np.complex64)
        sizes = np.abs(spectra)
        weights = self._onsets((sizes**2).mean(axis=1))
        phases = (spectra / (sizes + 1e-12) * np.sqrt(weights)[:, None]).transpose(2, 1, 0)
        cross = (phases @ phases.conj().transpose(0, 2, 1))[:, self._pairs[0], self._pairs[1]]
        power = (cross.T @ self._steering).real.ravel()[self._lag_of].mean(axis=0, dtype=float)
        scores = _SHARPNESS * power + self._prior
        evidence = np.log(np.exp(scores - scores.max()).sum(axis=0) + 1e-30)
        evidence += _AHEAD * np.sign(np.cos(AZIMUTHS).round(6))
        return evidence, float(_ELEVATIONS[scores[:, evidence.argmax()].argmax()])

    def _onsets(self, power: Floats) -> Floats:
        """How far each bin of each frame is the start of a sound, in a frame of speech."""
        weights, echo = np.zeros_like(power), power[0]
        for index in range(2, len(power)):  # the frame just before overlaps this one
            echo = _ECHO_DECAY * echo + (1 - _ECHO_DECAY) * power[index - 2]
            if (index + 2) * _HOP > HISTORY:
                weights[index] = np.maximum(1 - _ONSET * echo / (power[index] + 1e-20), 0)
        weights *= power > 0
        voiced = power[:, self._vowels].sum(axis=1, keepdims=True)
        return np.asarray(weights * voiced / (voiced + _QUIET_FRAME * voiced.mean() + 1e-20))
