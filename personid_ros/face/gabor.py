"""Gabor jets: the strength of a face's lines at each place, direction and scale."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from personid_ros.core.encoder import unit
from personid_ros.values import Floats

# Lengths are in pixels of a crop at half size. They were chosen by error rates on Caltech Faces.
_SIDE, _MARGIN = 56, 4
_WAVELENGTHS, _DIRECTIONS, _ENVELOPE = (3.0, 4.5, 7.0), 8, 0.8  # the last in wavelengths
_ROWS, _COLUMNS, _POOLING = np.arange(5, 56, 6), np.arange(7, 52, 6), 1.5
_GAMMA = 0.3


def gabor_jets(crop: NDArray[Any]) -> Floats:
    """A unit jet at each point of a grid. Magnitudes hardly change when a crop is a little off."""
    grey = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY).astype(np.float32)
    small = cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    padded = np.pad(_local_contrast(small), _MARGIN, mode="reflect")
    magnitudes = np.abs(fft.ifft2(fft.fft2(padded) * _FILTERS))
    pooled = (_DOWN @ magnitudes @ _ACROSS.T).reshape(len(_FILTERS), -1)
    return unit(np.sqrt(pooled).T).ravel()


def spatial_pattern(jets: Floats) -> Floats:
    """How the jets differ from place to place: each filter less its mean over the grid."""
    by_place = jets.reshape(-1, len(_FILTERS))
    return np.asarray(by_place - by_place.mean(axis=0)).ravel()


def _local_contrast(grey: NDArray[Any]) -> NDArray[Any]:
    """Illumination normalisation: gamma, a high-pass filter, and division by local contrast."""
    levels = (grey + 4) ** _GAMMA
    detail = levels - cv2.GaussianBlur(levels, (0, 0), 2)
    contrast = np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 3))
    relief = np.tanh(detail / (contrast + 0.3 * contrast.mean() + 1e-6))
    return np.asarray(relief - relief.mean())


def _filter(wavelength: float, angle: float) -> Floats:
    """A Gabor filter's spectrum is a Gaussian around its frequency."""
    frequencies = fft.fftfreq(_SIDE + 2 * _MARGIN) * wavelength
    squared = (frequencies - np.cos(angle)) ** 2 + (frequencies[:, None] - np.sin(angle)) ** 2
    return np.asarray(np.exp(-2 * (np.pi * _ENVELOPE) ** 2 * squared), np.float32)


def _windows(centres: NDArray[Any]) -> Floats:
    offsets = np.arange(-_MARGIN, _SIDE + _MARGIN) + 0.5 - centres[:, None]
    return np.asarray(np.exp(-0.5 * (offsets / _POOLING) ** 2), np.float32)


_ANGLES = np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS
_FILTERS = np.array([_filter(length, angle) for length in _WAVELENGTHS for angle in _ANGLES])
_DOWN, _ACROSS = _windows(_ROWS), _windows(_COLUMNS)
