"""Reads and writes the store's rows, within a transaction that the caller holds."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from personid_ros.errors import InputError
from personid_ros.people import days, packing
from personid_ros.people.database import format_of
from personid_ros.values import MODALITIES, Modality, Person, Sample, Templates

MOST_SAMPLES: Mapping[Modality, int] = {"face": 20, "voice": 16}

_PERSON = """person_id, first_name, last_name, checksum, typed,
    EXISTS (SELECT 1 FROM samples s WHERE s.person_id = p.person_id AND modality = 'face'),
    EXISTS (SELECT 1 FROM samples s WHERE s.person_id = p.person_id AND modality = 'voice')"""
_PEOPLE = f"SELECT {_PERSON} FROM people p"  # noqa: S608


class Encounter(NamedTuple):
    """What one encounter added to one person. `enrolled` means that it made them known."""

    encounter: str
    person: Person
    samples: int
    enrolled: bool
    time: str


def read_people(connection: sqlite3.Connection) -> tuple[Person, ...]:
    """Return everyone, in the order of their enrolment."""
    return tuple(map(as_person, connection.execute(f"{_PEOPLE} ORDER BY rowid")))


def read_dated(
    connection: sqlite3.Connection, person_id: str | None = None
) -> list[tuple[Any, ...]]:
    """Return everyone's row, or one person's: what `as_person` takes, `last_seen`, `kept_since`."""
    dated = "last_seen, kept_since" if format_of(connection) > 1 else "NULL, NULL"
    columns = f"rowid, {_PERSON}, {dated}"
    if person_id is None:
        # As one value: at each row, sqlite3 would wait for any busy thread to give up the GIL.
        query = f"SELECT json_group_array(json_array({columns})) FROM people p"  # noqa: S608
        found = sorted(json.loads(connection.execute(query).fetchone()[0]))
    else:
        found = [_row_of(connection, f"SELECT {columns} FROM people p", person_id)]  # noqa: S608
    return [tuple(row[1:]) for row in found]


def advance_day(
    connection: sqlite3.Connection,
    person_id: str,
    column: Literal["last_seen", "kept_since"],
    day: str | None,
) -> None:
    """Move one of a person's days forward. A clock that runs behind cannot move it back."""
    connection.execute(
        f"""UPDATE people SET {column} = :day
        WHERE person_id = :id AND coalesce({column}, '') < :day""",  # noqa: S608
        {"day": day, "id": person_id},
    )


def keep_from_today(connection: sqlite3.Connection, person_id: str) -> None:
    """Count a person's absence from today, as someone has just shown that they are wanted."""
    advance_day(connection, person_id, "kept_since", days.stored_today())


def insert_sample(
    connection: sqlite3.Connection,
    person_id: str,
    modality: Modality,
    packed: bytes,
    encounter: str | None,
) -> int | None:
    """Keep a sample and return its ID, unless it is a repeat, not agreed to or over the cap."""
    checksum = zlib.crc32(packed)
    kept = connection.execute(
        "SELECT checksum FROM samples WHERE person_id = ? AND modality = ?", (person_id, modality)
    ).fetchall()
    agreed = modality in read_consent(connection, person_id)
    if not agreed or (checksum,) in kept or len(kept) >= MOST_SAMPLES[modality]:
        return None
    return connection.execute(
        """INSERT INTO samples (person_id, modality, encounter, checksum, data, revision)
        SELECT ?, ?, ?, ?, ?, revision FROM state""",
        (person_id, modality, encounter, checksum, packed),
    ).lastrowid


def insert_template(
    connection: sqlite3.Connection, sample_id: int, key: str, packed: bytes
) -> None:
    """Keep a template, if its sample is in the store and has none from this encoder."""
    length = connection.execute(
        "SELECT length(vector) FROM templates WHERE encoder = ? LIMIT 1", (key,)
    ).fetchone()
    if length not in (None, (len(packed),)):
        raise InputError(f"a template from {key!r} differs in length from the stored ones")
    connection.execute(
        """INSERT OR IGNORE INTO templates (sample_id, encoder, checksum, vector)
        SELECT sample_id, ?, ?, ? FROM samples WHERE sample_id = ?""",
        (key, zlib.crc32(packed), packed, sample_id),
    )


def insert_samples(
    connection: sqlite3.Connection, person_id: str, samples: Sequence[Sample], encounter: str | None
) -> int:
    """Keep samples with their templates, and return how many were taken."""
    added = 0
    for sample in samples:
        packed = packing.pack_sample(sample.modality, sample.data)
        if sample_id := insert_sample(connection, person_id, sample.modality, packed, encounter):
            insert_template(
                connection, sample_id, sample.encoder, packing.pack_vector(sample.vector)
            )
            added += 1
    return added


def read_revision(connection: sqlite3.Connection) -> int:
    """Return the number of changes so far."""
    return int(connection.execute("SELECT total(revision) FROM state").fetchone()[0])


def as_person(row: Sequence[Any]) -> Person:
    """Return the person of a row, once their name's checksum has been verified."""
    person_id, first_name, last_name, checksum, typed, has_face, has_voice = row
    name = packing.verified_name(first_name, last_name, checksum)
    return Person(person_id, *name, bool(typed), bool(has_face), bool(has_voice))


def _row_of(connection: sqlite3.Connection, query: str, person_id: str) -> Sequence[Any]:
    row: Sequence[Any] = connection.execute(f"{query} WHERE person_id = ?", (person_id,)).fetchone()
    if not row:
        raise InputError("nobody with that ID is enrolled")
    return row


def read_person(connection: sqlite3.Connection, person_id: str) -> Person:
    """Return one person, or raise `InputError`."""
    return as_person(_row_of(connection, _PEOPLE, person_id))


def read_consent(connection: sqlite3.Connection, person_id: str) -> frozenset[Modality]:
    """Return the modalities that a person agreed to, or raise `InputError`."""
    row = _row_of(connection, "SELECT face_consent, voice_consent FROM people", person_id)
    return frozenset(modality for modality, agreed in zip(MODALITIES, row, strict=True) if agreed)


def widen_consent(
    connection: sqlite3.Connection, person_id: str, modalities: Collection[Modality]
) -> None:
    """Record that a person agreed to these modalities as well."""
    before = read_consent(connection, person_id)
    if (after := before.union(modalities)) != before:
        connection.execute(
            "UPDATE people SET face_consent = ?, voice_consent = ? WHERE person_id = ?",
            ("face" in after, "voice" in after, person_id),
        )


def read_encounters(
    connection: sqlite3.Connection, person_id: str | None = None, encounter: str | None = None
) -> list[Encounter]:
    """Return what each encounter added, the latest last: all, or one person's, or just one."""
    wanted = "encounter IS NOT NULL" if encounter is None else "encounter = :encounter"
    wanted += "" if person_id is None else " AND person_id = :person_id"
    rows = connection.execute(
        f"""SELECT encounter, person_id, count(sample_id), max(sample_id IS NULL), max(time) FROM (
            SELECT encounter, person_id, sample_id, added_at AS time, revision FROM samples
            WHERE {wanted} UNION ALL
            SELECT encounter, person_id, NULL, enrolled_at, revision FROM people
            WHERE {wanted})
        GROUP BY encounter, person_id ORDER BY max(revision)""",  # noqa: S608
        {"person_id": person_id, "encounter": encounter},
    ).fetchall()
    return [
        Encounter(encounter, read_person(connection, person_id), samples, bool(enrolled), time)
        for encounter, person_id, samples, enrolled, time in rows
    ]


def read_templates(connection: sqlite3.Connection, key: str, index: Mapping[str, int]) -> Templates:
    """Return one encoder's templates, in the order of `index`."""
    rows = connection.execute(
        """SELECT person_id, vector, t.checksum FROM templates t JOIN samples USING (sample_id)
        WHERE encoder = ?""",
        (key,),
    ).fetchall()
    if any(row[0] not in index for row in rows):
        raise sqlite3.DatabaseError("a sample belongs to nobody")
    rows.sort(key=lambda row: index[row[0]])
    owners = np.array([index[row[0]] for row in rows], np.int32)
    return Templates(owners, packing.unpack_vectors([packing.verified(*row[1:]) for row in rows]))
