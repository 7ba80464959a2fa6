"""Moves people between robots. An export is itself a store."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from personid_ros.core.progress import Progress, quietly
from personid_ros.errors import InputError, StoreError
from personid_ros.people import packing, rows
from personid_ros.people.database import Database, nameless
from personid_ros.people.days import read_day
from personid_ros.people.names import clean_name, is_person_id, name_key
from personid_ros.people.store import Store
from personid_ros.values import MODALITIES, Modality, Person

# Few enough that the running nodes never wait long for the lock.
_PEOPLE_AT_ONCE = 50
_COLUMNS = """person_id, first_name, last_name, checksum, typed, enrolled_at,
    face_consent, voice_consent"""
_IDS = "SELECT person_id FROM people ORDER BY rowid"
# This reads the index alone, where no damaged row can stop it.
_IDS_IN_INDEX = "SELECT person_id FROM people ORDER BY person_id"

_Errors = tuple[type[Exception], ...]


class _Record(NamedTuple):
    row: Sequence[Any]
    last_seen: str | None
    samples: list[tuple[Modality, bytes, dict[str, bytes]]]


def export_people(
    store: Store,
    path: Path,
    people: Sequence[Person],
    progress: Progress = quietly,
) -> None:
    """Write `people` to a new file, which appears whole or not at all. No other copy stays."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path}: already exists, and an export never overwrites a file")
    with exported(store, path, people, progress) as file:
        _publish(file, path)


@contextmanager
def exported(
    store: Store, path: Path, people: Sequence[Person], progress: Progress = quietly
) -> Iterator[BinaryIO]:
    """Give an export of `people` as a file with no name, on the disk of `path`."""
    ids = [person.person_id for person in people]
    try:
        with nameless(path.parent) as (connection, file):
            connection.execute("BEGIN")
            for records in _batches(store.database, ids, progress):
                for record in records:
                    _write(connection, record)
            connection.execute("UPDATE state SET revision = 1")
            connection.execute("COMMIT")
            yield file
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}") from None
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}") from None


def import_people(
    store: Store,
    path: Path,
    progress: Progress = quietly,
    *,
    salvage: bool = False,
) -> dict[Person, str]:
    """Add the people of an export, and return `imported`, `updated` or `unchanged` for each.

    IDs travel along, so a second import adds nobody twice, and finishes an interrupted one.
    Someone who is here already keeps the name they have here. A damaged file adds nothing,
    unless the caller asks to `salvage` the people and samples that are whole.
    """
    if not path.is_file() or not path.stat().st_size:
        raise InputError(f"{path}: {'is not an export' if path.exists() else 'no such file'}")
    source = Database(path, salvage=salvage)
    with source.reading() as connection:
        ids = [row[0] for row in connection.execute(_IDS_IN_INDEX if salvage else _IDS)]
        for person_id in () if salvage else ids:
            _read(connection, person_id)
    statuses: dict[str, str] = {}
    for records in _batches(source, ids, progress, (sqlite3.DatabaseError,) if salvage else ()):
        with store.database.writing() as connection:
            statuses |= {record.row[0]: _write(connection, record) for record in records}
    return {one: statuses[one.person_id] for one in store.people() if one.person_id in statuses}


def namesakes_of(
    newcomers: Sequence[Person], everyone: Iterable[Person]
) -> list[tuple[Person, Person]]:
    """Pair each newcomer with someone of that name who was there before, if there is one."""
    new = set(newcomers)
    earlier = {name_key(person.name): person for person in everyone if person not in new}
    return [(one, earlier[key]) for one in newcomers if (key := name_key(one.name)) in earlier]


def _batches(
    source: Database, ids: Sequence[str], progress: Progress, skipping: _Errors = ()
) -> Iterator[list[_Record]]:
    for start in progress(range(0, len(ids) or 1, _PEOPLE_AT_ONCE), "Copying"):
        records = []
        with source.reading() as connection:
            for person_id in ids[start : start + _PEOPLE_AT_ONCE]:
                with suppress(*skipping):
                    records.append(_read(connection, person_id, skipping))
        yield [record for record in records if record]


def _publish(source: BinaryIO, path: Path) -> None:
    """Copy to a new file, which gets its name last, or first where the disk (FAT) insists."""
    with ExitStack() as opened:
        folder = os.open(path.parent, os.O_RDONLY)
        opened.callback(os.close, folder)
        try:
            descriptor, named = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600), False
        except (AttributeError, OSError):
            descriptor, named = os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), True
        target = opened.enter_context(os.fdopen(descriptor, "wb"))
        try:
            shutil.copyfileobj(source, target)
            target.flush()
            os.fsync(descriptor)
        except BaseException:
            if named:
                path.unlink()
            raise
        if not named:
            os.link(f"/proc/self/fd/{descriptor}", path.name, dst_dir_fd=folder)


def _read(connection: sqlite3.Connection, person_id: str, skipping: _Errors = ()) -> _Record | None:
    query = f"SELECT {_COLUMNS} FROM people WHERE person_id = ?"  # noqa: S608
    if not (row := connection.execute(query, (person_id,)).fetchone()):
        return None  # Forgotten since the copy began.
    if not is_person_id(person_id):
        raise sqlite3.DatabaseError("an ID is malformed")
    clean_name(*packing.verified_name(*row[1:4]))
    [(*_, last_seen, _)] = rows.read_dated(connection, person_id)
    record = _Record(row, last_seen if read_day(last_seen) else None, [])
    query = "SELECT sample_id, modality FROM samples WHERE person_id = ? ORDER BY sample_id"
    for sample_id, modality in connection.execute(query, (person_id,)).fetchall():
        with suppress(*skipping):
            query = "SELECT data, checksum FROM samples WHERE sample_id = ?"
            packed, checksum = connection.execute(query, (sample_id,)).fetchone() or (b"", 0)
            packing.unpack_sample(modality, packed, checksum)
            vectors: dict[str, bytes] = {}
            record.samples.append((modality, packed, vectors))
            query = "SELECT encoder, vector, checksum FROM templates WHERE sample_id = ?"
            for key, *stored in connection.execute(query, (sample_id,)):
                vectors[key] = packing.verified(*stored)
    return record


def _write(connection: sqlite3.Connection, record: _Record) -> str:
    person_id, changes = record.row[0], connection.total_changes
    is_new = connection.execute(
        f"INSERT OR IGNORE INTO people ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",  # noqa: S608
        record.row,
    ).rowcount
    agreed = [modality for modality, yes in zip(MODALITIES, record.row[-2:], strict=True) if yes]
    rows.widen_consent(connection, person_id, agreed)
    rows.advance_day(connection, person_id, "last_seen", record.last_seen)
    if is_new:  # An old export knows nothing of their visits since.
        rows.keep_from_today(connection, person_id)
    for modality, packed, vectors in record.samples:
        if sample_id := rows.insert_sample(connection, person_id, modality, packed, None):
            for key, vector in vectors.items():
                rows.insert_template(connection, sample_id, key, vector)
    if is_new:
        return "imported"
    return "updated" if connection.total_changes > changes else "unchanged"
