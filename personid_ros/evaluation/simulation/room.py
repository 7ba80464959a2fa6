"""A room with posters and people in it, filmed by a camera that can pan."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import cv2
import numpy as np

from personid_ros.evaluation.simulation.corpus import Portrait
from personid_ros.values import Floats, Frame, Pixels

HEIGHT, WIDTH, _WALL_WIDTH = 480, 640, 1600
_FOCAL_LENGTH = 550.0  # pixels, for a field of view of 60 degrees
_EXPOSURE = 1 / 50  # seconds
_TILE = 160

Painter = Callable[[Pixels, float], None]  # draws on the wall as it is at a time


@dataclass(frozen=True)
class Sensor:
    """`noise` is in grey levels, `flicker` a share of the light, and `pan` radians by time."""

    noise: float = 2.0
    light: float = 1.0
    jpeg: int = 0  # the quality; 0 for raw frames
    flicker: float = 0.0
    pan: Callable[[float], float] = lambda _: 0.0


def plain_wall(rng: np.random.Generator) -> Pixels:
    """A wall with nothing on it."""
    return np.full((HEIGHT, _WALL_WIDTH, 3), rng.uniform(110, 190) + rng.uniform(-15, 15, 3), "u1")


def cluttered_wall(photos: Sequence[Pixels], rng: np.random.Generator) -> Pixels:
    """A patchwork of the upper corners of portraits, which show their backgrounds."""

    def tile() -> Pixels:
        photo = photos[int(rng.integers(len(photos)))][:, :: rng.choice([-1, 1])]
        side = photo.shape[1] // 5
        return np.asarray(cv2.resize(photo[:side, :side], (_TILE, _TILE)), np.uint8)

    rows = [[tile() for _ in range(_WALL_WIDTH // _TILE)] for _ in range(HEIGHT // _TILE)]
    return np.vstack([np.hstack(row) for row in rows])


def flat(portrait: Callable[[float], Portrait], size: float, x: float = 0.0) -> Painter:
    """A whole photo, or a video's frames, with the face `x` pixels right of the middle."""

    @cache
    def scaled(one: Portrait) -> Pixels:
        scale = size / one.size
        return np.asarray(
            cv2.resize(one.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        )

    def paint(wall: Pixels, time: float) -> None:
        one = portrait(time)
        left, top = _WALL_WIDTH / 2 + x - one.x * size / one.size, 200 - one.y * size / one.size
        shift = np.array([[1, 0, round(left)], [0, 1, round(top)]], np.float32)
        size_ = wall.shape[1], wall.shape[0]
        cv2.warpAffine(scaled(one), shift, size_, wall, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT)

    return paint


@dataclass(frozen=True)
class Person:
    """A real head on drawn shoulders, which sway. `x` is NaN while they are not there."""

    portrait: Portrait
    clothes: tuple[float, ...]
    x: Callable[[float], float] = lambda _: 0.0
    turned: Callable[[float], bool] = lambda _: False
    size: float = 110.0

    def __call__(self, wall: Pixels, time: float) -> None:
        """Draw them."""
        if np.isnan(x := self.x(time)):
            return
        size, head = self.size, self.portrait
        x, y = _WALL_WIDTH / 2 + x + 0.06 * size * np.sin(1.3 * time), 200 + 3 * np.sin(2 * time)
        chest, across = (round(x), round(y + 1.9 * size)), (round(1.2 * size), round(1.3 * size))
        cv2.ellipse(wall, chest, across, 0, 0, 360, self.clothes, -1, cv2.LINE_AA)
        pixels = back_of_head(head) if self.turned(time) else head.pixels
        scale, reach = size / head.size, round(size)
        left, top = round(x) - reach, round(y) - reach
        move = np.array(
            [[scale, 0, x - left - head.x * scale], [0, scale, y - top - head.y * scale]]
        )
        smooth = cv2.GaussianBlur(pixels, (0, 0), 0.4 / scale)
        drawn = cv2.warpAffine(smooth, move, (2 * reach,) * 2, borderMode=cv2.BORDER_REPLICATE)
        cover = cv2.warpAffine(_oval(head, 0.56, 0.76), move, (2 * reach,) * 2)
        region = wall[top : top + 2 * reach, left : left + 2 * reach]
        region[:] = cv2.blendLinear(drawn, region, cover, 1 - cover)


@cache
def back_of_head(portrait: Portrait) -> Pixels:
    """The portrait with the colour of its hair painted over the face."""
    x, y, size = round(portrait.x), portrait.y, portrait.size
    top, half = max(round(y - 0.72 * size), 0), round(0.2 * size)
    crown = portrait.pixels[top : top + round(0.12 * size), x - half : x + half]
    strands = np.random.default_rng(0).normal(0, 8, (1, portrait.pixels.shape[1], 1))
    hair = np.broadcast_to(np.median(crown, axis=(0, 1)) + strands, portrait.pixels.shape)
    cover = _oval(portrait, 0.5, 0.68)
    return np.asarray(
        cv2.blendLinear(hair.clip(0, 255).astype("u1"), portrait.pixels, cover, 1 - cover)
    )


@cache
def _oval(portrait: Portrait, across: float, down: float) -> Floats:
    rows, columns = np.indices(portrait.pixels.shape[:2])
    radius = np.hypot((columns - portrait.x) / across, (rows - portrait.y) / down) / portrait.size
    return np.asarray(((1 - radius) * 30).clip(0, 1), np.float32)


class Room:
    """Later painters stand in front."""

    def __init__(self, wall: Pixels, painters: Sequence[Painter], sensor: Sensor) -> None:
        """Nothing is drawn until a frame is decoded."""
        self._wall, self._painters, self._sensor = wall, painters, sensor

    def frames(self, seconds: float, rate: float = 10.0) -> Iterator[Frame]:
        """The video, stamped from 0."""
        for time in (np.arange(round(seconds * rate)) / rate).tolist():
            yield Frame(time, partial(self.frame, time))

    def frame(self, time: float) -> Pixels:
        """What the camera sees at `time`."""
        wall, sensor, rng = self._wall.copy(), self._sensor, np.random.default_rng(int(time * 1e3))
        for paint in self._painters:
            paint(wall, time)
        pixels = _seen_from(wall, sensor.pan(time))
        smear = abs(sensor.pan(time + _EXPOSURE) - sensor.pan(time)) * _FOCAL_LENGTH
        if smear >= 2:
            pixels = np.asarray(cv2.blur(pixels, (int(smear) | 1, 1)))
        # Mains light under a rolling shutter makes bands, and the exposure control hunts.
        bands = np.sin(np.arange(HEIGHT) / 25 + rng.uniform(0, 2 * np.pi)) + rng.uniform(-1, 1)
        gain = (sensor.light * (1 + sensor.flicker * bands / 2)).astype(np.float32)
        top, left = rng.integers(0, _TILE, 2)
        lit = pixels.reshape(HEIGHT, -1) * gain[:, None]
        noise = _noise()[top : top + HEIGHT, left : left + 3 * WIDTH]
        pixels = np.asarray(cv2.addWeighted(lit, 1, noise, sensor.noise, 0, dtype=cv2.CV_8U))
        pixels = pixels.reshape(HEIGHT, WIDTH, 3)
        if sensor.jpeg:
            _, data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, sensor.jpeg])
            pixels = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
        return pixels


def _seen_from(wall: Pixels, pan: float) -> Pixels:
    if not pan:
        return wall[:, (_WALL_WIDTH - WIDTH) // 2 :][:, :WIDTH]

    def lens(width: int) -> Floats:
        return np.array([[_FOCAL_LENGTH, 0, width / 2], [0, _FOCAL_LENGTH, HEIGHT / 2], [0, 0, 1]])

    turn = cv2.Rodrigues(np.array([0.0, pan, 0.0]))[0]
    to_wall = lens(_WALL_WIDTH) @ turn @ np.linalg.inv(lens(WIDTH))
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    return np.asarray(cv2.warpPerspective(wall, to_wall, (WIDTH, HEIGHT), None, flags, border))


@cache
def _noise() -> Floats:
    shape = HEIGHT + _TILE, 3 * WIDTH + _TILE
    return np.random.default_rng(0).standard_normal(shape, np.float32)
