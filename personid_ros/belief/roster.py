"""The enrolled people, laid out for the belief network."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from personid_ros.belief.names import NameIndex, fold
from personid_ros.values import Person

FIRST, LAST = PARTS = (0, 1)


class Roster:
    """The people of one gallery. Everywhere in the network, a person is an index into these."""

    def __init__(self, people: Sequence[Person] = (), earlier: Roster | None = None) -> None:
        """Index `people`, reusing the work that went into `earlier`."""
        self.people = tuple(people)
        self.index = {person.person_id: index for index, person in enumerate(people)}
        first, last = earlier.parts if earlier else (None, None)
        self.parts: tuple[NameIndex, NameIndex] = (
            NameIndex([person.first_name for person in people], first),
            NameIndex([person.last_name for person in people], last),
        )
        self.typed = np.array([person.typed for person in people], dtype=bool)
        self.modalities = np.array(
            [person.has_face + 2 * person.has_voice for person in people], dtype=np.int8
        )
        keys = [[part.of(index).key for part in self.parts] for index in range(len(people))]
        self._whole = {last + first: index for index, (first, last) in enumerate(keys)}
        self._whole |= {first + last: index for index, (first, last) in enumerate(keys)}
        self._pairs = {(first, last) for first, last in keys}

    def split(self, first_name: str, last_name: str) -> tuple[str, str]:
        """Divide a whole name as its owner was enrolled: `Mary` `Ann Lee` is `Mary Ann` `Lee`."""
        first, last = fold(first_name), fold(last_name)
        if not first or (first, last) in self._pairs or first + last not in self._whole:
            return first_name, last_name
        owner = self.people[self._whole[first + last]]
        return owner.first_name, owner.last_name
