"""Finds which way up the camera is, and how far each head is tilted.

A detector that was trained on upright faces also fires on turned ones, but lays upright landmarks
on them, and such crops all look alike. It is surest at the right angle, so angles are compared.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from personid_ros.face import search
from personid_ros.face.backends import FaceBackend
from personid_ros.face.geometry import Detection, angle_between, quarter_turn
from personid_ros.values import Pixels

Search = Callable[[FaceBackend, Pixels, float], list[Detection]]

# Angles are in degrees.
_TILTS, _TURNS = (-33, 33), (180, 90, 270)
_NUDGES = (-8, 8, -4, 4)
_UPRIGHT = 12  # Landmarks follow a tilt up to this by themselves.
_TILTED, _TURNED = 20, 65
_SLANTED = 8  # Landmarks show about half of a small tilt, and less of a large one.
_STRAIGHT, _GAIN, _STEPS = 2, 1.7, 3
_ON_ITS_SIDE = 25
# Detector scores.
_NOT_TILTED, _NOT_TURNED = 0.93, 0.9
_BETTER_TILTED, _BETTER_TURNED = 0.004, 0.02
_WORSE, _RECOVERY = 0.012, 0.002
_FILLS = 0.75  # of the picture's shorter side

_log = logging.getLogger(__name__)


def rotation_of(face: Detection) -> int | None:
    """The clockwise quarter turn that sets a face upright, unless it lies between two."""
    rotation = quarter_turn(-face.roll)
    return rotation if abs(angle_between(-face.roll, rotation)) < _ON_ITS_SIDE else None


class Orientation:
    """Searches at the camera's rotation, and follows each face at its own roll."""

    def __init__(self, backend: FaceBackend, rotation: str = "auto") -> None:
        """`rotation` is `auto`, or the degrees clockwise that turn the picture upright."""
        self._backend = backend
        self._turns = _TURNS if rotation == "auto" else ()
        self.rotation = 0 if self._turns else int(rotation)
        self.confirmed = False  # by a face
        self._said = {self.rotation}

    def find(self, how: Search, pixels: Pixels, seen: list[Detection]) -> list[Detection]:
        """Faces besides `seen`, looked for the way up that the camera is believed to be."""
        found = self._found(how, pixels, seen, -self.rotation)
        if not found or seen or self.confirmed or self._backend.misreads_turned_faces:
            return found
        # In a turned picture, such a detector misses the face, and may fire on something else.
        steady = any(self._is_clear(pixels, face) for face in found)
        return found if steady else self.find_turned(how, pixels) or found

    def find_turned(self, how: Search, pixels: Pixels) -> list[Detection]:
        """Clear faces at the other angles, for a picture in which `find` has found none."""
        for angle in (*self._turns, *_TILTS):
            found = self._found(how, pixels, [], angle - self.rotation)
            if not self._backend.misreads_turned_faces:
                # A cascade may see a head that fills the picture only the wrong way up.
                found = [face for face in found if face.size < _FILLS * min(pixels.shape[:2])]
            if clear := [face for face in found if self._is_clear(pixels, face)]:
                return clear
        return []

    def follow(self, pixels: Pixels, face: Detection) -> Detection | None:
        """Find `face` in the next frame. A tilted one is looked for where it was leaning to."""
        roll = face.roll + face.slant if face.roll % 90 else face.roll
        if abs(angle_between(roll, quarter_turn(roll))) < _UPRIGHT:
            roll = quarter_turn(roll)
        found = search.near(self._backend, pixels, face, roll)
        return found and replace(found, tested=face.tested)

    def recheck(self, pixels: Pixels, face: Detection) -> Detection:
        """Try other angles for a followed face, if it shows signs of having turned."""
        if face.score < face.tested - _WORSE or abs(face.slant) > _SLANTED:
            return self._straightened(pixels, face)
        return replace(face, tested=max(face.tested, min(face.score, face.tested + _RECOVERY)))

    def note(self, faces: list[Detection]) -> None:
        """Take the camera's rotation from the faces in view, if they agree."""
        rotations = {rotation_of(face) for face in faces}
        self.confirmed |= bool(faces)
        if not self._turns or len(rotations) != 1 or (rotation := rotations.pop()) is None:
            return
        # Every later search rests on it, and a dim or masked face can seem turned.
        clear = max(face.score for face in faces) >= _NOT_TURNED
        if clear or not rotation or not self._backend.misreads_turned_faces:
            self.rotation = rotation
            if rotation not in self._said:
                self._said.add(rotation)
                _log.info("The picture is not upright; turning it %d degrees clockwise", rotation)

    def _found(
        self, how: Search, pixels: Pixels, seen: list[Detection], roll: float
    ) -> list[Detection]:
        found = how(self._backend, pixels, roll)
        straighten = partial(self._straightened, pixels)
        return search.confirmed(self._backend, pixels, found, seen, straighten)

    def _is_clear(self, pixels: Pixels, face: Detection) -> bool:
        """A real face is found again at slightly different angles, and a false alarm seldom is."""
        again = (search.near(self._backend, pixels, face, face.roll + angle) for angle in _NUDGES)
        return face.score >= self._backend.clear_score and all(
            one and not search.is_apart(one, [face]) for one in again
        )

    def _straightened(self, pixels: Pixels, face: Detection) -> Detection:
        if not self._backend.misreads_turned_faces:
            return face
        best = self._best_of(pixels, face, self._turns if face.score < _NOT_TURNED else ())
        if best is not face:
            best = self._best_of(pixels, best, ())
        return replace(best, tested=best.score)

    def _best_of(self, pixels: Pixels, face: Detection, turns: tuple[int, ...]) -> Detection:
        """`face`, unless the detector is surer of it tilted, or at about one of these turns."""
        if face.score >= _NOT_TILTED:
            return face
        near = partial(search.near, self._backend, pixels)
        tried = (near(face, face.roll + angle) for angle in (*_TILTS, *turns))
        rivals = [one for one in tried if one and not search.is_apart(one, [face])]
        rival = max(rivals, key=lambda one: one.score, default=None)
        if rival is None or rival.score < face.score:
            return face
        for _ in range(_STEPS):
            if abs(slant := rival.slant) > _STRAIGHT:
                rival = near(rival, rival.roll + _GAIN * slant) or rival
        angle = abs(angle_between(face.roll, rival.roll + rival.slant))
        margin = _BETTER_TURNED if angle > _TURNED else _BETTER_TILTED
        better = rival.score >= max(face.score + margin, self._backend.clear_score)
        return rival if better and angle > _TILTED else face
