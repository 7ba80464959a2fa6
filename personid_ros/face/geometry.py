"""Detections, and the aligned crops that are cut from them."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from personid_ros.values import Box, Floats, Pixels

CROP_SIZE, FACE_IN_CROP = 112, 87  # the side of an aligned crop, and the `size` of its face
# Eyes, nose tip and mouth corners in an aligned crop: the layout that SFace was trained on.
LANDMARKS = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655],
     [70.7299, 92.2041]],
    np.float32,
)  # fmt: skip
_TARGET = LANDMARKS[:, 0] + 1j * LANDMARKS[:, 1]
_IN_BOX = (_TARGET - (56 + 61j)) / FACE_IN_CROP  # where they lie from a box's centre, in face sizes
_LOW_SCORE, _SMALL = (0.92, 0.87), (90.0, 65.0)  # ranges of the detector's score, and of pixels
_STRAY_TILT = 0.1  # radians


@dataclass(frozen=True)
class Detection:
    """A face in pixel coordinates: its box's centre and size, and five landmarks.

    `own_box` says that the box was found in its own right, not drawn around the landmarks.
    `roll` is the clockwise angle in degrees at which it was looked for; the box lies at that angle.
    `tested` is the score that this face had when other angles were last tried.
    """

    x: float
    y: float
    width: float
    height: float
    landmarks: Floats
    score: float
    own_box: bool = False
    roll: float = 0.0
    tested: float = 1.0

    @property
    def size(self) -> float:
        """The side of a square as large as the box."""
        return float((self.width * self.height) ** 0.5)

    def distance(self, other: "Detection") -> float:
        """How far apart the centres are, in face sizes."""
        apart = ((self.x - other.x) ** 2 + (self.y - other.y) ** 2) ** 0.5
        return float(apart / max(self.size, other.size))

    @property
    def vague(self) -> float:
        """From 0 to 1, as the face is both small and hard for the detector to make out."""
        return self.own_box * _ramp(self.score, *_LOW_SCORE) * _ramp(self.size, *_SMALL)

    @property
    def slant(self) -> float:
        """The degrees by which the landmarks lie clockwise of `roll`."""
        transform = alignment(self.landmarks)
        return angle_between(self.roll, -math.degrees(math.atan2(transform[1, 0], transform[0, 0])))

    def aligning(self) -> Floats:
        """The transform to a crop. A vague face's landmarks stray more than its box does."""
        return self._aligning

    @cached_property
    def _aligning(self) -> Floats:
        transform = alignment(self.landmarks)
        if not (vague := self.vague):
            return transform
        slant = math.radians(self.slant)
        tilt = math.radians(self.roll) + slant - np.clip(slant, -_STRAY_TILT, _STRAY_TILT)
        turned = _IN_BOX * np.exp(1j * tilt)
        boxed = np.column_stack([turned.real, turned.imag]) * self.size + (self.x, self.y)
        return alignment(vague * boxed + (1 - vague) * self.landmarks)

    def moved(self, scale: float, left: float, top: float) -> "Detection":
        """The same face after scaling, then shifting, the coordinates."""
        landmarks = self.landmarks * np.float32(scale) + np.array([left, top], np.float32)
        x, y = self.x * scale + left, self.y * scale + top
        width, height = self.width * scale, self.height * scale
        return replace(self, x=x, y=y, width=width, height=height, landmarks=landmarks)

    def turned(self, degrees: float, x: float, y: float) -> "Detection":
        """The same face after turning the coordinates clockwise about a point."""
        if not degrees:
            return self
        turn, pivot = cmath.rect(1, math.radians(degrees)), complex(x, y)
        centre = (complex(self.x, self.y) - pivot) * turn + pivot
        points = (self.landmarks[:, 0] + 1j * self.landmarks[:, 1] - pivot) * turn + pivot
        landmarks = np.column_stack([points.real, points.imag]).astype(np.float32)
        roll = angle_between(0, self.roll + degrees)
        return replace(self, x=centre.real, y=centre.imag, landmarks=landmarks, roll=roll)

    def box(self, pixels: Pixels) -> Box:
        """The box in fractions of the image."""
        height, width = pixels.shape[:2]
        across, down = (self.width, self.height)[:: -1 if quarter_turn(self.roll) % 180 else 1]
        left, top = self.x - across / 2, self.y - down / 2
        return Box(left / width, top / height, across / width, down / height)


def angle_between(start: float, end: float) -> float:
    """The shortest turn from one angle to another, in degrees."""
    return (end - start + 180) % 360 - 180


def quarter_turn(degrees: float) -> int:
    """The nearest of 0, 90, 180 and 270."""
    return round(degrees / 90) % 4 * 90


def alignment(landmarks: Floats) -> Floats:
    """The least-squares similarity transform that takes `landmarks` to `LANDMARKS`."""
    source = landmarks[:, 0] + 1j * landmarks[:, 1]
    centre = source.sum() / len(source)
    source = source - centre
    turn = np.vdot(source, _TARGET) / max(np.vdot(source, source).real, 1e-6)
    shift = _TARGET.sum() / len(source) - turn * centre
    rows = [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]]
    return np.array(rows, np.float32)


def _ramp(value: float, none: float, full: float) -> float:
    return min(max((value - none) / (full - none), 0.0), 1.0)


def aligned_crop(pixels: Pixels, transform: Floats) -> Pixels:
    """Cut out the face that `transform` aligns."""
    crop = cv2.warpAffine(pixels, transform, (CROP_SIZE,) * 2, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(crop, np.uint8)
