"""Tells a face that has moved from a camera that has, by the optical flow of the background."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import cv2
import numpy as np

from personid_ros.face.geometry import Detection, quarter_turn
from personid_ros.values import Floats, Pixels

_SIDE = 320  # pixels
_WINDOW = 11
_HEAD, _BODY = 1.05, 1.7  # face sizes from a face's centre, with room for hair and arms
_MOST_POINTS, _FEWEST_POINTS, _APART = 60, 4, 8
_ABOVE_NOISE = 6.0  # times the corner strength of the plainest quarter of the image
_FAINTEST = 5e-5  # the corner strength of a step of about five grey levels
_ROUND_TRIP = 0.5  # pixels by which a point may miss its start when it is followed back
_AT_REST = 0.3  # of the face's motion
_PARALLAX = 0.4  # of the background's motion: depth and the lens make it differ across the image
_FEW_ALONG = 0.2


class Motion(Enum):
    """Why a face is in another place in the image."""

    OWN = auto()
    CAMERA = auto()
    UNKNOWN = auto()  # the background is plain, or out of sight


@dataclass(frozen=True, eq=False)
class Background:
    """A frame and all the `people` in it. They share what is computed from it."""

    pixels: Pixels
    people: Sequence[Detection]

    @property
    def scale(self) -> float:
        """The scale at which it is followed."""
        return min(_SIDE / max(self.pixels.shape), 1.0)

    @cached_property
    def corners(self) -> Floats:
        """The points to follow."""
        return _corners(self._grey, [one.moved(self.scale, 0, 0) for one in self.people])

    @cached_property
    def evenly_lit(self) -> Pixels:
        """The image to follow them in. Flicker would otherwise look like flow."""
        light = cv2.blur(self._grey, (_WINDOW, _WINDOW))
        return np.asarray(cv2.divide(self._grey, light, scale=128), np.uint8)

    @cached_property
    def _grey(self) -> Pixels:
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_BGR2GRAY)
        small = cv2.resize(grey, None, fx=self.scale, fy=self.scale, interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.GaussianBlur(small, (0, 0), 1.0), np.uint8)


def cause_of(start: Floats, end: Floats, before: Background, now: Background) -> Motion:
    """Why a face went from `start` to `end`."""
    scale, points = before.scale, before.corners
    if len(points) < _FEWEST_POINTS:
        return Motion.UNKNOWN
    first, second = before.evenly_lit, now.evenly_lit
    there = _followed(first, second, points)
    kept = np.linalg.norm(_followed(second, first, there) - points, axis=1) < _ROUND_TRIP
    if kept.sum() < max(len(points) / 2, _FEWEST_POINTS):
        return Motion.CAMERA  # only a fast turn loses the whole background
    points, there, own = points[kept], there[kept], (end - start) * scale
    flow, length = there - points, np.linalg.norm(own)
    speed = np.median(np.linalg.norm(flow, axis=1))
    drift = np.linalg.norm(np.median(flow, axis=0))  # in which the points' noise cancels
    if drift < _AT_REST * length and speed < max(_AT_REST * length, _ROUND_TRIP):
        return Motion.OWN
    # A passer-by can outvote the wall, but some of the wall still goes along with a poster.
    along = np.linalg.norm(flow - own, axis=1) < _PARALLAX * length
    model, _ = cv2.estimateAffinePartial2D(points, there, method=cv2.LMEDS)
    if model is None or along.mean() > _FEW_ALONG:
        return Motion.CAMERA
    slip = np.linalg.norm(model @ np.append(start * scale, 1) - end * scale)
    return Motion.OWN if slip > _PARALLAX * speed + _ROUND_TRIP else Motion.CAMERA


def _corners(grey: Pixels, people: Sequence[Detection]) -> Floats:
    """Points that can be followed, away from every head and body."""
    strength = cv2.cornerMinEigenVal(grey, 5)
    least = max(_ABOVE_NOISE * float(np.quantile(strength[::4, ::4], 0.25)), _FAINTEST)
    usable = (strength > least).astype(np.uint8)
    for face in people:
        head, body = (face.size * reach + _WINDOW / 2 for reach in (_HEAD, _BODY))
        neck, feet = face.size / 2, max(grey.shape)
        half = np.array([head - 1j * head, head + 1j * neck, body + 1j * neck, body + 1j * feet])
        outline = np.append(half, -half[::-1].conj()) * 1j ** (quarter_turn(face.roll) // 90)
        corners = np.column_stack([outline.real + face.x, outline.imag + face.y])
        cv2.fillPoly(usable, [corners.round().astype(np.int32)], (0,))
    found = cv2.goodFeaturesToTrack(grey, _MOST_POINTS, 1e-4, _APART, mask=usable, blockSize=5)
    return np.reshape([] if found is None else found, (-1, 2)).astype(np.float32)


def _followed(first: Pixels, second: Pixels, points: Floats) -> Floats:
    """Where the points are in the `second` image; far outside it if they are lost."""
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        first, second, points, points.copy(), winSize=(_WINDOW, _WINDOW), maxLevel=3
    )
    return np.where(status, found, -_SIDE).astype(np.float32)
