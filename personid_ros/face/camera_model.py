"""Turns points of a picture into directions in the camera's optical frame."""

import math
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from personid_ros.values import CameraInfo

Rays: TypeAlias = NDArray[np.float64]  # a unit vector in each row

_SAME_SHAPE = 0.02  # by which two aspect ratios may differ from rounding
_PINHOLE_TERMS = 14
# The five steps that `undistortPoints` takes leave degrees of error at a wide lens's edge.
_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-3)


class CameraModel:
    """The camera's calibration if one fits its pictures, and else a plain lens."""

    def __init__(self, field_of_view: float) -> None:
        """`field_of_view` is the plain lens's, in degrees across the picture's width."""
        self._focal = 0.5 / math.tan(math.radians(field_of_view) / 2)
        self.info: CameraInfo | None = None
        self.size = (1, 1)  # the width and height of the latest picture

    @property
    def misfit(self) -> str:
        """Why the calibration is not used, if there is one and it is not."""
        info, (width, height) = self.info, self.size
        if not info or abs(info.width * height / (info.height * width) - 1) < _SAME_SHAPE:
            return ""
        return (
            f"the camera info is for {info.width}x{info.height} pictures, and these are "
            f"{width}x{height}, so positions rest on field_of_view"
        )

    def rays(self, fractions: ArrayLike) -> Rays:
        """The direction of each point, which is given in fractions of the width and height."""
        points, info = np.reshape(fractions, (-1, 2)).astype(float), self.info
        if info is None or self.misfit:
            flat = (points - 0.5) * (1, self.size[1] / self.size[0]) / self._focal
        else:
            # A calibration counts from the middle of the first pixel.
            flat = _undistorted((points * (info.width, info.height) - 0.5)[:, None], info)
        rays = np.column_stack([flat, np.ones(len(flat))])
        return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))


def _undistorted(pixels: NDArray[np.float64], info: CameraInfo) -> NDArray[np.float64]:
    matrix = np.array([[info.fx, 0, info.cx], [0, info.fy, info.cy], [0, 0, 1]], float)
    terms = np.array((*info.distortion, *[0.0] * _PINHOLE_TERMS), float)[:_PINHOLE_TERMS]
    if info.fisheye:
        flat = cv2.fisheye.undistortPoints(pixels, matrix, terms[:4])
    else:
        flat = cv2.undistortPointsIter(pixels, matrix, terms, np.eye(3), np.eye(3), _UNTIL_EXACT)
    return np.asarray(flat, float).reshape(-1, 2)
