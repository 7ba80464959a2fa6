"""Everyone in the store with their days, to search and to sort."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from anyascii import anyascii

from personid_ros.people import rows
from personid_ros.people.days import read_day
from personid_ros.people.store import Store
from personid_ros.values import Person

ORDERS = {
    "name": "By name",
    "recent": "Seen most recently",
    "absent": "Away longest",
    "newest": "Enrolled last",
}


class Entry(NamedTuple):
    """`kept_since` is when they were last enrolled, imported, or brought to store format 2."""

    person: Person
    last_seen: date | None
    kept_since: date | None

    @property
    def absent_since(self) -> date | None:
        """The day from which their absence counts."""
        return max(filter(None, (self.last_seen, self.kept_since)), default=None)


def entries_in(store: Store, person_id: str | None = None) -> list[Entry]:
    """Return everyone in the order of their enrolment, or just one person."""
    with store.database.reading() as connection:
        return [
            Entry(person, read_day(last_seen), read_day(kept_since))
            for person, last_seen, kept_since in rows.read_dated(connection, person_id)
        ]


def search(entries: Iterable[Entry], words: str = "", order: str = "name") -> list[Entry]:
    """Return those who have all the `words` in their name, or that ID, in one of `ORDERS`.

    Case and accents do not count, so "kruger" finds Zoë Krüger.
    """
    wanted = [_plain(word) or word for word in words.split()]
    named = ((_plain(entry.person.name), entry) for entry in entries)
    found = [
        (name, entry)
        for name, entry in named
        if all(word in name or word == entry.person.person_id for word in wanted)
    ]
    if order == "newest":
        return [entry for _, entry in reversed(found)]
    ranked = [entry for _, entry in sorted(found, key=lambda pair: pair[0])]
    if order == "recent":
        ranked.sort(key=lambda entry: entry.last_seen or date.min, reverse=True)
    elif order == "absent":
        ranked.sort(key=lambda entry: entry.absent_since or date.max)
    return ranked


def _plain(text: str) -> str:
    return (text if text.isascii() else anyascii(text)).casefold()
