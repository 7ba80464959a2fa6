"""Everyone in the store with their days, to search and to sort."""

from collections.abc import Iterable
from datetime import date
from typing import Any, NamedTuple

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
    plain_name: str  # without case and accents

    @property
    def absent_since(self) -> date | None:
        """The day from which their absence counts."""
        return max(filter(None, (self.last_seen, self.kept_since)), default=None)


def entries_in(store: Store, person_id: str | None = None) -> list[Entry]:
    """Return everyone in the order of their enrolment, or just one person."""
    with store.database.reading() as connection:
        return list(map(_entry, rows.read_dated(connection, person_id)))


class Directory:
    """For reading everyone again and again: only the rows that have changed are parsed."""

    def __init__(self, store: Store) -> None:
        """Read nothing yet."""
        self._store = store
        self._parsed: dict[tuple[Any, ...], Entry] = {}

    def read(self) -> list[Entry]:
        """Return what `entries_in` does."""
        with self._store.database.reading() as connection:
            found = rows.read_dated(connection)
            parsed = {row: self._parsed.get(row) or _entry(row) for row in found}
        self._parsed = parsed
        return list(parsed.values())


def search(entries: Iterable[Entry], words: str = "", order: str = "name") -> list[Entry]:
    """Return those who have all the `words` in their name, or that ID, in one of `ORDERS`.

    Case and accents do not count, so "kruger" finds Zoë Krüger.
    """
    wanted = [_plain(word) or word for word in words.split()]
    found = list(entries)
    for word in wanted:
        found = [one for one in found if word in one.plain_name or word == one.person.person_id]
    if order == "newest":
        return found[::-1]
    ranked = sorted(found, key=lambda entry: entry.plain_name)
    if order == "recent":
        ranked.sort(key=lambda entry: entry.last_seen or date.min, reverse=True)
    elif order == "absent":
        ranked.sort(key=lambda entry: entry.absent_since or date.max)
    return ranked


def _entry(row: tuple[Any, ...]) -> Entry:
    person = rows.as_person(row[:-2])
    return Entry(person, read_day(row[-2]), read_day(row[-1]), _plain(person.name))


def _plain(text: str) -> str:
    return (text if text.isascii() else anyascii(text)).casefold()
