"""Measures how far the camera has turned, by the optical flow of the background."""

from collections.abc import Iterable

import cv2
import numpy as np

from personid_ros.face.camera_model import CameraModel
from personid_ros.values import Box, Floats, Pixels

_SIZE = (160, 120)
_GRID = np.mgrid[0.08:0.92:9j, 0.1:0.9:5j].reshape(2, -1).T.astype(np.float32)
_CHANGED, _MANY_CHANGED = 8, 0.04  # grey levels, and a share of the picture
_WINDOW, _LEVELS, _TEXTURED = (13, 13), 3, 2e-4
_BODY = 2.0  # face widths to each side of a face's centre
_FEWEST, _SPREAD = 5, 0.35  # points that must agree, and the share of the width that they must span
_AGREE, _PARALLAX = 0.01, 0.15  # radians, and a share of the turn
_SMALLEST = 0.01  # radians; a smaller turn waits until it has grown, so that noise does not add up


class PanEstimator:
    """`pan` is in radians to the right. Against a plain background, it stays as it is."""

    def __init__(self, camera: CameraModel) -> None:
        """Start at zero."""
        self.pan = 0.0
        self._camera = camera
        self._keyframe: Pixels | None = None
        self._points: Floats = _GRID

    def restart(self) -> None:
        """Do not compare the next frame with the last."""
        self._keyframe = None

    def see(self, pixels: Pixels, faces: Iterable[Box]) -> None:
        """Follow the background from the keyframe to this frame."""
        half = cv2.cvtColor(cv2.resize(pixels, (2 * _SIZE[0], 2 * _SIZE[1])), cv2.COLOR_BGR2GRAY)
        grey = np.asarray(cv2.pyrDown(half), np.uint8)
        if self._keyframe is not None:
            changed = np.count_nonzero(cv2.absdiff(grey, self._keyframe) > _CHANGED)
            if changed < _MANY_CHANGED * grey.size:
                return
            turn = self._turn(self._keyframe, grey)
            if turn is not None and abs(turn) < _SMALLEST:
                return
            self.pan += turn or 0.0
        self._keyframe, self._points = grey, _GRID
        for box in faces:
            x, y = self._points.T
            beside = np.abs(x - box.x - box.width / 2) > _BODY * box.width
            self._points = self._points[beside | (y < box.y - box.height / 2)]

    def _turn(self, before: Pixels, now: Pixels) -> float | None:
        """The turn that most of the background agrees on, if it does."""
        if len(self._points) < _FEWEST:
            return None
        start = self._points * np.array(_SIZE, np.float32)
        end, status, _ = cv2.calcOpticalFlowPyrLK(
            before,
            now,
            start,
            start.copy(),
            None,
            None,
            _WINDOW,
            _LEVELS,
            minEigThreshold=_TEXTURED,
        )
        found = status.ravel() > 0
        if found.sum() < _FEWEST:
            return None
        x, _, z = self._camera.rays(np.vstack([start[found], end[found]]) / _SIZE).T
        turns = np.subtract(*np.arctan2(x, z).reshape(2, -1))
        median = np.median(turns)
        agree = np.abs(turns - median) < _AGREE + _PARALLAX * abs(median)
        if agree.sum() < max(_FEWEST, len(turns) / 2):
            return None
        # Someone who walks past a plain wall is narrower than this.
        wide = np.ptp(self._points[found][agree, 0]) > _SPREAD
        return float(np.median(turns[agree])) if wide else None
