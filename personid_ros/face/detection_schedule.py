"""Decides when the whole image is searched for new faces."""

import cv2
import numpy as np

from personid_ros.face import search
from personid_ros.face.geometry import Detection
from personid_ros.face.orientation import Orientation
from personid_ros.values import Pixels

_THOROUGH_EVERY = 1.0
_TURNED_EVERY = 3.0  # once a face has shown which way up the camera is
_QUICK_EVERY = 0.3  # while someone is in view; an empty room is searched whenever it changes
_CHANGE = 0.15  # of the image's own contrast
_LEAST_CHANGE = 6


class DetectionSchedule:
    """Searches quickly when the image changes, and thoroughly once a second."""

    def __init__(self, orientation: Orientation) -> None:
        """Start with both searches due."""
        self._orientation = orientation
        self._quick_at = self._thorough_at = self._turned_at = float("-inf")
        self._searched: Pixels | None = None
        self._searched_turned: Pixels | None = None

    def new_faces(
        self, stamp: float, pixels: Pixels, seen: list[Detection], *, missing: bool
    ) -> list[Detection]:
        """Faces besides `seen`. `missing` says that one has just gone from its place."""
        fresh: list[Detection] = []
        if missing or not seen or stamp - self._quick_at >= _QUICK_EVERY:
            thumbnail = _thumbnail(pixels)
            if missing or _changed(thumbnail, self._searched):
                self._quick_at, self._searched = stamp, thumbnail
                fresh = self._orientation.find(search.quick, pixels, seen)
        if not fresh and stamp - self._thorough_at >= _THOROUGH_EVERY:
            self._thorough_at = stamp
            fresh = self._orientation.find(search.thorough, pixels, seen)
            due = not self._orientation.confirmed or stamp - self._turned_at >= _TURNED_EVERY
            if not fresh and not seen and due:
                self._turned_at = stamp
                fresh = self._turned_faces(pixels)
        return fresh

    def _turned_faces(self, pixels: Pixels) -> list[Detection]:
        """The first frame may be a photo, and the only one, so it is searched thoroughly."""
        if not _changed(thumbnail := _thumbnail(pixels), self._searched_turned):
            return []
        how = search.thorough if self._searched_turned is None else search.quick
        self._searched_turned = thumbnail
        return self._orientation.find_turned(how, pixels)


def _changed(thumbnail: Pixels, before: Pixels | None) -> bool:
    if before is None:
        return True
    contrast = int(thumbnail.max()) - int(thumbnail.min())
    return cv2.norm(thumbnail, before, cv2.NORM_INF) > max(_CHANGE * contrast, _LEAST_CHANGE)


def _thumbnail(pixels: Pixels) -> Pixels:
    grey = cv2.cvtColor(cv2.resize(pixels, (160, 120)), cv2.COLOR_BGR2GRAY)
    return np.asarray(cv2.resize(grey, (40, 30), interpolation=cv2.INTER_AREA), np.uint8)
