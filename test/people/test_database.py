import base64
import lzma
import multiprocessing
import os
import random
import resource
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from made_up import HashEncoder, face, samples_of

from personid_ros.errors import StoreError
from personid_ros.people import database
from personid_ros.people.store import Store
from personid_ros.people.transfer import export_people

# The children only write to SQLite, and take no lock that another thread could hold.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
FORK = multiprocessing.get_context("fork")


@pytest.fixture
def path(tmp_path):
    store = Store(tmp_path / "people.db")
    for number in range(3):
        store.add(f"Person{number}", "", samples_of(number))
    return store.path


def whole_people(path):
    """The names in the store, after checking that each has all of their samples."""
    gallery = Store(path).read_gallery(["face-hash", "voice-hash"])
    for key, each in ("face-hash", 2), ("voice-hash", 1):
        owners = Counter(gallery.templates[key].owners.tolist())
        assert owners == dict.fromkeys(range(len(gallery.people)), each)
    return [person.name for person in gallery.people]


def enroll_until_killed(path, prefix, pipe):
    store, samples = Store(path), samples_of(0)
    pipe.send(None)
    for number in range(10_000):
        pipe.send(store.add(f"{prefix}-{number}", "", samples).name)


@pytest.mark.live
def test_200_kills_lose_no_acknowledged_enrolment_and_leave_no_half_person(tmp_path):
    draw, mid_write, enrolled = random.Random(0), 0, 0
    for attempt in range(200):
        if attempt % 10 == 0:  # So that some kills strike while the file is being made.
            (path := tmp_path / "people.db").unlink(missing_ok=True)
            acknowledged = set()
        ours, theirs = FORK.Pipe(duplex=False)
        child = FORK.Process(target=enroll_until_killed, args=(path, attempt, theirs))
        child.start()
        ours.recv()
        if attempt % 4 == 1:
            acknowledged.add(ours.recv())
        time.sleep(draw.uniform(0, 0.01))
        child.kill()
        child.join()
        while ours.poll():
            acknowledged.add(ours.recv())
        mid_write += Path(f"{path}-journal").exists()
        assert acknowledged <= set(whole_people(path))
        enrolled += bool(acknowledged)
    assert mid_write >= 10
    assert enrolled >= 150


def enroll_with_little_room(path, room, pipe):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    try:
        pipe.send(Store(path).add("Late", "", samples_of(9)).name)
    except StoreError as error:
        pipe.send(str(error))


@pytest.mark.parametrize("spare", [-300_000, 0, 1000, 50_000, 100_000])
def test_a_file_that_cannot_grow_keeps_everyone(path, spare):
    before = whole_people(path)
    ours, theirs = FORK.Pipe(duplex=False)
    arguments = path, path.stat().st_size + spare, theirs
    (child := FORK.Process(target=enroll_with_little_room, args=arguments)).start()
    child.join()
    assert ours.poll()
    assert "disk" in ours.recv()
    assert whole_people(path) == before
    Store(path).add("Late", "", samples_of(9))


def enroll_several(path, prefix):
    for number in range(15):
        Store(path).add(f"{prefix}-{number}", "", samples_of(number))


def test_several_processes_write_at_once_while_another_reads(tmp_path):
    path = tmp_path / "people.db"
    children = [FORK.Process(target=enroll_several, args=(path, name)) for name in "abc"]
    for child in children:
        child.start()
    while any(child.is_alive() for child in children):
        whole_people(path)
        time.sleep(0.005)
    assert [child.exitcode for child in children] == [0, 0, 0]
    assert len(set(whole_people(path))) == Store(path).revision() == 45


def test_polling_the_revision_does_not_wait_for_a_writer(path):
    store = Store(path)
    assert store.revision() == 3
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("BEGIN EXCLUSIVE; UPDATE state SET revision = 4")
        assert store.revision() == 3
        writer.execute("COMMIT")
    assert store.revision() == 4


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


DAMAGE = {
    "text": (lambda path: path.write_text("Jane Miller\n" * 100), "not a personid store"),
    "one byte": (lambda path: path.write_text("\n"), "not a personid store"),
    "cut in half": (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
    "cut at the end": (lambda path: os.truncate(path, path.stat().st_size - 100), "damaged"),
    "no header": (lambda path: overwrite(path, 0, bytes(100)), "damaged"),
    "zeros within": (lambda path: overwrite(path, 100_000, bytes(4096)), "damaged"),
    "a flipped bit": (lambda path: overwrite(path, 100_000, b"?"), "damaged"),
    "newer": (lambda path: run_sql(path, "PRAGMA user_version = 3"), "has format 3"),
    "another program's": (
        lambda path: (path.unlink(), run_sql(path, "CREATE TABLE notes (text)")),
        "not a personid store",
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_or_foreign_file_is_refused_and_never_overwritten(path, damage):
    spoil, cause = DAMAGE[damage]
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause) as raised:
        Store(path).add("Tom", "Baker", [face(50)])
    assert str(path) in str(raised.value)
    assert path.read_bytes() == before


@pytest.mark.parametrize("target", [b"Person1", face(2).vector[:4], face(2).data[0, :4]])
def test_in_a_large_store_damage_shows_when_it_is_read(path, monkeypatch, target):
    monkeypatch.setattr(database, "_LARGEST_CHECKED", 0)
    overwrite(path, path.read_bytes().index(bytes(target)), b"\xff\xfe")
    store = Store(path)
    with pytest.raises(StoreError, match="damaged") as raised:
        export_people(store, path.with_name("copy.db"), store.people())
    assert "rson1" not in str(raised.value)
    assert list(path.parent.iterdir()) == [path]


def test_a_folder_is_no_store(tmp_path):
    with pytest.raises(StoreError, match="is a folder"):
        Store(tmp_path)


@pytest.mark.parametrize("version", range(1, database.FORMAT_VERSION + 1))
def test_a_store_of_each_released_format_opens(tmp_path, version):
    """Each file is a real store of made-up people, as that release wrote it. Never rewrite one."""
    text = Path(__file__).with_name(f"format_{version}.db.xz.base64").read_text()
    (path := tmp_path / "old.db").write_bytes(lzma.decompress(base64.b64decode(text)))
    store = Store(path)
    zoe, li = store.people()
    assert (zoe.name, zoe.typed, zoe.has_face, zoe.has_voice) == ("Zoë Krüger", True, True, True)
    assert (li.name, li.typed, store.consent(li.person_id)) == ("李", False, {"voice"})
    assert store.templates_of(zoe.person_id, "made-up").tolist() == [[0, 1, 0]]
    [crop], [sound] = store.missing("face", "new"), store.missing("voice", "new")
    assert np.array_equal(crop.data[:, 5, 1], np.arange(112))
    assert np.array_equal(sound.data, np.tile([0.5, -0.25], 4000))
    assert store.gallery([HashEncoder()]).templates["face-hash"].owners.tolist() == [0]
    assert store.undo()[0].person == li
    assert store.add("Tom", "Baker", samples_of(1)).has_voice
