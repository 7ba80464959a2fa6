"""The store's file: its format, and transactions on it."""

import os
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from personid_ros.errors import StoreError
from personid_ros.people import days
from personid_ros.people.packing import verified, verified_name

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"PsID", "big")
_PAGE_SIZE = 1024
TIMEOUT = 30.0
# Reading all of a larger file would hold up each command. Its rows are checked as they are read.
_LARGEST_CHECKED = 32 * 2**20

# `secure_delete` zeroes a deleted row, but not the old copies that SQLite leaves when it moves
# rows between the pages of a tree. What overflows a page is never moved. So each personal value
# follows a page of padding, and none is indexed: forgetting is complete without a VACUUM.
_PADDING = f"padding BLOB NOT NULL DEFAULT (zeroblob({_PAGE_SIZE}))"
_FORMAT_1 = (
    "CREATE TABLE state (revision INTEGER NOT NULL)",
    "INSERT INTO state VALUES (0)",
    f"""CREATE TABLE people (
        person_id TEXT NOT NULL PRIMARY KEY,
        typed INTEGER NOT NULL,
        face_consent INTEGER NOT NULL,
        voice_consent INTEGER NOT NULL,
        enrolled_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
        encounter TEXT,
        revision INTEGER NOT NULL DEFAULT 0,
        {_PADDING},
        first_name TEXT NOT NULL,
        last_name TEXT NOT NULL,
        checksum INTEGER NOT NULL)""",
    f"""CREATE TABLE samples (
        sample_id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        modality TEXT NOT NULL CHECK (modality IN ('face', 'voice')),
        added_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
        encounter TEXT,
        revision INTEGER NOT NULL DEFAULT 0,
        checksum INTEGER NOT NULL,
        {_PADDING},
        data BLOB NOT NULL)""",
    f"""CREATE TABLE templates (
        sample_id INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
        encoder TEXT NOT NULL,
        checksum INTEGER NOT NULL,
        {_PADDING},
        vector BLOB NOT NULL,
        PRIMARY KEY (sample_id, encoder))""",
    "CREATE INDEX samples_by_person ON samples (person_id, modality)",
    "CREATE INDEX samples_by_modality ON samples (modality, sample_id, person_id)",
    "CREATE INDEX samples_by_encounter ON samples (encounter) WHERE encounter IS NOT NULL",
    "CREATE INDEX templates_by_encoder ON templates (encoder, sample_id)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    "PRAGMA user_version = 1",
)
_SETTINGS = f"""
    PRAGMA page_size = {_PAGE_SIZE};
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA synchronous = EXTRA;
    PRAGMA temp_store = MEMORY;
    PRAGMA trusted_schema = OFF;
"""


class StoreBusyError(StoreError):
    """Another process holds the store's lock."""


class Database:
    """One SQLite file. Each transaction opens it anew, so any thread or process may share it.

    It has a rollback journal, which is deleted at each commit; a write-ahead log would keep
    forgotten people. A file that does not exist reads as empty, and is made by the first write.
    One of an older format is read as it is, and migrated within the first write's transaction.
    """

    def __init__(self, path: Path, *, salvage: bool = False) -> None:
        """Refuse a file that is not a store, of a newer format or, unless to `salvage`, damaged."""
        self.path, self._salvage = path, salvage
        self._open = threading.local()
        with self.reading() as connection:
            if not salvage and self._size() % _PAGE_SIZE:
                raise sqlite3.DatabaseError("it is cut short")
            if not salvage and self._size() <= _LARGEST_CHECKED:
                _check(connection)

    def check(self) -> None:
        """Read the whole file, however large, and raise `StoreError` if any of it is damaged."""
        with self.reading() as connection:
            _check(connection)

    @contextmanager
    def reading(self, timeout: float = TIMEOUT) -> Iterator[sqlite3.Connection]:
        """Give a consistent view of the store, waiting `timeout` seconds for a writer."""
        with self._explained():
            if joined := getattr(self._open, "connection", None):
                yield joined
                return
            if self._size():
                with closing(self._connect(timeout)) as connection:
                    connection.execute("BEGIN")
                    if self._has_schema(connection):
                        yield connection
                        return
            with closing(sqlite3.connect(":memory:")) as connection:
                _create_schema(connection)
                yield connection

    @contextmanager
    def writing(
        self, timeout: float = TIMEOUT, *, counted: bool = True
    ) -> Iterator[sqlite3.Connection]:
        """Give a transaction that is on disk in full when the block ends, or not at all.

        Whatever this thread reads or writes within the block is part of it. Unless it is
        `counted`, the revision stays as it is.
        """
        with self._explained():
            if joined := getattr(self._open, "connection", None):
                yield joined
                return
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Closing any descriptor of a file drops this process's locks on it, hence O_EXCL.
            with suppress(FileExistsError):
                os.close(os.open(self.path.resolve(), os.O_CREAT | os.O_EXCL, 0o600))
            with closing(self._connect(timeout)) as connection:
                connection.execute("BEGIN IMMEDIATE")
                has_schema = self._has_schema(connection)
                if (mode := self.path.stat().st_mode) & 0o077:
                    with suppress(PermissionError):  # Not its owner, or a disk without modes.
                        self.path.chmod(mode & 0o700)
                if not has_schema:
                    _create_schema(connection)
                _migrate(connection)
                changes = connection.total_changes
                self._open.connection = connection
                try:
                    yield connection
                finally:
                    self._open.connection = None
                if counted and connection.total_changes > changes:
                    connection.execute("UPDATE state SET revision = revision + 1")
                connection.execute("COMMIT")

    def signature(self) -> tuple[int, ...]:
        """Return numbers that change when the file is written to or replaced."""
        with suppress(FileNotFoundError):
            found = self.path.stat()
            return found.st_dev, found.st_ino, found.st_size, found.st_ctime_ns
        return ()

    def _size(self) -> int:
        if self.path.is_dir():
            raise StoreError(f"{self.path}: is a folder; a store is a file, such as people.db")
        return self.path.stat().st_size if self.path.exists() else 0

    def _connect(self, timeout: float) -> sqlite3.Connection:
        uri = f"{self.path.absolute().as_uri()}?mode=rw"
        connection = sqlite3.connect(uri, uri=True, timeout=timeout, isolation_level=None)
        try:
            if self._salvage:  # With this, SQLite reads what remains of a file that is cut short.
                connection.executescript("PRAGMA writable_schema = ON; PRAGMA query_only = ON")
            connection.executescript(_SETTINGS)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _has_schema(self, connection: sqlite3.Connection) -> bool:
        application, version, tables = connection.execute(
            """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
            FROM pragma_application_id, pragma_user_version"""
        ).fetchone()
        # SQLite takes a file of one byte for an empty one.
        if (application, version, tables) == (0, 0, 0) and self._size() == 0:
            return False
        if application != _APPLICATION_ID or version < 1:
            raise StoreError(f"{self.path}: is not a personid store")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.path}: has format {version}, and this personid reads up to"
                f" {FORMAT_VERSION}; install a newer personid"
            )
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            if "locked" in str(error):
                raise StoreBusyError(f"{self.path}: another process keeps it locked") from None
            if "decode" not in str(error):  # That message would quote a name.
                raise StoreError(f"{self.path}: {error}") from None
            raise self._damaged("a text is not UTF-8") from None
        except sqlite3.DatabaseError as error:
            raise self._damaged(str(error)) from None
        except OSError as error:
            raise StoreError(f"{self.path}: {error.strerror}") from None

    def _damaged(self, cause: str) -> StoreError:
        if cause == "file is not a database":
            return StoreError(f"{self.path}: is not a personid store, or its header is damaged")
        return StoreError(
            f"{self.path}: is damaged ({cause}); `personid people import --salvage` copies what"
            " is whole into another store"
        )


@contextmanager
def nameless(folder: Path) -> Iterator[tuple[sqlite3.Connection, BinaryIO]]:
    """Give a new store and its file. It has no name, so it goes however the process ends."""
    descriptor, name = tempfile.mkstemp(dir=folder)
    with os.fdopen(descriptor, "rb") as file:
        try:
            connection = sqlite3.connect(name, isolation_level=None)
        finally:
            Path(name).unlink()
        with closing(connection):
            connection.executescript(
                f"{_SETTINGS} PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"
            )
            _create_schema(connection)
            yield connection, file


def format_of(connection: sqlite3.Connection) -> int:
    """Return the format of the store that is open."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _check(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("its pages do not fit together")
    for stored in connection.execute(
        "SELECT data, checksum FROM samples UNION ALL SELECT vector, checksum FROM templates"
    ):
        verified(*stored)
    for names in connection.execute("SELECT first_name, last_name, checksum FROM people"):
        verified_name(*names)


def _create_schema(connection: sqlite3.Connection) -> None:
    for statement in _FORMAT_1:
        connection.execute(statement)
    _migrate(connection)


def _migrate(connection: sqlite3.Connection) -> None:
    if format_of(connection) == 1:
        # New columns come last, so they too follow the padding.
        connection.execute("ALTER TABLE people ADD COLUMN last_seen TEXT")
        connection.execute("ALTER TABLE people ADD COLUMN kept_since TEXT")
        # Nobody's visits were noted until now, so their absence can only count from today.
        connection.execute("UPDATE people SET kept_since = ?", (days.stored_today(),))
        connection.execute("PRAGMA user_version = 2")
