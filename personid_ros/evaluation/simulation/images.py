"""Paints portraits into camera frames, and degrades them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from personid_ros.evaluation.simulation.corpus import Portrait
from personid_ros.evaluation.simulation.faults import Fault
from personid_ros.values import Box, Floats, Pixels

_Dressed = tuple[Pixels, Floats, tuple[float, float]]


@dataclass(frozen=True)
class Look:
    """How a face appears. `sizes` is the range of its size in pixels, and `blur` is a sigma."""

    sizes: tuple[float, float] = (110, 190)
    light: float = 1.0
    blur: float = 0.0
    grain: float = 2.0
    side_light: bool = False
    covered: bool = False
    grey: bool = False
    sway: float = field(default=1.0, repr=False)  # how fast heads move
    fault: Fault | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Figure:
    """A portrait that sways on its way between two places, given as fractions of the width.

    `acting` gives the portrait at any time, for a face that moves.
    """

    portrait: Portrait
    size: float
    start: float
    end: float
    places: tuple[float, float] = (0.5, 0.5)
    shade: bool = False
    acting: Callable[[float], Portrait] | None = None

    def place(self, time: float) -> float:
        """Where it is, sway aside."""
        progress = (time - self.start) / (self.end - self.start)
        return float(np.interp(progress, (0.25, 0.75), self.places))


class Camera:
    """Films figures against a plain wall. Later figures stand in front."""

    def __init__(
        self,
        figures: Sequence[Figure],
        look: Look,
        rng: np.random.Generator,
        *,
        shape: tuple[int, int] = (480, 640),
    ) -> None:
        """Prepare every figure once, so that a frame is cheap and the same each time."""
        self._look = look
        self._figures = [(figure, _dresser(figure, look, rng)) for figure in figures]
        self._phase = rng.uniform(0, 2 * np.pi)
        shades = rng.uniform(70, 170) + rng.uniform(-25, 25, (3, 4, 1 if look.grey else 3))
        wall = cv2.resize(np.broadcast_to(shades, (3, 4, 3)).astype(np.uint8), shape[::-1])
        self._wall = np.asarray(wall, np.uint8)

    def frame(self, time: float) -> Pixels:
        """What the camera sees `time` seconds into the visit."""
        pixels, look = self._wall.copy(), self._look
        for figure, dressed in self._figures:
            if figure.start <= time < figure.end:
                portrait = figure.acting(time) if figure.acting else figure.portrait
                self._paint(pixels, figure, dressed(portrait), time)
        if look.blur:
            cv2.GaussianBlur(pixels, (0, 0), look.blur, dst=pixels)
        height, width = pixels.shape[:2]
        top, left = np.random.default_rng(round(time * 1000)).integers(0, 64, 2)
        grain = _grain(height, width, grey=look.grey)[top : top + height, left : left + width]
        weight = look.grain / _GRAIN_SIGMA
        pixels = np.asarray(cv2.addWeighted(pixels, look.light, grain, weight, -128 * weight))
        return look.fault.on_image(pixels) if look.fault else pixels

    def showing(self, time: float, box: Box) -> list[Portrait]:
        """Whose face is in `box`: two people's, where they overlap."""
        x, width = box.x + box.width / 2, self._wall.shape[1]
        return [
            figure.portrait
            for figure, _ in self._figures
            if figure.start <= time <= figure.end
            and abs(figure.place(time) - x) * width < figure.size
        ]

    def _paint(self, pixels: Pixels, figure: Figure, dressed: _Dressed, t: float) -> None:
        head, alpha, centre = dressed
        height, width = pixels.shape[:2]
        sway = np.sin(
            np.array([1.3, 0.9, 1.7, 0.7]) * self._look.sway * t + self._phase * np.arange(1, 5)
        )
        x = figure.place(t) * width + 0.12 * figure.size * sway[0]
        y = height / 2 + 0.06 * figure.size * sway[1]
        reach = round(figure.size)
        left, top = max(round(x) - reach, 0), max(round(y) - reach, 0)
        region = pixels[top : round(y) + reach, left : round(x) + reach]
        move = cv2.getRotationMatrix2D(centre, 5 * sway[2], 1 + 0.04 * sway[3])
        move[:, 2] += x - left - centre[0], y - top - centre[1]
        size = region.shape[1], region.shape[0]
        cover = cv2.warpAffine(alpha, move, size)
        moved = cv2.warpAffine(head, move, size, borderMode=cv2.BORDER_REPLICATE)
        region[:] = cv2.blendLinear(moved, region, cover, 1 - cover)


_GRAIN_SIGMA = 32


@cache
def _grain(height: int, width: int, *, grey: bool) -> Pixels:
    shape = (height + 64, width + 64, 1 if grey else 3)
    noise = np.random.default_rng(0).normal(128, _GRAIN_SIGMA, shape).clip(0, 255)
    return np.repeat(noise.astype(np.uint8), 3 if grey else 1, axis=2)


def _dresser(
    figure: Figure, look: Look, rng: np.random.Generator
) -> Callable[[Portrait], _Dressed]:
    mask = rng.uniform(40, 230, 3).tolist() if look.covered else []
    shade = int(rng.choice([-1, 1])) if figure.shade else 0
    return cache(lambda portrait: _dressed(portrait, figure.size, look, mask, shade))


def _dressed(
    portrait: Portrait, size: float, look: Look, mask: list[float], shade: int
) -> _Dressed:
    """The head at its size, masked and shaded, with its soft outline and its centre."""
    head: NDArray[Any] = portrait.pixels.copy()
    if mask:
        centre = round(portrait.x), round(portrait.y + 0.3 * portrait.size)
        axes = round(0.4 * portrait.size), round(0.29 * portrait.size)
        cv2.ellipse(head, centre, axes, 0, 0, 360, mask, -1)
    if shade:
        across = (np.arange(head.shape[1]) - portrait.x) / portrait.size * shade
        head = (head * np.interp(across, (-0.2, 0.25), (1.1, 0.2))[:, None]).clip(0, 255)
    head = head.astype(np.uint8)
    if look.grey:
        head = cv2.cvtColor(cv2.cvtColor(head, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    scale = size / portrait.size
    head = cv2.resize(head, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows, columns = (np.minimum(np.arange(n), np.arange(n)[::-1]) for n in head.shape[:2])
    alpha = np.minimum.outer(rows, columns) / (0.04 * size)
    outline = alpha.clip(0, 1).astype(np.float32)
    return np.asarray(head, np.uint8), outline, (portrait.x * scale, portrait.y * scale)
