"""Tells a camera that has frozen from a live one, and from a photo."""

import logging
from collections import deque

from personid_ros.values import Pixels

FROZEN = "the camera is frozen: it keeps sending the same picture, so nobody is seen"
# So many different pictures within so many seconds are a moving image, and no slide show.
_CHANGES, _WITHIN = 4, 3.5
_SHOWN = 0.35  # seconds: a driver that repeats frames has a new one by then
_STEP = 8

_log = logging.getLogger(__name__)


class FreezeDetector:
    """A sensor's noise never repeats. A picture that did not move before is a photo, and counts."""

    def __init__(self, limit: float) -> None:
        """A moving image may stand still for `limit` seconds, or for ever if that is 0."""
        self.frozen = self.photo = False
        self._limit = limit
        self._picture = b""
        self._changes: deque[float] = deque(maxlen=_CHANGES)
        self._new_source = False

    def restart(self) -> None:
        """Let the next different picture be of another source."""
        self._new_source = True

    def see(self, stamp: float, pixels: Pixels) -> None:
        """Update `frozen`, and `photo`, which says that this picture is being shown on purpose."""
        picture, changes = pixels[::_STEP, ::_STEP, 1].tobytes(), self._changes
        if picture != self._picture or stamp < changes[-1]:
            if self._new_source:
                changes.clear()
            changes.append(stamp)
            self._picture, self._new_source, self.frozen = picture, False, False
            self.photo = False
            return
        if len(changes) == 1 and not self.photo:
            _log.info("The picture has not changed since it began, so it is taken for a photo")
        self.photo = len(changes) == 1 or stamp - changes[-1] > _SHOWN
        if not self.frozen and 0 < self._limit < stamp - changes[-1]:
            self.frozen = len(changes) == _CHANGES and changes[-1] - changes[0] <= _WITHIN
            if self.frozen:
                _log.warning(FROZEN)
