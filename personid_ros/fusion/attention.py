"""Decides which of the people present the robot is talking to."""

import math
from collections.abc import Callable, Sequence

from personid_ros.values import SURELY_SPOKE, Presence

_CLEARLY_NEARER = 1.25
_FACING = 0.5
_GLANCE = 2.0  # seconds for which the user may look away, or be hidden, before another takes over
_SURELY_ENROLLED, _STILL_ENROLLED = 0.99, 0.9  # to become the user off camera, and to stay so


class Attention:
    """`focus` is the track that the dialogue manager has pinned, if any."""

    def __init__(self) -> None:
        """Start with no user."""
        self.focus = self._user = ""
        self._spoke: dict[str, float] = {}
        self._faced: dict[str, float] = {}  # when each face in view last faced the camera

    def note(self, start: float, track: str, certainty: float) -> None:
        """Take the source of speech that began at `start`."""
        if certainty >= SURELY_SPOKE and start >= self._spoke.get(track, -math.inf):
            self._spoke.pop(track, None)  # so that a revision wins a tie
            self._spoke[track] = start

    def choose(
        self, people: Sequence[Presence], enrolled: Callable[[str], float], now: float
    ) -> str:
        """The person in focus, else the last who surely spoke, else the nearest who faces us.

        A voice off camera may be a television, so it displaces a face only if it is `enrolled`.
        A passer-by, who neither speaks nor faces the camera, is no user and displaces none.
        """
        self.focus = next((one.track for one in people if one.has(self.focus)), "")
        tracks = [one.track for one in people]
        self._spoke = {track: at for track, at in self._spoke.items() if track in tracks}
        seen = [one for one in people if one.face_track]
        self._faced = {
            one.track: now if one.facing >= _FACING else self._faced.get(one.track, -math.inf)
            for one in seen
        }
        engaged = [one for one in seen if self._faces_us(one, now)] or [
            one for one in seen if one.track == self._user or one.track in self._spoke
        ]
        speakers = [
            track
            for track in sorted(self._spoke, key=self._spoke.__getitem__)
            if track in self._faced
            or not engaged
            or enrolled(track) >= (_STILL_ENROLLED if track == self._user else _SURELY_ENROLLED)
        ]
        unseen = [track for track in tracks if track not in self._faced]
        fallback = self._nearest(engaged) if engaged else "".join(unseen[-1:])
        self._user = self.focus or "".join(speakers[-1:]) or fallback
        return self._user

    def _faces_us(self, person: Presence, now: float) -> bool:
        return now - self._faced[person.track] <= (_GLANCE if person.track == self._user else 0.0)

    def _nearest(self, people: Sequence[Presence]) -> str:
        placed = all(one.position.known and one.position.distance for one in people)

        def nearness(person: Presence) -> float:
            size = math.sqrt(person.box.width * person.box.height)
            near = 1 / person.position.distance if placed else size
            return near * (_CLEARLY_NEARER if person.track == self._user else 1.0)

        return max(people, key=nearness).track
