"""Decides when the whole image is searched for new faces."""

import math
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from personid_ros.face import search
from personid_ros.face.geometry import Detection
from personid_ros.face.orientation import Orientation
from personid_ros.values import Pixels

_THOROUGH_EVERY = 1.0
_EVERYWHERE_EVERY = 5.0  # while someone is in view; in between, only what has changed is searched
_TURNED_EVERY = 3.0  # once a face has shown which way up the camera is
_QUICK_EVERY = 0.3  # while someone is in view; an empty room is searched whenever it changes
_CHANGE = 0.15  # of the image's own contrast
_LEAST_CHANGE = 6
_CELLS = (40, 30)
_HEAD = 1.0  # face sizes from the centre of a face
_MARGIN = np.ones((5, 5), np.uint8)  # cells, for the rest of a far face of which a part changed


class DetectionSchedule:
    """Searches quickly when the image changes, and thoroughly once a second."""

    def __init__(self, orientation: Orientation) -> None:
        """Start with both searches due."""
        self._orientation = orientation
        self._quick_at = self._thorough_at = self._everywhere_at = self._turned_at = float("-inf")
        self._searched: Pixels | None = None
        self._searched_thoroughly: Pixels | None = None
        self._searched_turned: Pixels | None = None
        self._postponed: Callable[[], list[Detection]] | None = None
        self._sighted: list[Detection] = []  # by a postponed search, in the frame before

    def new_faces(
        self, stamp: float, pixels: Pixels, seen: list[Detection], *, missing: bool
    ) -> list[Detection]:
        """Faces besides `seen`. `missing` says that one has just gone from its place."""
        again = (self._orientation.follow(pixels, face) for face in self._sighted)
        fresh, self._sighted = [face for face in again if face and search.is_apart(face, seen)], []
        if missing or not seen or stamp - self._quick_at >= _QUICK_EVERY:
            thumbnail = _thumbnail(pixels)
            self._quick_at = stamp
            if missing or _changed(thumbnail, self._searched, _beside(seen, pixels)):
                self._searched = thumbnail
                fresh += self._orientation.find(search.quick, pixels, [*seen, *fresh])
        if not fresh and stamp - self._thorough_at >= _THOROUGH_EVERY:
            self._thorough_at = stamp
            if region := self._region(stamp, pixels, everywhere=missing or not seen):
                how = partial(search.thorough, within=region)
                find = partial(self._orientation.find, how, pixels, seen)
                if seen and not missing:  # those in view need not wait for someone far away
                    self._postponed = find
                else:
                    fresh = find()
            due = not self._orientation.confirmed or stamp - self._turned_at >= _TURNED_EVERY
            if not fresh and not seen and due:
                self._turned_at = stamp
                fresh = self._turned_faces(pixels)
        return fresh

    def catch_up(self) -> None:
        """Run the search that `new_faces` has postponed, if any."""
        if find := self._postponed:
            self._postponed, self._sighted = None, find()

    def _region(self, stamp: float, pixels: Pixels, *, everywhere: bool) -> search.Region | None:
        """The rectangle around all that has changed since the last thorough search, if anything."""
        before, now = self._searched_thoroughly, _thumbnail(pixels)
        self._searched_thoroughly = now
        if everywhere or before is None or stamp - self._everywhere_at >= _EVERYWHERE_EVERY:
            self._everywhere_at = stamp
            return search.EVERYWHERE
        changed = (cv2.absdiff(now, before) > _LEAST_CHANGE).astype(np.uint8)
        x, y, width, height = cv2.boundingRect(cv2.dilate(changed, _MARGIN))
        down, across = np.divide(pixels.shape[:2], now.shape).tolist()
        rows = slice(int(y * down), math.ceil((y + height) * down))
        return (rows, slice(int(x * across), math.ceil((x + width) * across))) if width else None

    def _turned_faces(self, pixels: Pixels) -> list[Detection]:
        """The first frame may be a photo, and the only one, so it is searched thoroughly."""
        if not _changed(thumbnail := _thumbnail(pixels), self._searched_turned):
            return []
        how = search.thorough if self._searched_turned is None else search.quick
        self._searched_turned = thumbnail
        return self._orientation.find_turned(how, pixels)


def _beside(faces: list[Detection], pixels: Pixels) -> Pixels:
    """A mask of the cells of a thumbnail that are not on these heads."""
    mask, scale = np.ones(_CELLS[::-1], np.uint8), np.divide(_CELLS, pixels.shape[1::-1])
    for face in faces:
        corners = (np.array([[-_HEAD], [_HEAD]]) * face.size + (face.x, face.y)) * scale
        first, last = corners.astype(int).tolist()
        cv2.rectangle(mask, first, last, (0,), cv2.FILLED)
    return mask


def _changed(thumbnail: Pixels, before: Pixels | None, mask: Pixels | None = None) -> bool:
    if before is None:
        return True
    contrast = int(thumbnail.max()) - int(thumbnail.min())
    return cv2.norm(thumbnail, before, cv2.NORM_INF, mask) > max(_CHANGE * contrast, _LEAST_CHANGE)


def _thumbnail(pixels: Pixels) -> Pixels:
    grey = cv2.cvtColor(cv2.resize(pixels, (160, 120)), cv2.COLOR_BGR2GRAY)
    return np.asarray(cv2.resize(grey, _CELLS, interpolation=cv2.INTER_AREA), np.uint8)
