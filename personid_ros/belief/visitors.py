"""Keeps what strangers said, for when `face_id` finds that one of them has come back."""

from personid_ros.belief.encounter import Encounter
from personid_ros.values import MOST_VISITORS, TRACK_MEMORY, DialogueEvent


class VisitorMemory:
    """The dialogue events of strangers who have left, by their face's track."""

    def __init__(self) -> None:
        """Keep nothing until `seconds` is set."""
        self.seconds = 0.0
        self._left: dict[str, tuple[float, list[DialogueEvent]]] = {}

    def keep(self, encounter: Encounter) -> None:
        """Take an encounter that has ended."""
        belief = encounter.belief
        if self.seconds and encounter.presence.face_track and not belief.user.person_id:
            self._left[encounter.track] = encounter.last_seen, belief.events
            self._left = dict(list(self._left.items())[-MOST_VISITORS:])

    def restore(self, encounter: Encounter) -> None:
        """Give a new encounter what its track said before, if it has been here."""
        for event in self._left.pop(encounter.track, (0.0, []))[1]:
            encounter.belief.hear(event)

    def expire(self, now: float) -> None:
        """Forget what is too old. `face_id` decides who is in time, and its word takes a while."""
        longest = self.seconds + TRACK_MEMORY
        self._left = {t: one for t, one in self._left.items() if abs(now - one[0]) <= longest}

    def clear(self) -> None:
        """Forget everyone."""
        self._left.clear()
