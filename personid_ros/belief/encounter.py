"""One person's stay, from arrival to departure."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from personid_ros.belief.belief import Belief
from personid_ros.values import PersonEvent, Presence, UserId

# The track of someone who is neither seen nor heard, and is known from the dialogue alone.
NAMES_ONLY = "dialogue"


class Encounter:
    """The belief about one track, and what has been announced about it."""

    def __init__(self, track: str, belief: Belief, now: float) -> None:
        """Begin before the track is in a scene, since its list may come first."""
        self.track, self.belief = track, belief
        self.presence, self.frame_id = Presence(track), ""
        self.last_seen = now
        self._arrived = False
        self._before: UserId | None = None
        self.identified: set[str] = set()

    def user(self, stamp: float) -> UserId:
        """Return the belief as it is published."""
        user, presence = self.belief.user, self.presence
        hidden = presence.face_track and not presence.visible
        if presence.still or (hidden and user.next_action == "greet"):
            user = replace(user, next_action="none")
        return replace(user, stamp=stamp, presence=presence, frame_id=self.frame_id)

    def news(self, stamp: float) -> list[PersonEvent]:
        """Announce the arrival and each identification once, however the status changes."""
        kinds = [] if self._arrived else ["arrived"]
        self._arrived = True
        person_id = self.belief.user.person_id
        if person_id and person_id not in self.identified:
            self.identified.add(person_id)
            kinds.append("identified")
        return [PersonEvent(stamp, kind, self.user(stamp)) for kind in kinds]

    def departure(self, stamp: float, still_here: Collection[str]) -> list[PersonEvent]:
        """Announce the departure of a track that arrived, but never of a person `still_here`."""
        user = self.user(stamp)
        before, enrolled = self._before, self.belief.roster.index
        # They were not seen again, and nobody has been forgotten since.
        if (
            before
            and not self.belief.nbest.track
            and all(h.person_id in enrolled for h in before.hypotheses)
        ):
            user = replace(before, stamp=stamp, presence=self.presence, frame_id=self.frame_id)
        user = replace(user, next_action="none")
        user = user.unnamed() if user.person_id in still_here else user
        return [PersonEvent(stamp, "left", user)] if self._arrived else []

    def restart(self, belief: Belief) -> None:
        """Drop the evidence of someone who stays in view when a conversation ends."""
        self._before, self.belief = self.belief.user, belief

    def absorb(self, voice: Encounter) -> None:
        """Take over from the off-camera `voice`, which turned out to be this face's."""
        for event in voice.belief.events:
            self.belief.hear(event)
        self._arrived |= voice._arrived
        self.identified |= voice.identified
