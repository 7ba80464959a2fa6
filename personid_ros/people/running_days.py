"""Keeps in the store the days on which the nodes ran, because a date alone proves no absence.

A clock that has jumped ahead looks just like a robot that was switched off for that long. Either
way, nobody had a chance to be recognised.
"""

from datetime import date, timedelta

from personid_ros.people.directory import entries_in
from personid_ros.people.store import Store

# A break of up to so many days counts in full, so that weekends do not stretch the period.
_SHORT_BREAK = 7
# The rows are in the order in which the days came, whatever the clock called them. A store is
# whole without this table, so it needs no format of its own.
_TABLE = "CREATE TABLE IF NOT EXISTS running_days (day TEXT NOT NULL UNIQUE)"
_LATEST = "SELECT day FROM running_days ORDER BY rowid DESC LIMIT ?"
_ADD = "INSERT OR REPLACE INTO running_days VALUES (?)"


def count_day(store: Store, today: date, period: int, timeout: float) -> list[date]:
    """Count `today`, and return it with the `period` days that counted before it, latest first.

    Before the first call, days count by the calendar up to the latest one that a person has.
    """
    with store.bookkeeping(timeout) as connection:
        connection.execute(_TABLE)
        if latest := connection.execute(_LATEST, (1,)).fetchone():
            last = date.fromisoformat(latest[0])
        else:
            dated = (entry.absent_since for entry in entries_in(store))
            last = max((day for day in dated if day and day <= today), default=today)
            connection.execute(_ADD, (last.isoformat(),))
        gap = (today - last).days
        for ago in reversed(range(gap if 0 <= gap <= min(_SHORT_BREAK, period) else 1)):
            connection.execute(_ADD, ((today - timedelta(ago)).isoformat(),))
        counted = [date.fromisoformat(day) for (day,) in connection.execute(_LATEST, (period + 1,))]
    return counted + [counted[-1] - timedelta(ago) for ago in range(1, period + 2 - len(counted))]
