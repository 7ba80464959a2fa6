"""The known people: their names, a few samples of each, and templates by encoder."""

import os
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray
from platformdirs import user_data_path

from personid_ros.core.encoder import Encoder
from personid_ros.core.progress import Progress, quietly
from personid_ros.errors import InputError
from personid_ros.people import days, merges, packing, rows
from personid_ros.people.database import TIMEOUT, Database, StoreBusyError
from personid_ros.people.names import clean_name, new_person_id
from personid_ros.people.rows import MOST_SAMPLES, Encounter
from personid_ros.values import MODALITIES, Floats, Gallery, Modality, Person, Sample

# An enrolment leaves room for what confirmations teach later.
ENROLLED_SAMPLES: Mapping[Modality, int] = {"face": 10, "voice": 8}
BATCH = 32

# After a second enrolment or a merge, undoing the first must not take the whole person along.
_KEEP_ON_UNDO = "UPDATE people SET encounter = NULL WHERE person_id = ? AND encounter IS NOT ?"
_WITHOUT_TEMPLATE = """FROM samples s WHERE modality = ? AND NOT EXISTS
    (SELECT 1 FROM templates t WHERE t.sample_id = s.sample_id AND encoder = ?)"""


class KeptSample(NamedTuple):
    """A sample in the store. Its ID is never given to another."""

    sample_id: int
    data: NDArray[Any]


def default_path() -> Path:
    """Return where the store is kept unless the user says otherwise."""
    return user_data_path("personid") / "people.db"


class Store:
    """One SQLite file of people. Every change is atomic, and is on disk when the call returns.

    A file that cannot be used raises `StoreError`; a bad name or ID raises `InputError`.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        """Use the store at `path`, or the default one. The file is made by the first change."""
        self.path = Path(path).expanduser() if path else default_path()
        self.database = Database(self.path)
        self._revision = self._counted = 0
        self._signature: tuple[int, ...] = ()

    def revision(self) -> int:
        """Return a number that grows with each change, or new file. It never waits for a writer."""
        with suppress(StoreBusyError), self.database.reading(timeout=0.0) as connection:
            self._read_revision(connection)
        return self._revision

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make this thread's calls in the block one change, with no other writer in between."""
        with self.database.writing():
            yield

    def people(self) -> tuple[Person, ...]:
        """Return everyone, in the order of their enrolment."""
        with self.database.reading() as connection:
            return rows.read_people(connection)

    def ids(self) -> set[str]:
        """Return everyone's ID."""
        with self.database.reading() as connection:
            return {row[0] for row in connection.execute("SELECT person_id FROM people")}

    def merged_into(self, former_id: str) -> Person | None:
        """Return the person whom a record has become part of, if they are still enrolled."""
        with self.database.reading() as connection:
            return merges.successor(connection, former_id)

    def count(self) -> int:
        """Return how many people are enrolled."""
        with self.database.reading() as connection:
            return int(connection.execute("SELECT count(*) FROM people").fetchone()[0])

    def person(self, person_id: str) -> Person:
        """Return the person with this ID."""
        with self.database.reading() as connection:
            return rows.read_person(connection, person_id)

    def templates_of(self, person_id: str, key: str) -> Floats:
        """Return one person's templates from the encoder `key`, a row for each."""
        with self.database.reading() as connection:
            found = connection.execute(
                """SELECT vector, t.checksum FROM samples CROSS JOIN templates t USING (sample_id)
                WHERE person_id = ? AND encoder = ?""",
                (person_id, key),
            )
            return packing.unpack_vectors([packing.verified(*row) for row in found])

    def holding(self, person_id: str, samples: Iterable[Sample]) -> list[Sample]:
        """Return those of `samples` that the store has of this person."""
        with self.database.reading() as connection:
            query = "SELECT checksum FROM samples WHERE person_id = ?"
            kept = {row[0] for row in connection.execute(query, (person_id,))}
        return [s for s in samples if zlib.crc32(packing.pack_sample(s.modality, s.data)) in kept]

    def consent(self, person_id: str) -> frozenset[Modality]:
        """Return the modalities that this person agreed to be known by."""
        with self.database.reading() as connection:
            return rows.read_consent(connection, person_id)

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
            rows.widen_consent(connection, person_id, agreed)
            rows.keep_from_today(connection, person_id)
            rows.insert_samples(connection, person_id, samples, encounter)
            return rows.read_person(connection, person_id)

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
            rows.widen_consent(connection, person_id, consent)
            added = rows.insert_samples(connection, person_id, samples, encounter)
            if added and consent:
                connection.execute(_KEEP_ON_UNDO, (person_id, encounter))
                rows.keep_from_today(connection, person_id)
            return added

    def mark_seen(self, person_ids: Iterable[str], timeout: float = TIMEOUT) -> None:
        """Keep today as the day on which these people were last recognised."""
        with self.bookkeeping(timeout) as connection:
            for person_id in person_ids:
                rows.advance_day(connection, person_id, "last_seen", days.stored_today())

    @contextmanager
    def bookkeeping(self, timeout: float) -> Iterator[sqlite3.Connection]:
        """Give a transaction that changes no gallery, so this object's `revision` stays."""
        with self.database.writing(timeout, counted=False) as connection:
            self._read_revision(connection)
            yield connection
        signature = self.database.signature()
        if signature[:2] == self._signature[:2]:  # It is still the same file.
            self._signature = signature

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
            return rows.read_person(connection, person_id)

    def merge(self, keep_id: str, duplicate_id: str) -> Person:
        """Move a duplicate's samples and consent to `keep_id`, and remove the duplicate."""
        if keep_id == duplicate_id:
            raise InputError("a person cannot be merged with themselves")
        with self.database.writing() as connection:
            rows.read_consent(connection, keep_id)
            rows.widen_consent(connection, keep_id, rows.read_consent(connection, duplicate_id))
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
            [(*_, last_seen, kept_since)] = rows.read_dated(connection, duplicate_id)
            rows.advance_day(connection, keep_id, "last_seen", last_seen)
            rows.advance_day(connection, keep_id, "kept_since", kept_since)
            merges.record(connection, duplicate_id, keep_id)
            connection.execute("DELETE FROM people WHERE person_id = ?", (duplicate_id,))
            return rows.read_person(connection, keep_id)

    def forget(self, person_id: str) -> Person:
        """Erase a person's name, samples and templates from the file."""
        with self.database.writing() as connection:
            person = rows.read_person(connection, person_id)
            merges.forget(connection, person_id)
            connection.execute("DELETE FROM people WHERE person_id = ?", (person_id,))
            return person

    def encounters(self, person_id: str | None = None) -> list[Encounter]:
        """Return what each encounter added, to anyone or to one person, the latest last."""
        with self.database.reading() as connection:
            return rows.read_encounters(connection, person_id)

    def added_in(self, encounter: str | None = None) -> list[Encounter]:
        """Return what one encounter added, by default the latest one."""
        encounter = encounter or next((one.encounter for one in self.encounters()[-1:]), None)
        with self.database.reading() as connection:
            added = rows.read_encounters(connection, encounter=encounter) if encounter else []
        if not added:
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

    def gallery(self, encoders: Iterable[Encoder], progress: Progress = quietly) -> Gallery:
        """Return everyone with their templates, after building any that are missing.

        An interruption loses one batch at most.
        """
        encoders = list(encoders)
        for encoder in encoders:
            self._build_templates(encoder, progress)
        return self.read_gallery(encoder.key for encoder in encoders)

    def read_gallery(self, keys: Iterable[str] = ()) -> Gallery:
        """Return everyone, with those templates that exist for these encoder keys."""
        with self.database.reading() as connection:
            people = rows.read_people(connection)
            index = {person.person_id: number for number, person in enumerate(people)}
            templates = {key: rows.read_templates(connection, key, index) for key in keys}
            return Gallery(self._read_revision(connection), people, templates)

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
            found = connection.execute(
                f"""SELECT sample_id, data, checksum {_WITHOUT_TEMPLATE}
                AND sample_id > ? ORDER BY sample_id LIMIT ?""",
                (modality, key, after, limit),
            )
            return [KeptSample(row[0], packing.unpack_sample(modality, *row[1:])) for row in found]

    def put_templates(self, key: str, vectors: Mapping[int, Floats]) -> None:
        """Keep templates by sample ID. Those of samples that were erased meanwhile are dropped."""
        with self.database.writing() as connection:
            for sample_id, vector in vectors.items():
                rows.insert_template(connection, sample_id, key, packing.pack_vector(vector))

    def _read_revision(self, connection: sqlite3.Connection) -> int:
        """The file counts its changes, but one that takes its place may have counted as many."""
        counted = rows.read_revision(connection)
        signature = self.database.signature() if counted else ()
        if (counted, signature) != (self._counted, self._signature):
            self._revision += max(counted - self._counted, 1)
            self._counted, self._signature = counted, signature
        return self._revision

    def _build_templates(self, encoder: Encoder, progress: Progress) -> None:
        count = self.count_missing(encoder.modality, encoder.key)
        batch: list[KeptSample] = []
        built: dict[int, Floats] = {}
        sample_id = 0
        for _ in progress(range(count), "Building templates") if count else ():
            batch = batch or self.missing(encoder.modality, encoder.key, after=sample_id)
            if not batch:
                break
            sample_id, data = batch.pop(0)
            built[sample_id] = encoder.encode(data)
            if not batch:
                self.put_templates(encoder.key, built)
                built = {}
