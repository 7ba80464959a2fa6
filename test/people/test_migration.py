"""A store of format 1, as its release wrote it, becomes one of format 2."""

import base64
import lzma
import multiprocessing
import os
import resource
import signal
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from itertools import count
from pathlib import Path

import pytest
from made_up import HashEncoder, face

from personid_ros.people import days
from personid_ros.people.directory import entries_in
from personid_ros.people.read_only import gallery_of
from personid_ros.people.retention import Retention, overdue
from personid_ros.people.review import Reviewer
from personid_ros.people.samples import samples_of
from personid_ros.people.store import Store
from personid_ros.people.transfer import export_people, import_people

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
FORK = multiprocessing.get_context("fork")
OLD = lzma.decompress(
    base64.b64decode(Path(__file__).with_name("format_1.db.xz.base64").read_text())
)
DAY = date(2040, 5, 1)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(days, "today", lambda: DAY)
    (path := tmp_path / "old.db").write_bytes(OLD)
    return path


def ask(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


def format_1_content(path):
    """Every value that format 1 has a column for."""
    people = [row[:11] for row in ask(path, "SELECT * FROM people")]
    return people, ask(path, "SELECT * FROM samples"), ask(path, "SELECT * FROM templates")


def migrate(path):
    with Store(path).transaction():
        pass


def test_reading_leaves_the_file_as_it_is(path):
    store = Store(path)
    assert [entry[1:3] for entry in entries_in(store)] == [(None, None)] * 2
    assert len(samples_of(store, store.people()[0].person_id)) == 2
    assert gallery_of(store, [HashEncoder()]).templates["face-hash"].owners.tolist() == [0]
    Reviewer(store, HashEncoder).review()
    export_people(store, path.with_name("export.db"), store.people())
    assert path.read_bytes() == OLD


def test_the_first_write_migrates_and_keeps_every_value(path, tmp_path):
    before = format_1_content(path)
    Store(path).mark_seen([before[0][0][0]])
    assert (ask(path, "PRAGMA user_version"), format_1_content(path)) == ([(2,)], before)
    assert [entry[1:3] for entry in entries_in(Store(path))] == [(DAY, DAY), (None, DAY)]
    Store(new := tmp_path / "new.db").add("Tom", "", [face(1)])
    schema = "SELECT sql FROM sqlite_master"
    assert ask(path, schema) == ask(new, schema)


def test_nobody_is_pruned_for_lack_of_a_date(path, monkeypatch):
    store = Store(path)
    Retention(store, 1).tick()
    assert (store.count(), overdue(store, 1)) == (2, [])
    migrate(path)
    monkeypatch.setattr(days, "today", lambda: DAY + timedelta(30))
    assert (overdue(store, 30), len(overdue(store, 29))) == ([], 2)


def test_an_old_export_is_imported_whole_and_not_written_to(path, tmp_path):
    old, store = Store(path), Store(tmp_path / "new.db")
    assert list(import_people(store, path).values()) == ["imported"] * 2
    assert (store.people(), overdue(store, 1), path.read_bytes()) == (old.people(), [], OLD)
    for person in old.people():
        there, here = (samples_of(one, person.person_id) for one in (old, store))
        assert [sample.as_file() for sample in here] == [sample.as_file() for sample in there]


def die_at_statement(path, number):
    connect, statements = sqlite3.connect, count()

    def traced(*args, **kwargs):
        connection = connect(*args, **kwargs)
        connection.set_trace_callback(
            lambda _: next(statements) == number and os.kill(os.getpid(), signal.SIGKILL)
        )
        return connection

    sqlite3.connect = traced
    migrate(path)


def die_at_offset(path, number):
    """The kernel ends the process at its first write past so many pages, of file or journal."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024 * number, 1024 * number))
    migrate(path)


@pytest.mark.parametrize("die", [die_at_statement, die_at_offset])
def test_a_kill_at_any_point_of_the_migration_loses_nothing(path, die):
    before, half_written = format_1_content(path), 0
    for number in count():
        path.write_bytes(OLD)
        (child := FORK.Process(target=die, args=(path, number))).start()
        child.join()
        if child.exitcode == 0:
            break
        assert child.exitcode < 0
        half_written += path.read_bytes() != OLD
        assert [entry.person.name for entry in entries_in(Store(path))] == ["Zoë Krüger", "李"]
        migrate(path)
        assert (ask(path, "PRAGMA user_version"), format_1_content(path)) == ([(2,)], before)
    assert number > 10
    assert half_written or die is die_at_statement
