"""Reads a bag's SQLite file, also one that a power loss cut short, which rosbags refuses."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from personid_ros.offline.bags.storage import Channel, Record, Survey


class SqliteFile:
    """A `.db3` file. It is only ever read."""

    def __init__(self, path: Path) -> None:
        """Survey the file."""
        self._path = path.resolve()
        self.survey = Survey()
        topics = self._rows("SELECT id, name, type FROM topics WHERE serialization_format = 'cdr'")
        self._channels = {number: Channel(str(name), str(kind)) for number, name, kind in topics}
        for number, time in self._rows("SELECT topic_id, timestamp FROM messages ORDER BY id"):
            if number in self._channels and isinstance(time, int):
                self.survey.note(self._channels[number], time)

    def records(self, channels: Collection[Channel]) -> Iterator[Record]:
        """Yield messages by time, or as written if the file is damaged or looped."""
        numbers = [number for number, channel in self._channels.items() if channel in channels]
        order = "id" if self.survey.damaged or self.survey.looped else "timestamp, id"
        query = f"""SELECT topic_id, timestamp, data FROM messages
            WHERE topic_id IN ({",".join("?" * len(numbers))}) ORDER BY {order}"""  # noqa: S608
        for number, time, data in self._rows(query, *numbers):
            if isinstance(time, int) and isinstance(data, bytes):
                yield Record(self._channels[number], time, data)

    def _rows(self, query: str, *arguments: int) -> Iterator[Any]:
        # A recorder that was killed leaves its last messages in the write-ahead log.
        mode = "mode=ro" if Path(f"{self._path}-wal").exists() else "immutable=1"
        try:
            with closing(sqlite3.connect(f"{self._path.as_uri()}?{mode}", uri=True)) as database:
                try:
                    database.execute("PRAGMA schema_version").fetchone()
                except sqlite3.DatabaseError:
                    self.survey.damaged = True
                    # This makes SQLite read a file that is shorter than its header says.
                    database.execute("PRAGMA writable_schema = ON")
                yield from database.execute(query, arguments)
        except (sqlite3.DatabaseError, UnicodeDecodeError):  # its message may quote the damage
            self.survey.damaged = True
