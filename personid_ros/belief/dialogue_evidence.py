"""What the dialogue has established about one person's name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from personid_ros.belief.names import Indices, Match, Name
from personid_ros.belief.roster import FIRST, LAST, PARTS, Roster
from personid_ros.values import DialogueEvent

if TYPE_CHECKING:
    from personid_ros.belief.variants import Variant


class InputMode(IntEnum):
    """How a name was given, from the least to the most reliable."""

    SPOKEN = 1
    SPELLED = 2
    CONFIRMED = 3


@dataclass(frozen=True, eq=False)
class Heard:
    """A first or last name, and how well it matches each distinct enrolled one."""

    name: Name
    way: InputMode
    confidence: float
    grades: Indices
    spelled: bool  # It stays so when the name is then confirmed.


class DialogueEvidence:
    """A summary of one person's dialogue events. It is valid for one roster only."""

    def __init__(
        self, roster: Roster, variant: Variant, events: Iterable[DialogueEvent] = ()
    ) -> None:
        """Take in `events`, oldest first."""
        self.roster, self.variant = roster, variant
        self.heard: tuple[list[Heard], list[Heard]] = ([], [])
        # The most reliable mode in which each part was asked for, even if no answer came.
        self.tried = [0, 0]
        self.unknown_word = False
        self.rejected = np.zeros(len(roster.people), dtype=bool)
        self.confirmed = np.zeros(len(roster.people), dtype=bool)
        self.confirmation_confidence = 1.0
        for event in events:
            self.add(event)

    def add(self, event: DialogueEvent) -> None:
        """Take in the next event."""
        about = self.roster.index.get(event.person_id)
        texts = self.roster.split(event.first_name, event.last_name)
        if about is not None and event.kind in ("confirmed", "rejected") and not any(texts):
            texts = self.roster.people[about].first_name, self.roster.people[about].last_name
        names = {part: name for part in PARTS if (name := Name.of(texts[part])).key}
        mentioned = [part for part in PARTS if texts[part]]
        if event.kind == "unknown_word":
            self.unknown_word = True
            for part in mentioned:
                self.tried[part] = min(self.tried[part] + 1, InputMode.SPELLED)
        elif event.kind == "rejected":
            self._reject(names, about)
        elif names:
            self._hear(names, InputMode[event.kind.upper()], event.confidence or 1.0, about)
        elif event.kind != "confirmed":
            for part in mentioned:
                self.tried[part] = InputMode.SPELLED

    def bearers(self, grades: dict[int, Indices]) -> Indices:
        """Find the people whom a name fits best, if it at least sounds right."""
        fits = [found[self.roster.parts[part].rows] for part, found in grades.items()]
        fit = np.minimum(fits[0], fits[-1])
        return np.flatnonzero(fit >= max(fit.max(initial=0), Match.ALIKE))

    def fits(self, person: int, part: int) -> bool:
        """Whether a name was heard that is close to this part of the person's."""
        row = self.roster.parts[part].rows[person]
        return any(heard.grades[row] >= Match.CLOSE for heard in self.heard[part])

    def _grades(self, part: int, name: Name) -> Indices:
        earlier = (heard.grades for heard in self.heard[part] if heard.name == name)
        grades = next(earlier, None)
        return self.roster.parts[part].match(name) if grades is None else grades

    def _hear(
        self, names: dict[int, Name], way: InputMode, confidence: float, about: int | None
    ) -> None:
        for part, name in names.items():
            grades = self._grades(part, name)
            self._fill(part, Heard(name, way, confidence, grades, way is InputMode.SPELLED))
            self.tried[part] = max(self.tried[part], min(way, InputMode.SPELLED))
        if way is InputMode.SPOKEN:
            # A recogniser repeats its errors, so saying a rejected name again does not restore it.
            return
        owners = self._owners(way) if about is None else np.array([about])
        self.rejected[owners] = False
        if way is InputMode.CONFIRMED:
            self.confirmed[:] = False
            self.confirmed[owners] = True
            self.confirmation_confidence = confidence

    def _fill(self, part: int, new: Heard) -> None:
        """Add a name. A repeated name counts once, and a confirmation replaces an earlier one."""
        kept = []
        for old in self.heard[part]:
            if old.name.match(new.name) is Match.SAME:
                best = max(new, old, key=lambda heard: (heard.way, heard.confidence))
                new = replace(best, spelled=new.spelled or old.spelled)
            elif not old.way is new.way is InputMode.CONFIRMED:
                kept.append(old)
        kept.sort(key=lambda heard: heard.way)
        self.heard[part][:] = [*kept, new][-self.variant.names_kept :]

    def _owners(self, way: InputMode) -> Indices:
        """Find the people whose whole name has been given in `way`, or a more reliable one."""
        given = {part: heard for part in PARTS for heard in self.heard[part] if heard.way >= way}
        grades = {part: heard.grades for part, heard in given.items()}
        owners = self.bearers(grades) if FIRST in grades else np.array([], dtype=np.intp)
        for part in (part for part, heard in given.items() if heard.spelled):
            # Where both spellings are known, sounding alike is not enough: Jan is not Jane.
            same = grades[part][self.roster.parts[part].rows[owners]] == Match.SAME
            owners = owners[same | ~self.roster.typed[owners]]
        last = self.roster.parts[LAST]
        if LAST in grades or last.missing[last.rows[owners]].all():
            return owners
        return owners[:0]

    def _reject(self, names: dict[int, Name], about: int | None) -> None:
        grades = {part: self._grades(part, name) for part, name in names.items()}
        bearers = self.bearers(grades) if grades else np.array([], dtype=np.intp)
        whom = bearers if about is None else np.array([about])
        self.rejected[whom] = self.variant.blacklist
        self.confirmed[whom] = False
        # If only one of two people with this name is rejected, the name still counts for the other.
        if self.variant.reset and len(bearers) <= len(whom):
            self._reset(names)

    def _reset(self, names: dict[int, Name]) -> None:
        """Forget a rejected name, if all of it was heard: its less reliable part, or both."""
        echoes = {
            part: [heard for heard in self.heard[part] if heard.name.match(name) >= Match.ALIKE]
            for part, name in names.items()
        }
        if not echoes or not all(echoes.values()):
            return
        ways = {part: max(heard.way for heard in found) for part, found in echoes.items()}
        for part, found in echoes.items():
            if ways[part] == min(ways.values()):
                self.heard[part][:] = [heard for heard in self.heard[part] if heard not in found]
