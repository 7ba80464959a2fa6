"""One person's stay, from arrival to departure."""

from __future__ import annotations

from dataclasses import replace

from personid_ros.belief.belief import Belief
from personid_ros.values import PersonEvent, Presence, UserId


class Encounter:
    """The belief about one track, and what has been announced about it."""

    def __init__(self, track: str, belief: Belief, now: float) -> None:
        """Begin before the track is in a scene, since its list may come first."""
        self.belief = belief
        self.presence = Presence(track)
        self.last_seen = now
        self._arrived = False
        self._identified: set[str] = set()

    def user(self, stamp: float) -> UserId:
        """Return the belief as it is published."""
        return replace(self.belief.user, stamp=stamp, presence=self.presence)

    def news(self, stamp: float) -> list[PersonEvent]:
        """Announce the arrival and each identification once, however the status changes."""
        kinds = [] if self._arrived else ["arrived"]
        self._arrived = True
        person_id = self.belief.user.person_id
        if person_id and person_id not in self._identified:
            self._identified.add(person_id)
            kinds.append("identified")
        return [PersonEvent(stamp, kind, self.user(stamp)) for kind in kinds]

    def departure(self, stamp: float) -> list[PersonEvent]:
        """Announce the departure, if there was an arrival."""
        return [PersonEvent(stamp, "left", self.user(stamp))] if self._arrived else []

    def absorb(self, voice: Encounter) -> None:
        """Take over from the off-camera `voice`, which turned out to be this face's."""
        for event in voice.belief.events:
            self.belief.hear(event)
        self._arrived |= voice._arrived
        self._identified |= voice._identified
