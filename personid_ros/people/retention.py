"""Keeps the day on which each person was last recognised, and erases those who no longer come."""

import logging
from collections.abc import Collection
from datetime import date

from personid_ros.errors import InputError
from personid_ros.people import days
from personid_ros.people.directory import Entry, entries_in, search
from personid_ros.people.running_days import count_day
from personid_ros.people.store import Store
from personid_ros.values import People

LONGEST_ABSENCE = 36_500
# A node must not wait for another writer. It tries again later.
_LOCK_TIMEOUT = 0.05

_log = logging.getLogger(__name__)


def overdue(store: Store, after_days: int) -> list[Entry]:
    """Return those who have been away for more than `after_days`, the longest first."""
    if not 1 <= after_days <= LONGEST_ABSENCE:
        raise InputError(f"the number of days must be from 1 to {LONGEST_ABSENCE}")
    today = days.today()
    late = (
        entry
        for entry in entries_in(store)
        if entry.absent_since and (today - entry.absent_since).days > after_days
    )
    return search(late, order="absent")


def prune(store: Store, after_days: int, listed: Collection[str]) -> list[Entry]:
    """Erase those of the `listed` IDs who are still overdue, and return them."""
    if not (listed := set(listed)):
        return []
    with store.transaction():
        gone = [entry for entry in overdue(store, after_days) if entry.person.person_id in listed]
        for entry in gone:
            store.forget(entry.person.person_id)
    return gone


class Retention:
    """Writes once a day for each person who is recognised, and prunes once a day."""

    def __init__(self, store: Store, after_days: int) -> None:
        """With `after_days` of 0, nobody is erased."""
        self._store, self._after_days = store, after_days
        self._day: date | None = None
        self._seen: set[str] = set()
        self._unwritten: set[str] = set()
        self._period: list[date] | None = None  # the days in which a visit keeps someone enrolled
        self._pruned = False

    def on_people(self, people: People) -> None:
        """Note who is recognised."""
        self._turn_day()
        moving = (one for one in people.people if not one.presence.still)  # and so no poster
        known = {one.person_id for one in moving if one.status == "known"}
        self._unwritten |= known - self._seen
        self._seen |= known

    def tick(self) -> None:
        """Write what is due. After a `StoreError`, the next call tries again."""
        self._turn_day()
        # This comes first, or a visit would vouch for the date that it is recorded with.
        if self._after_days and self._period is None:
            self._period = self._count_today()
        if self._unwritten:
            self._store.mark_seen(self._unwritten, _LOCK_TIMEOUT)
            self._unwritten.clear()
        if self._period and not self._pruned:
            self._prune(self._period)
            self._pruned = True

    def _count_today(self) -> list[date]:
        if not (days.stored_today() and self._store.count()):
            return []
        return count_day(self._store, days.today(), self._after_days, _LOCK_TIMEOUT)

    def _prune(self, period: list[date]) -> None:
        # A clock that was behind gave some of the period's days a date before its start.
        start, within = period[-1], set(period)
        listed = [
            entry.person.person_id
            for entry in overdue(self._store, self._after_days)
            if (day := entry.absent_since) and day < start and day not in within
        ]
        for entry in prune(self._store, self._after_days, listed):
            _log.info("forgot %s, away since %s", entry.person.person_id, entry.absent_since)

    def _turn_day(self) -> None:
        if (today := days.today()) != self._day:
            self._day, self._seen, self._period, self._pruned = today, set(), None, False
