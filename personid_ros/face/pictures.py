"""Remembers the faces that were found to be pictures, for when they come back into view."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from personid_ros.face.appearance import Appearance
from personid_ros.values import Floats

_MOST = 16
_SAME_MATCH, _SAME_DEFORMATION = 0.93, 0.4  # what a print keeps to, through noise and blur
_ALIKE = 0.6  # of `same_track`: the face may be half out of the frame


@dataclass(frozen=True, eq=False)
class Picture:
    """Its `Appearance`'s patch, and its embedding."""

    patch: Floats
    template: Floats


class Pictures:
    """The latest few. Those `in_view` cannot be any other face."""

    def __init__(self, same_track: float) -> None:
        """Start with none. `same_track` is the back end's."""
        self.in_view: list[Picture | None] = []
        self._alike = _ALIKE * same_track
        self._pictures: deque[Picture] = deque(maxlen=_MOST)

    def add(self, patch: Floats, template: Floats) -> Picture:
        """Remember a picture."""
        self._pictures.appendleft(Picture(patch, template))
        return self._pictures[0]

    def remove(self, picture: Picture | None) -> None:
        """Forget one that has come to life."""
        if picture and picture in self._pictures:
            self._pictures.remove(picture)

    def clear(self) -> None:
        """Forget them all."""
        self._pictures.clear()

    def may_be(self, template: Floats) -> bool:
        """Whether a face looks like the subject of any."""
        return any(one.template @ template > self._alike for one in self._out_of_view())

    def find(self, face: Appearance) -> Picture | None:
        """The very picture that `face` is, rather than the person whom it shows."""
        for one in self._out_of_view():
            found = face.resembles(one.patch) and face.compare(one.patch)
            if found and found.match > _SAME_MATCH and found.deformation < _SAME_DEFORMATION:
                return one
        return None

    def _out_of_view(self) -> Iterator[Picture]:
        return (one for one in self._pictures if one not in self.in_view)
