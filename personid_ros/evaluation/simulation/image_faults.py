"""What can go wrong with a camera. Sizes suit a face of about 100 pixels.

Each fault takes the pixels, a strength from 0 to 1, and the faulty device's own source of chance.
"""

import zlib
from collections.abc import Callable
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
FaultFunction: TypeAlias = Callable[[Array, float, Generator], Array]


def between(strength: float, mild: float, severe: float) -> float:
    """Interpolate on a logarithmic scale."""
    return float(mild * (severe / mild) ** strength)


def noise_for(data: Array) -> Generator:
    """Chance that differs from one sample to the next, and repeats for the same sample."""
    return np.random.default_rng(zlib.crc32(data.tobytes()))


def _motion_blur(pixels: Array, strength: float, device: Generator) -> Array:
    length = int(between(strength, 9, 35)) | 1
    kernel = np.zeros((length, length), np.float32)
    kernel[length // 2] = 1
    line = _turned(kernel, device.uniform(0, 180), cv2.BORDER_CONSTANT)
    return cv2.filter2D(pixels, -1, line / line.sum())


def _turned(pixels: Array, degrees: float, border: int = cv2.BORDER_REPLICATE) -> Array:
    height, width = pixels.shape[:2]
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, 1)
    return cv2.warpAffine(pixels, turn, (width, height), borderMode=border)


def _coarse(pixels: Array, step: float, enlarge: int, jpeg_quality: int = 0) -> Array:
    small = cv2.resize(pixels, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    if jpeg_quality:
        options = [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality]
        packed = cv2.imencode(".jpg", small.astype(np.uint8), options)[1]
        small = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return cv2.resize(small, (pixels.shape[1], pixels.shape[0]), interpolation=enlarge)


def _blocked(pixels: Array, rows: tuple[float, float], right: float, device: Generator) -> Array:
    height, width = pixels.shape[:2]
    blocked, colour = pixels.copy(), device.uniform(0, 255, 3) * device.random()
    blocked[int(rows[0] * height) : int(rows[1] * height), : int(right * width)] = colour
    return blocked


def _dirt(pixels: Array, strength: float, device: Generator) -> Array:
    specks = cv2.GaussianBlur(device.normal(size=pixels.shape[:2]), (0, 0), device.uniform(1.5, 5))
    return np.asarray(pixels + between(strength, 15, 50) * (specks / specks.std())[..., None])


def _interference(pixels: Array, strength: float, device: Generator) -> Array:
    phases = np.arange(len(pixels)) * device.uniform(0.3, 2) + noise_for(pixels).uniform(0, 6)
    return np.asarray(pixels + between(strength, 20, 70) * np.sin(phases)[:, None, None])


def _squashed(pixels: Array, strength: float, _: Generator) -> Array:
    (height, width), scale = pixels.shape[:2], between(strength, 0.75, 0.45)
    squash = np.array([[scale, 0, width / 2 * (1 - scale)], [0, 1, 0]])
    return cv2.warpAffine(pixels, squash, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _dead_pixels(pixels: Array, strength: float, _: Generator) -> Array:
    chance, share = noise_for(pixels).random((*pixels.shape[:2], 1)), between(strength, 0.03, 0.25)
    return np.where(chance < share, 255 * (chance < share / 2), pixels)


def _grain(pixels: Array, sigma: float) -> Array:
    return np.asarray(pixels + sigma * noise_for(pixels).standard_normal(pixels.shape, np.float32))


def _posterised(pixels: Array, strength: float, _: Generator) -> Array:
    step = between(strength, 48, 128)
    return (pixels // step + 0.5) * step


IMAGE_FAULTS: dict[str, FaultFunction] = {
    "blur": lambda x, s, _: cv2.GaussianBlur(x, (0, 0), between(s, 2, 6.5)),
    "motion-blur": _motion_blur,
    "low-resolution": lambda x, s, _: _coarse(x, between(s, 4, 11), cv2.INTER_LINEAR),
    "pixelation": lambda x, s, _: _coarse(x, between(s, 3, 9), cv2.INTER_NEAREST),
    "compression": lambda x, s, _: _coarse(x, 1.25 + s, cv2.INTER_LINEAR, int(between(s, 14, 4))),
    "grain": lambda x, s, _: _grain(x, between(s, 15, 60)),
    "underexposure": lambda x, s, _: _grain(x * between(s, 0.15, 0.04), 2),
    "overexposure": lambda x, s, _: x * between(s, 2, 6),
    "haze": lambda x, s, _: 200 + (x - 200) * between(s, 0.25, 0.06),
    "posterisation": _posterised,
    "tint": lambda x, s, device: x * device.permutation([1, between(s, 0.6, 0.05), 0.5]),
    "negative": lambda x, s, _: 255 - x * between(s, 1, 1.5),
    "upside-down": lambda x, s, _: _turned(x, 180 + 40 * (s - 0.5)),
    "tilt": lambda x, s, device: _turned(x, device.choice([-1, 1]) * between(s, 25, 90)),
    "interference": _interference,
    "dirt": _dirt,
    "blocked-below": lambda x, s, device: _blocked(x, (0.67 - 0.16 * s, 1), 1, device),
    "blocked-above": lambda x, s, device: _blocked(x, (0.4 - 0.4 * s, 0.55), 1, device),
    "blocked-aside": lambda x, s, device: _blocked(x, (0, 1), 0.3 + 0.3 * s, device),
    "aspect-ratio": _squashed,
    "oversharpening": lambda x, s, _: x + between(s, 3, 15) * (x - cv2.GaussianBlur(x, (0, 0), 2)),
    "ghosting": lambda x, s, _: (x + np.roll(x, int(between(s, 6, 20)), axis=1)) / 2,
    "dead-pixels": _dead_pixels,
}
