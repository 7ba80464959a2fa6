"""Random changes that leave a face or a voice the same person's, for a whitening to ignore."""

import cv2
import numpy as np

from personid_ros.evaluation.simulation.audio import Acoustics, Ambience, read_ambience, recording
from personid_ros.face.geometry import CROP_SIZE
from personid_ros.values import SAMPLE_RATE, Floats, Pixels

_SIZE, _CENTRE = (CROP_SIZE, CROP_SIZE), np.array([56.0, 66.0])
_RUMBLE = read_ambience().noise


def varied_face(crop: Pixels, rng: np.random.Generator) -> Pixels:
    """An aligned crop that is a little off, unevenly lit, and perhaps cut, masked or blurred."""
    if rng.random() < 0.2:  # as from a photo that ends inside the head
        top, bottom, left, right = rng.integers((10, 0, 8, 8), (38, 10, 24, 24))
        inside = crop[top : CROP_SIZE - bottom, left : CROP_SIZE - right]
        crop = np.pad(inside, ((top, bottom), (left, right), (0, 0)), mode="edge")
    if rng.random() < 0.05:
        crop = crop.copy()
        cv2.ellipse(crop, (56, 88), (35, 25), 0, 0, 360, rng.uniform(40, 230, 3).tolist(), -1)
    warp = np.eye(2) * rng.normal(1, 0.04) + rng.normal(0, 0.035, (2, 2))
    move = np.column_stack([warp, _CENTRE - warp @ _CENTRE + rng.normal(0, 1.5, 2)])
    moved = cv2.warpAffine(crop, move, _SIZE, borderMode=cv2.BORDER_REPLICATE)
    return badly_filmed(np.asarray(moved, np.uint8), rng)


def badly_filmed(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """A square picture that is unevenly lit, grainy, and perhaps blurred."""
    size, pixels = picture.shape[:2], picture.astype(np.float32)
    light = cv2.resize(rng.normal(0, 0.4, (3, 3)), size, interpolation=cv2.INTER_CUBIC)
    pixels *= np.exp(light)[..., None] * rng.uniform(0.3, 1.1)
    blurred = cv2.GaussianBlur(pixels, (0, 0), max(rng.uniform(-1.5, 2.5), 0.1))
    grain = cv2.GaussianBlur(rng.normal(0, rng.uniform(1, 8), size), (0, 0), 1)
    return np.asarray((blurred + grain[..., None]).clip(0, 255), np.uint8)


def varied_speech(speech: Floats, speed: float, rng: np.random.Generator) -> Floats:
    """Speech at a `speed`, through a made-up room and microphone."""
    times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    echo = rng.normal(0, rng.uniform(0.01, 0.05), len(times))
    room = echo * 10 ** (-3 * times / rng.uniform(0.2, 0.8)) + (times == 0)
    noise = _RUMBLE if rng.random() < 0.5 else np.diff(_RUMBLE)
    acoustics = Acoustics(
        snr=(10, 50),
        reverberant=rng.random() < 0.3,
        narrow=rng.random() < 0.1,
        tilt=rng.uniform(-0.9, 0.9) * (rng.random() < 0.5),
        pitch=speed,
    )
    seconds, ambience = len(speech) / SAMPLE_RATE / speed, Ambience(noise, room.astype(np.float32))
    return recording([(0.0, speech)], seconds, acoustics, ambience, rng)
