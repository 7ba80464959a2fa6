"""Decides whom an enrolment means."""

from collections import deque
from collections.abc import Collection
from dataclasses import replace

from personid_ros.errors import InputError
from personid_ros.people.names import name_key
from personid_ros.people.visit import Enrollment
from personid_ros.values import NO_ANSWER, DialogueEvent, Named, Presence, UserId

NOBODY = "nobody is in view or talking"
_NAMES_KEPT = 64
_NAME_LASTS = 120.0  # seconds


class AmbiguousError(InputError):
    """More than one of the people present could be meant."""


class Enrollees:
    """Remembers who gave which name."""

    def __init__(self) -> None:
        """Start with no name given."""
        self._given: deque[DialogueEvent] = deque(maxlen=_NAMES_KEPT)

    def note(self, event: DialogueEvent) -> None:
        """Take what a track said. If that comes again for another track, it has been revised."""
        same = (event.stamp, event.kind, event.name)
        for earlier in [one for one in self._given if (one.stamp, one.kind, one.name) == same]:
            self._given.remove(earlier)
        if event.track and event.name:
            self._given.append(event)

    def choose(self, enrollment: Enrollment, present: Collection[UserId], now: float) -> UserId:
        """The one with its track, else whoever gave its name, else the only stranger."""
        if enrollment.track:
            if found := _having({enrollment.track}, present):
                return found[0]
            raise InputError(f"that track is unknown or has left; present are: {_tracks(present)}")
        if not present:
            raise InputError(NOBODY)
        if givers := self.givers(enrollment, now):
            if not (found := _having(givers, present)):
                raise AmbiguousError(
                    f"whoever gave that name has left; give a track, one of: {_tracks(present)}"
                )
        else:
            # A still face may be a poster, and a voice off camera a television.
            alive = [one for one in present if not one.presence.still] or list(present)
            seen = [one for one in alive if one.presence.face_track] or alive
            named = [one for one in seen if one.person_id and _agree(one, enrollment)]
            found = named or [one for one in seen if not one.person_id] or seen
        if len(found) > 1:
            raise AmbiguousError(f"it could mean any of these; give a track: {_tracks(found)}")
        return found[0]

    def givers(self, enrollment: Enrollment, now: float) -> set[str]:
        """The tracks that gave its name."""
        return {one.track for one in self._names(now) if _agree(one, enrollment)}

    def _names(self, now: float) -> list[DialogueEvent]:
        """Each track's latest first and last name, unless they have taken it back."""
        names: dict[str, DialogueEvent] = {}
        for event in sorted(self._given, key=lambda one: one.stamp):
            held = names.get(event.track, replace(event, first_name="", last_name=""))
            if event.kind != "rejected":
                first, last = (p.strip(NO_ANSWER) for p in (event.first_name, event.last_name))
                names[event.track] = replace(
                    event, first_name=first or held.first_name, last_name=last or held.last_name
                )
            elif _agree(event, held):
                names.pop(event.track, None)
        return [one for one in names.values() if one.name and now - one.stamp < _NAME_LASTS]


def _having(tracks: set[str], present: Collection[UserId]) -> list[UserId]:
    return [one for one in present if any(map(one.presence.has, tracks))]


def _tracks(people: Collection[UserId]) -> str:
    return ", ".join(f"{one.presence.track} ({_place(one.presence)})" for one in people) or "none"


def _place(presence: Presence) -> str:
    """Where they are in the image, since a track's name means nothing to a person."""
    if not presence.face_track:
        return "off camera"
    centre = presence.box.x + presence.box.width / 2
    return "on the left" if centre < 0.4 else "on the right" if centre > 0.6 else "in the middle"


def _agree(given: Named, wanted: Named) -> bool:
    """Whether one name is the other, or a part of it: a guest may give only their first."""
    said, whole = (set(name_key(one.name).split()) for one in (given, wanted))
    return said <= whole or whole <= said
