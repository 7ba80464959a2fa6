"""Tells a person from a picture of one, by whether the face moves.

docs/presence.md has the measurements that the thresholds come from.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from personid_ros.face.appearance import Appearance, Comparison, patch_centre
from personid_ros.face.background import Background, Motion, cause_of
from personid_ros.face.geometry import Detection
from personid_ros.face.pictures import Picture, Pictures
from personid_ros.values import Floats, Pixels

# A sign of life is a shift or a deformation beyond what prints reach in simulation.
_SHIFT = 0.04  # face sizes, times the root of the correlation that is missing
_LEAST_MISSING = 0.004
_DEFORMATION, _LARGE_DEFORMATION = 0.6, 0.45  # a large change is less like a shift
_HINT = 0.6  # of either: too little to greet, and too much to call it a picture
_SIGNS, _HINTS = 2, 3  # of the last three comparisons, that must show it
_CAMERA_MOVED = 3.0  # times the least shift that counts: from there, it is measured anew
_STRIDE = 0.15  # face sizes: a shift that the detector alone can vouch for
_PROOF = 0.15  # face sizes of motion, after which a face is a person's for good
_WORTH = 0.03  # the least that a sign counts for

_READABLE = 0.85  # correlation
_CLEAR_RIM, _RIM_NOISE = 0.25, 12.0  # the rim's error allowed, and its multiple of the least error
_NO_BETTER = 1.3  # times the least error after aligning, within which the face has not moved

# Seconds.
_EAGER_FOR, _EVERY, _PICTURE_EVERY = 1.0, 0.28, 0.95
_CHANGED_FOR, _COVERED_FOR = 0.25, 2.0  # until a new look becomes the one to compare with
_REPRIEVE = 4.0  # that a hint gives
_PICTURE_LAPSES = 3.0  # a picture's signs of life add up only if they come closer than this
_WITHHELD, _WITHHELD_AT_EDGE = 0.7, 3.0  # for a face that may be a picture coming back


@dataclass(frozen=True)
class _Sight:
    """A face in one frame."""

    background: Background
    face: Detection
    patch: Floats
    place: Floats


class Liveness:
    """Watches one face until it has plainly moved, and costs nothing from then on."""

    def __init__(self, pictures: Pictures, limit: float, template: Floats) -> None:
        """A face is a picture after `limit` seconds without motion. With 0, none is doubted."""
        self._pictures, self._limit = pictures, limit
        self._motion = 0.0 if limit else _PROOF
        self.picture: Picture | None = None
        self._suspect = pictures.may_be(template)
        self._reference: _Sight | None = None
        self._strengths: deque[float] = deque(maxlen=_HINTS)
        self._began = self._compared = self._matched = self._cut = -math.inf
        self._unmoved = 0.0  # seconds

    @property
    def still(self) -> bool:
        """Whether it has yet to move."""
        return bool(self.picture) or not self._motion

    @property
    def left_out(self) -> bool:
        """Whether it is a picture, or may be one that is just coming back into view."""
        return bool(self.picture) or (self._suspect and self.still)

    def see(self, stamp: float, background: Background, face: Detection, template: Floats) -> None:
        """Take the face in a frame."""
        if self._motion >= _PROOF or stamp - self._compared < self._interval(stamp):
            return
        elapsed, self._compared = min(stamp - self._compared, 2 * _PICTURE_EVERY), stamp
        look, before = Appearance(background.pixels, face), self._reference
        now = _Sight(background, face, look.patch, look.place)
        if before is None or before.background.pixels.shape != background.pixels.shape:
            self._began = self._cut = stamp
            self._renew(now)
        elif (found := look.compare(before.patch)) and _is_readable(found):
            self._matched = stamp
            self._unmoved += elapsed
            self._weigh_small(before, now, found)
        elif _is_covered(look.compare_at(before.patch, before.place), found):
            if stamp - self._matched > _COVERED_FOR:
                self._renew(now)
        else:
            self._weigh_large(before, now, found if look.whole else None)
        self._cut = self._cut if look.whole else stamp
        self._suspect &= stamp < min(self._cut + _WITHHELD, self._began + _WITHHELD_AT_EDGE)
        self._judge(look, template)

    def found_again(self, pixels: Pixels, face: Detection) -> None:
        """A track that jumps may have gone from a person to their picture, or the other way."""
        was, self.picture = self.picture, self._pictures.find(Appearance(pixels, face))
        if was or self.picture:
            self._motion, self._reference, self._suspect = 0.0, None, True

    def _interval(self, stamp: float) -> float:
        if stamp - self._began < _EAGER_FOR or max(self._strengths, default=0.0) >= 1:
            return 0.0
        if self._motion and self._unmoved < _EAGER_FOR:  # a steady beat can miss a steady sway
            return 0.0
        return _PICTURE_EVERY if self.picture and not self._motion else _EVERY

    def _weigh_small(self, before: _Sight, now: _Sight, found: Comparison) -> None:
        """Look for motion in a face that is much as it was."""
        start, end = patch_centre(before.place), patch_centre(found.place)
        shift = float(np.linalg.norm(end - start)) / now.face.size
        noise = _SHIFT * math.sqrt(max(1 - found.match, _LEAST_MISSING))
        if shift > _HINT * noise and not self._is_own(before, now, start, end):
            if shift > _CAMERA_MOVED * noise:
                self._reference = replace(now, patch=before.patch, place=found.place)
            shift = 0.0
        deformation = found.deformation / _DEFORMATION
        self._note(now, max(shift / noise, deformation), max(shift, _WORTH))

    def _weigh_large(self, before: _Sight, now: _Sight, found: Comparison | None) -> None:
        """Look for motion in a face that is no longer what it was. Blur does not deform it."""
        start, end = (np.array([one.face.x, one.face.y], np.float32) for one in (before, now))
        if now.face.distance(before.face) > _STRIDE and self._is_own(before, now, start, end):
            self._note(now, 1.0, _WORTH)
        elif found and not self.picture:
            self._note(now, found.deformation / _LARGE_DEFORMATION, _WORTH)
        if self._compared - self._matched > _CHANGED_FOR:
            self._renew(now)

    def _note(self, now: _Sight, strength: float, motion: float) -> None:
        self._strengths.append(strength)
        strengths = list(self._strengths)
        if sum(one >= 1 for one in strengths) >= _SIGNS:
            self._motion, self._unmoved = self._motion + motion, 0.0
            self._strengths.clear()
            self._renew(now)
        elif len(strengths) == _HINTS and min(strengths) >= _HINT and not self.picture:
            self._unmoved = max(self._unmoved - _REPRIEVE, 0.0)
            self._strengths.clear()
            self._renew(now)  # or the noise of one frame would hint for ever

    def _is_own(self, before: _Sight, now: _Sight, start: Floats, end: Floats) -> bool:
        """Before a plain wall, a face has the benefit of the doubt until it is a picture."""
        cause = cause_of(start, end, before.background, now.background)
        return cause is Motion.OWN or (cause is Motion.UNKNOWN and not self.left_out)

    def _renew(self, now: _Sight) -> None:
        self._reference, self._matched = now, self._compared

    def _judge(self, look: Appearance, template: Floats) -> None:
        if self._motion >= _PROOF:
            self._pictures.remove(self.picture)
            self.picture = self._reference = None
        elif self.picture:
            self._motion *= self._unmoved < _PICTURE_LAPSES
        elif self._unmoved >= self._limit:
            self.picture, self._motion = self._pictures.add(look.patch, template), 0.0
        elif self._pictures.may_be(template):
            self.picture = self._pictures.find(look)


def _is_readable(found: Comparison) -> bool:
    return found.match > _READABLE and not _has_intrusion(found)


def _is_covered(in_place: Comparison, aligned: Comparison | None) -> bool:
    """Whether something has come in front of a face, of which the rest is just where it was."""
    moved = aligned and in_place.least_error > _NO_BETTER * aligned.least_error
    return _has_intrusion(in_place) and not moved


def _has_intrusion(found: Comparison) -> bool:
    return found.rim_error > _CLEAR_RIM + _RIM_NOISE * found.least_error
