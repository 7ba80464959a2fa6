"""The enrolled people, indexed for the belief network."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from personid_ros.belief.names import NameIndex, fold
from personid_ros.people.names import plain_name
from personid_ros.values import Person

FIRST, LAST = PARTS = (0, 1)


class Roster:
    """The people of one gallery. Everywhere in the network, a person is an index into these."""

    def __init__(self, people: Sequence[Person] = (), earlier: Roster | None = None) -> None:
        """Index `people`, reusing the work that went into `earlier`."""
        self.people = tuple(people)
        self.index = {person.person_id: index for index, person in enumerate(people)}
        firsts, lasts = earlier.parts if earlier else (None, None)
        self.parts: tuple[NameIndex, NameIndex] = (
            NameIndex([person.first_name for person in people], firsts),
            NameIndex([person.last_name for person in people], lasts),
        )
        self.words = {text.casefold() for part in self.parts for text in part.texts}
        self.typed = np.array([person.typed for person in people], dtype=bool)
        self.modalities = np.array(
            [person.has_face + 2 * person.has_voice for person in people], dtype=np.int8
        )
        keys = [[part.of(index).key for part in self.parts] for index in range(len(people))]
        self._pairs = {(first, last) for first, last in keys}
        # Each whole name without spaces, and one holder of each way in which it is divided.
        self._whole: dict[str, dict[tuple[str, str], Person]] = defaultdict(dict)
        for person, (first, last) in zip(people, keys, strict=True):
            forms = {first + last, last + first}
            if (plain := plain_name(person.name)) != person.name:  # an older store keeps titles
                forms.add(fold(plain))
            for form in forms:
                self._whole[form][first, last] = person

    def split(self, first_name: str, last_name: str) -> tuple[str, str]:
        """Divide a whole name as its owner was enrolled: `Mary` `Ann Lee` is `Mary Ann` `Lee`.

        It may have a title, be in either order, or lack spaces. One that fits two names is kept.
        """
        first, last = fold(first_name), fold(last_name)
        if not first or (first, last) in self._pairs:
            return first_name, last_name
        for form in (first + last, fold(plain_name(f"{first_name} {last_name}")), last + first):
            if len(owners := self._whole.get(form, {})) == 1:
                (owner,) = owners.values()
                return owner.first_name, owner.last_name
        return first_name, last_name
