import errno
import os
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from made_up import face, samples_of

from personid_ros.errors import InputError, StoreError
from personid_ros.people import transfer
from personid_ros.people.store import Store
from personid_ros.people.transfer import export_people, import_people


@pytest.fixture
def source(tmp_path):
    store = Store(tmp_path / "source.db")
    store.add("Jane", "Miller", samples_of(1))
    store.add("Tom", "Baker", [face(20)], consent=["face", "voice"], typed=False, encounter="e1")
    store.add("Cher", "", [])
    return store


@pytest.fixture
def target(tmp_path):
    return Store(tmp_path / "target.db")


def test_everyone_moves_with_their_samples_templates_and_consent(source, target, tmp_path):
    export_people(source, file := tmp_path / "export.db", source.people())
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert set(import_people(target, file).values()) == {"imported"}
    assert target.people() == source.people()
    for person in source.people():
        assert target.consent(person.person_id) == source.consent(person.person_id)
    here, there = (store.read_gallery(["face-hash"]) for store in (source, target))
    assert np.array_equal(here.templates["face-hash"].vectors, there.templates["face-hash"].vectors)
    assert np.array_equal(
        target.missing("voice", "x")[0].data, source.missing("voice", "x")[0].data
    )
    assert target.encounters() == []


def test_an_export_of_one_person_holds_nobody_else(source, tmp_path):
    export_people(source, file := tmp_path / "tom.db", source.people()[1:2])
    assert b"Baker" in file.read_bytes()
    assert b"Miller" not in file.read_bytes()
    assert face(2).vector.tobytes()[:16] not in file.read_bytes()


def test_a_second_import_adds_only_what_is_new(source, target):
    jane = source.people()[0]
    import_people(target, source.path)
    target.rename(jane.person_id, "Janet")
    source.add_samples(jane.person_id, [face(77)])
    statuses = {
        person.name: status for person, status in import_people(target, source.path).items()
    }
    assert statuses == {"Janet": "updated", "Tom Baker": "unchanged", "Cher": "unchanged"}
    assert len(target.templates_of(jane.person_id, "face-hash")) == 3


def test_an_interrupted_import_resumes_and_an_interrupted_export_leaves_nothing(
    source, target, tmp_path, monkeypatch
):
    def interrupted(batches, _description):
        yield batches[0]
        raise KeyboardInterrupt

    monkeypatch.setattr(transfer, "_PEOPLE_AT_ONCE", 2)
    with pytest.raises(KeyboardInterrupt):
        export_people(source, tmp_path / "export.db", source.people(), interrupted)
    assert list(tmp_path.iterdir()) == [source.path]
    with pytest.raises(KeyboardInterrupt):
        import_people(target, source.path, interrupted)
    assert list(import_people(target, source.path).values()) == ["unchanged"] * 2 + ["imported"]


_SIGNALLED_EXPORT = """
import os, signal, sys
from pathlib import Path
from personid_ros.people import transfer
from personid_ros.people.store import Store

def signalled(*_):
    signal.raise_signal(int(sys.argv[2]))

setattr(*{"copying": (transfer, "_publish"), "syncing": (os, "fsync")}[sys.argv[3]], signalled)
store = Store(sys.argv[1])
transfer.export_people(store, store.path.with_name("export.db"), store.people())
"""


@pytest.mark.parametrize(
    ("number", "moment"), [(signal.SIGTERM, "copying"), (signal.SIGKILL, "syncing")]
)
def test_a_signal_during_an_export_leaves_no_copy(source, tmp_path, number, moment):
    command = [sys.executable, "-c", _SIGNALLED_EXPORT, source.path, str(int(number)), moment]
    assert subprocess.run(command, check=False).returncode == -number
    assert list(tmp_path.iterdir()) == [source.path]


def test_an_export_works_on_a_disk_without_nameless_files(source, tmp_path, monkeypatch):
    def as_on_fat(path, flags, *rest, real=os.open):
        if flags & os.O_TMPFILE == os.O_TMPFILE:
            raise OSError(errno.EOPNOTSUPP, "Operation not supported")
        return real(path, flags, *rest)

    monkeypatch.setattr(os, "open", as_on_fat)
    export_people(source, file := tmp_path / "export.db", source.people())
    assert Store(file).people() == source.people()
    assert set(tmp_path.iterdir()) == {source.path, file}


def test_an_export_overwrites_nothing(source):
    with pytest.raises(InputError, match="already exists"):
        export_people(source, source.path, source.people()[:1])
    assert source.count() == 3


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE samples SET data = x'00' WHERE sample_id = 4",
        "UPDATE people SET person_id = 'Cher' WHERE first_name = 'Cher'",
    ],
)
def test_a_damaged_export_adds_nobody(source, target, monkeypatch, damage):
    monkeypatch.setattr(transfer, "_PEOPLE_AT_ONCE", 1)
    with closing(sqlite3.connect(source.path)) as connection:
        connection.executescript(damage)
    with pytest.raises(StoreError, match=r"source\.db: is damaged"):
        import_people(target, source.path)
    assert not target.path.exists()


def test_a_missing_export_is_named(target, tmp_path):
    with pytest.raises(InputError, match=r"gone\.db: no such file"):
        import_people(target, tmp_path / "gone.db")


@pytest.mark.parametrize("damage", ["zeros", "cut short"])
def test_salvage_rescues_what_is_whole_and_leaves_the_file_alone(source, target, damage):
    contents = source.path.read_bytes()
    start = contents.index(face(20).data.tobytes()[20_000:20_008])
    rest = bytes(5000) + contents[start + 5000 :] if damage == "zeros" else b""
    source.path.write_bytes(damaged := contents[:start] + rest)
    with pytest.raises(StoreError, match="--salvage"):
        import_people(target, source.path)
    rescued = {person.name: person for person in import_people(target, source.path, salvage=True)}
    assert [kept.data.tobytes() for kept in target.missing("face", "new")] == [
        sample.data.tobytes() for sample in samples_of(1)[:2]
    ]
    assert not rescued["Tom Baker"].has_face
    assert source.path.read_bytes() == damaged
    target.database.check()
