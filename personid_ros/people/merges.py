"""Keeps in the store which record each merged one has become part of, for other programs to see."""

import sqlite3

from personid_ros.people import rows
from personid_ros.values import Person

# The first merge makes the table. A store is whole without it, so it needs no format of its own.
_TABLE = """CREATE TABLE IF NOT EXISTS merges (
    former_id TEXT NOT NULL PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE)"""


def record(connection: sqlite3.Connection, former_id: str, person_id: str) -> None:
    """Note a merge, which takes along the records that were merged into `former_id` before."""
    connection.execute(_TABLE)
    ids = {"former": former_id, "kept": person_id}
    connection.execute("UPDATE merges SET person_id = :kept WHERE person_id = :former", ids)
    connection.execute("INSERT OR REPLACE INTO merges VALUES (:former, :kept)", ids)


def forget(connection: sqlite3.Connection, former_id: str) -> None:
    """Drop the note of a record that an import has brought back, now that it is erased."""
    if _has_table(connection):
        connection.execute("DELETE FROM merges WHERE former_id = ?", (former_id,))


def successor(connection: sqlite3.Connection, former_id: str) -> Person | None:
    """Return the person whom `former_id` was merged into, if it was."""
    query = "SELECT person_id FROM merges WHERE former_id = ?"
    found = _has_table(connection) and connection.execute(query, (former_id,)).fetchone()
    return rows.read_person(connection, found[0]) if found else None


def _has_table(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'merges'").fetchone())
