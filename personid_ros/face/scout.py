"""Decides when the whole image is searched for new faces."""

import cv2
import numpy as np

from personid_ros.face import search
from personid_ros.face.backends import FaceBackend
from personid_ros.face.geometry import Detection
from personid_ros.values import Pixels

_THOROUGH_EVERY = 1.0
_QUICK_EVERY = 0.3  # while someone is in view; an empty room is searched whenever it changes
_CHANGE = 0.15  # of the image's own contrast
_LEAST_CHANGE = 6


class Scout:
    """Searches quickly when the image changes, and thoroughly once a second."""

    def __init__(self, backend: FaceBackend) -> None:
        """Start with both searches due."""
        self._backend = backend
        self._quick_at = self._thorough_at = float("-inf")
        self._searched: Pixels | None = None

    def new_faces(
        self, stamp: float, pixels: Pixels, seen: list[Detection], *, missing: bool
    ) -> list[Detection]:
        """Faces besides `seen`. `missing` says that one has just gone from its place."""
        fresh: list[Detection] = []
        if missing or not seen or stamp - self._quick_at >= _QUICK_EVERY:
            thumbnail = _thumbnail(pixels)
            if missing or self._changed(thumbnail):
                self._quick_at, self._searched = stamp, thumbnail
                found = search.quick(self._backend, pixels)
                fresh = search.confirmed(self._backend, pixels, found, seen)
        if not fresh and stamp - self._thorough_at >= _THOROUGH_EVERY:
            self._thorough_at = stamp
            found = search.thorough(self._backend, pixels)
            fresh = search.confirmed(self._backend, pixels, found, seen)
        return fresh

    def _changed(self, thumbnail: Pixels) -> bool:
        if self._searched is None:
            return True
        contrast = int(thumbnail.max()) - int(thumbnail.min())
        change = cv2.norm(thumbnail, self._searched, cv2.NORM_INF)
        return change > max(_CHANGE * contrast, _LEAST_CHANGE)


def _thumbnail(pixels: Pixels) -> Pixels:
    grey = cv2.cvtColor(cv2.resize(pixels, (160, 120)), cv2.COLOR_BGR2GRAY)
    return np.asarray(cv2.resize(grey, (40, 30), interpolation=cv2.INTER_AREA), np.uint8)
