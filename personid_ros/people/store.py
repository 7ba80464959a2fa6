"""The known people: their names, a few samples of each, and templates by encoder."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from personid_ros.encoder import Encoder
from personid_ros.errors import InputError
from personid_ros.people import packing
from personid_ros.people.database import Database, StoreBusyError
from personid_ros.people.names import clean_name, new_person_id
from personid_ros.values import MODALITIES, Floats, Gallery, Modality, Person, Sample, Templates

MOST_SAMPLES: Mapping[Modality, int] = {"face": 20, "voice": 16}
# An enrolment leaves room for what confirmations teach later.
ENROLLED_SAMPLES: Mapping[Modality, int] = {"face": 10, "voice": 8}
BATCH = 32

_PEOPLE = """SELECT person_id, first_name, last_name, checksum, typed,
    EXISTS (SELECT 1 FROM samples s WHERE s.person_id = p.person_id AND modality = 'face'),
    EXISTS (SELECT 1 FROM samples s WHERE s.person_id = p.person_id AND modality = 'voice')
    FROM people p"""
# After a second enrolment or a merge, undoing the first must not take the whole person along.
_KEEP_ON_UNDO = "UPDATE people SET encounter = NULL WHERE person_id = ? AND encounter IS NOT ?"
_WITHOUT_TEMPLATE = """FROM samples s WHERE modality = ? AND NOT EXISTS
    (SELECT 1 FROM templates t WHERE t.sample_id = s.sample_id AND encoder = ?)"""


class KeptSample(NamedTuple):
    """A sample in the store. Its ID is never given to another."""

    sample_id: int
    data: NDArray[Any]


class Encounter(NamedTuple):
    """What one encounter added to one person. `enrolled` means that it made them known."""

    encounter: str
    person: Person
    samples: int
    enrolled: bool
    time: str


def default_path() -> Path:
    """Return where the store is kept unless the user says otherwise."""
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(data) / "personid" / "people.db"


class Store:
    """One SQLite file of people. Every change is atomic, and is on disk when the call returns.

    A file that cannot be used raises `StoreError`; a bad name or ID raises `InputError`.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """Use the store at `path`, or the default one. The file is made by the first change."""
        self.path = Path(path).expanduser() if path else default_path()
        self.database = Database(self.path)
        self._revision = 0

    def revision(self) -> int:
        """Return a number that changes with the contents. It never waits for a writer."""
        try:
            with self.database.reading(patience=0.0) as connection:
                self._revision = _revision(connection)
        except StoreBusyError:
            pass
        return self._revision

    def people(self) -> tuple[Person, ...]:
        """Return everyone, in the order of their enrolment."""
        with self.database.reading() as connection:
            return _people(connection)

    def count(self) -> int:
        """Return how many people are enrolled."""
        with self.database.reading() as connection:
            return int(connection.execute("SELECT count(*) FROM people").fetchone()[0])

    def person(self, person_id: str) -> Person:
        """Return the person with this ID."""
        with self.database.reading() as connection:
            return _person(connection, person_id)

    def templates_of(self, person_id: str, key: str) -> Floats:
        """Return one person's templates from the encoder `key`, a row for each."""
        with self.database.reading() as connection:
            rows = connection.execute(
                """SELECT vector, t.checksum FROM samples CROSS JOIN templates t USING (sample_id)
                WHERE person_id = ? AND encoder = ?""",
                (person_id, key),
            )
            return packing.unpack_vectors([packing.verified(*row) for row in rows])

    def consent(self, person_id: str) -> frozenset[Modality]:
        """Return the modalities that this person agreed to be known by."""
        with self.database.reading() as connection:
            return _consent(connection, person_id)

    def add(
        self,
        first_name: str,
        last_name: str,
        samples: Sequence[Sample],
        *,
        consent: Collection[Modality] | None = None,
        typed: bool = True,
        encounter: str | None = None,
    ) -> Person:
        """Enrol a new person. `consent` defaults to the modalities of `samples`."""
        first_name, last_name = clean_name(first_name, last_name)
        agreed = {sample.modality for sample in samples} if consent is None else consent
        person_id = new_person_id()
        checksum = packing.name_checksum(first_name, last_name)
        with self.database.writing() as connection:
            connection.execute(
                """INSERT INTO people (person_id, typed, face_consent, voice_consent, encounter,
                first_name, last_name, checksum, revision)
                SELECT ?, ?, 0, 0, ?, ?, ?, ?, revision FROM state""",
                (person_id, typed, encounter, first_name, last_name, checksum),
            )
            widen_consent(connection, person_id, agreed)
            _add_samples(connection, person_id, samples, encounter)
            return _person(connection, person_id)

    def add_samples(
        self,
        person_id: str,
        samples: Sequence[Sample],
        *,
        consent: Collection[Modality] = (),
        encounter: str | None = None,
    ) -> int:
        """Keep those samples that are new, agreed to and under the cap, and return how many.

        An enrolment gives `consent`: the modalities that the person now agrees to as well.
        """
        with self.database.writing() as connection:
            widen_consent(connection, person_id, consent)
            added = _add_samples(connection, person_id, samples, encounter)
            if added and consent:
                connection.execute(_KEEP_ON_UNDO, (person_id, encounter))
            return added

    def rename(
        self, person_id: str, first_name: str, last_name: str = "", *, typed: bool = True
    ) -> Person:
        """Give a person another name. The old one is erased."""
        first_name, last_name = clean_name(first_name, last_name)
        checksum = packing.name_checksum(first_name, last_name)
        with self.database.writing() as connection:
            connection.execute(
                """UPDATE people SET first_name = ?, last_name = ?, checksum = ?, typed = ?
                WHERE person_id = ?""",
                (first_name, last_name, checksum, typed, person_id),
            )
            return _person(connection, person_id)

    def merge(self, keep_id: str, duplicate_id: str) -> Person:
        """Move a duplicate's samples and consent to `keep_id`, and remove the duplicate."""
        if keep_id == duplicate_id:
            raise InputError("a person cannot be merged with themselves")
        with self.database.writing() as connection:
            _consent(connection, keep_id)
            widen_consent(connection, keep_id, _consent(connection, duplicate_id))
            for modality in MODALITIES:
                # Past the cap, each of the two keeps their earliest samples.
                connection.execute(
                    """DELETE FROM samples WHERE sample_id IN (SELECT sample_id FROM samples
                    WHERE person_id IN (?, ?) AND modality = ? ORDER BY row_number()
                    OVER (PARTITION BY person_id ORDER BY sample_id) LIMIT -1 OFFSET ?)""",
                    (keep_id, duplicate_id, modality, MOST_SAMPLES[modality]),
                )
            connection.execute(
                "UPDATE samples SET person_id = ? WHERE person_id = ?", (keep_id, duplicate_id)
            )
            connection.execute(_KEEP_ON_UNDO, (keep_id, None))
            connection.execute("DELETE FROM people WHERE person_id = ?", (duplicate_id,))
            return _person(connection, keep_id)

    def forget(self, person_id: str) -> Person:
        """Erase a person's name, samples and templates from the file."""
        with self.database.writing() as connection:
            person = _person(connection, person_id)
            connection.execute("DELETE FROM people WHERE person_id = ?", (person_id,))
            return person

    def encounters(self) -> list[Encounter]:
        """Return what each encounter added, the latest last."""
        with self.database.reading() as connection:
            return _encounters(connection)

    def added_in(self, encounter: str | None = None) -> list[Encounter]:
        """Return what one encounter added, by default the latest one."""
        everything = self.encounters()
        encounter = encounter or (everything[-1].encounter if everything else None)
        if not (added := [entry for entry in everything if entry.encounter == encounter]):
            which = f"the encounter {encounter!r}" if encounter else "any encounter"
            raise InputError(f"the store holds nothing from {which}")
        return added

    def undo(self, encounter: str | None = None) -> list[Encounter]:
        """Erase what `added_in` returns, and return it."""
        added = self.added_in(encounter)
        with self.database.writing() as connection:
            connection.execute("DELETE FROM samples WHERE encounter = ?", (added[0].encounter,))
            connection.execute("DELETE FROM people WHERE encounter = ?", (added[0].encounter,))
        return added

    def gallery(
        self, encoders: Iterable[Encoder], progress: Callable[[range], Iterable[int]] = iter
    ) -> Gallery:
        """Return everyone with their templates, after building any that are missing.

        `progress` wraps the count of samples to encode. An interruption loses one batch at most.
        """
        encoders = list(encoders)
        for encoder in encoders:
            self._build_templates(encoder, progress)
        return self.read_gallery(encoder.key for encoder in encoders)

    def read_gallery(self, keys: Iterable[str] = ()) -> Gallery:
        """Return everyone, with those templates that exist for these encoder keys."""
        with self.database.reading() as connection:
            people = _people(connection)
            index = {person.person_id: number for number, person in enumerate(people)}
            templates = {key: _templates(connection, key, index) for key in keys}
            return Gallery(_revision(connection), people, templates)

    def count_missing(self, modality: Modality, key: str) -> int:
        """Count the samples that have no template from the encoder `key`."""
        with self.database.reading() as connection:
            query = f"SELECT count(*) {_WITHOUT_TEMPLATE}"
            return int(connection.execute(query, (modality, key)).fetchone()[0])

    def missing(
        self, modality: Modality, key: str, limit: int = BATCH, after: int = 0
    ) -> list[KeptSample]:
        """Return the first samples past the ID `after` that have no template from `key`."""
        with self.database.reading() as connection:
            rows = connection.execute(
                f"""SELECT sample_id, data, checksum {_WITHOUT_TEMPLATE}
                AND sample_id > ? ORDER BY sample_id LIMIT ?""",
                (modality, key, after, limit),
            )
            return [KeptSample(row[0], packing.unpack_sample(modality, *row[1:])) for row in rows]

    def put_templates(self, key: str, vectors: Mapping[int, Floats]) -> None:
        """Keep templates by sample ID. Those of samples that were erased meanwhile are dropped."""
        with self.database.writing() as connection:
            for sample_id, vector in vectors.items():
                insert_template(connection, sample_id, key, packing.pack_vector(vector))

    def _build_templates(
        self, encoder: Encoder, progress: Callable[[range], Iterable[int]]
    ) -> None:
        count = self.count_missing(encoder.modality, encoder.key)
        batch: list[KeptSample] = []
        built: dict[int, Floats] = {}
        sample_id = 0
        for _ in progress(range(count)) if count else ():
            batch = batch or self.missing(encoder.modality, encoder.key, after=sample_id)
            if not batch:
                break
            sample_id, data = batch.pop(0)
            built[sample_id] = encoder.encode(data)
            if not batch:
                self.put_templates(encoder.key, built)
                built = {}


def _people(connection: sqlite3.Connection) -> tuple[Person, ...]:
    return tuple(map(_as_person, connection.execute(f"{_PEOPLE} ORDER BY rowid")))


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
    agreed = modality in _consent(connection, person_id)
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


def _add_samples(
    connection: sqlite3.Connection, person_id: str, samples: Sequence[Sample], encounter: str | None
) -> int:
    added = 0
    for sample in samples:
        packed = packing.pack_sample(sample.modality, sample.data)
        if sample_id := insert_sample(connection, person_id, sample.modality, packed, encounter):
            insert_template(
                connection, sample_id, sample.encoder, packing.pack_vector(sample.vector)
            )
            added += 1
    return added


def _revision(connection: sqlite3.Connection) -> int:
    return int(connection.execute("SELECT total(revision) FROM state").fetchone()[0])


def _as_person(row: Sequence[Any]) -> Person:
    person_id, first_name, last_name, checksum, typed, has_face, has_voice = row
    name = packing.verified_name(first_name, last_name, checksum)
    return Person(person_id, *name, bool(typed), bool(has_face), bool(has_voice))


def _row_of(connection: sqlite3.Connection, query: str, person_id: str) -> Sequence[Any]:
    row: Sequence[Any] = connection.execute(f"{query} WHERE person_id = ?", (person_id,)).fetchone()
    if not row:
        raise InputError("nobody with that ID is enrolled")
    return row


def _person(connection: sqlite3.Connection, person_id: str) -> Person:
    return _as_person(_row_of(connection, _PEOPLE, person_id))


def _consent(connection: sqlite3.Connection, person_id: str) -> frozenset[Modality]:
    row = _row_of(connection, "SELECT face_consent, voice_consent FROM people", person_id)
    return frozenset(modality for modality, agreed in zip(MODALITIES, row, strict=True) if agreed)


def widen_consent(
    connection: sqlite3.Connection, person_id: str, modalities: Collection[Modality]
) -> None:
    """Record that a person agreed to these modalities as well."""
    before = _consent(connection, person_id)
    if (after := before.union(modalities)) != before:
        connection.execute(
            "UPDATE people SET face_consent = ?, voice_consent = ? WHERE person_id = ?",
            ("face" in after, "voice" in after, person_id),
        )


def _encounters(connection: sqlite3.Connection) -> list[Encounter]:
    rows = connection.execute(
        """SELECT encounter, person_id, count(sample_id), max(sample_id IS NULL), max(time) FROM (
            SELECT encounter, person_id, sample_id, added_at AS time, revision FROM samples
            WHERE encounter IS NOT NULL UNION ALL
            SELECT encounter, person_id, NULL, enrolled_at, revision FROM people
            WHERE encounter IS NOT NULL)
        GROUP BY encounter, person_id ORDER BY max(revision)"""
    ).fetchall()
    return [
        Encounter(encounter, _person(connection, person_id), samples, bool(enrolled), time)
        for encounter, person_id, samples, enrolled, time in rows
    ]


def _templates(connection: sqlite3.Connection, key: str, index: Mapping[str, int]) -> Templates:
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
