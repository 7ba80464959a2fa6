"""Decides which of the people present the robot is talking to."""

import math
from collections.abc import Callable, Sequence

from personid_ros.values import SURELY_SPOKE, Presence

_CLEARLY_NEARER = 1.25
_SURELY_ENROLLED, _STILL_ENROLLED = 0.99, 0.9  # to become the user off camera, and to stay so


class Attention:
    """`focus` is the track that the dialogue manager has pinned, if any."""

    def __init__(self) -> None:
        """Start with no user."""
        self.focus = self._user = ""
        self._spoke: dict[str, float] = {}

    def note(self, start: float, track: str, certainty: float) -> None:
        """Take the source of speech that began at `start`."""
        if certainty >= SURELY_SPOKE and start >= self._spoke.get(track, -math.inf):
            self._spoke.pop(track, None)  # so that a revision wins a tie
            self._spoke[track] = start

    def choose(self, people: Sequence[Presence], enrolled: Callable[[str], float]) -> str:
        """The person in focus, else whoever last surely spoke, else the nearest face.

        A voice off camera may be a television, so it displaces a face only if it is `enrolled`.
        """
        self.focus = next((one.track for one in people if one.has(self.focus)), "")
        tracks = [one.track for one in people]
        self._spoke = {track: at for track, at in self._spoke.items() if track in tracks}
        faces = {one.track: self._nearness(one) for one in people if one.face_track}
        speakers = [
            track
            for track in sorted(self._spoke, key=self._spoke.__getitem__)
            if track in faces
            or not faces
            or enrolled(track) >= (_STILL_ENROLLED if track == self._user else _SURELY_ENROLLED)
        ]
        fallback = max(faces, key=faces.__getitem__) if faces else "".join(tracks[-1:])
        self._user = self.focus or "".join(speakers[-1:]) or fallback
        return self._user

    def _nearness(self, person: Presence) -> float:
        size = math.sqrt(person.box.width * person.box.height)
        return size * (_CLEARLY_NEARER if person.track == self._user else 1.0)
