import io
import json
import subprocess
import sys
from datetime import timedelta

import numpy as np
import pytest

from personid_ros.cli.main import main
from personid_ros.evaluation.demo.characters import NEWCOMER
from personid_ros.face.classic import ClassicFaces
from personid_ros.face.photo import faces_in
from personid_ros.media.images import read_photo
from personid_ros.people import days
from personid_ros.people.store import Store
from personid_ros.values import Sample


def crop(level):
    return Sample("face", np.full((112, 112, 3), level, np.uint8), "old", np.float32([1, 0]))


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "people.db")
    store.add("Zoë", "Krüger", [crop(1)])
    store.add("Tom", "Baker", [crop(2)], typed=False, encounter="e1")
    return store


@pytest.fixture
def people(store, capsys):
    def run(*words, store=store):
        status = main(["people", *map(str, words), "--store", str(store.path), "--json"])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err

    return run


def names(store):
    return [person.name for person in store.people()]


def test_list_is_sorted_by_name(people):
    status, lines, _ = people("list")
    assert (status, [line["name"] for line in lines]) == (0, ["Tom Baker", "Zoë Krüger"])


def test_list_loads_no_heavy_library(store):
    code = "import sys, personid_ros.cli.main as m; m.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "people", "list", "--store", store.path]
    words = set(subprocess.check_output(command, text=True).split())
    assert "Baker" in words
    assert words.isdisjoint({"cv2", "av", "onnxruntime", "scipy", "sklearn", "rclpy", "rich"})


def test_forget_needs_consent_and_an_exact_name(people, store):
    assert "add --yes" in people("forget", "Tom Baker")[2]
    assert "did you mean 'Tom Baker'" in people("forget", "Tom", "--yes")[2]
    assert store.count() == 2
    assert people("forget", "tom", "baker", "--yes")[1][0]["name"] == "Tom Baker"
    assert b"Baker" not in store.path.read_bytes()


@pytest.mark.parametrize(("answer", "left"), [("y\n", 1), ("\n", 2), ("", 2)])
def test_at_a_terminal_forget_asks(people, store, monkeypatch, answer, left):
    monkeypatch.setattr(sys, "stdin", keyboard := io.StringIO(answer))
    monkeypatch.setattr(keyboard, "isatty", lambda: True)
    assert "Really forget Tom Baker?" in people("forget", "Tom Baker")[2]
    assert store.count() == left


def test_rename_and_merge(people, store):
    assert people("rename", "Tom Baker", "Thomas Baker")[1][0]["typed"]
    assert people("merge", "Thomas Baker", "Zoë Krüger", "--yes")[0] == 0
    assert names(store) == ["Thomas Baker"]
    assert store.count_missing("face", "new") == 2


def test_history_and_undo(people, store):
    [entry] = people("history")[1]
    assert "forget Tom Baker" in people("undo")[2]
    assert people("undo", entry["encounter"], "--yes")[0] == 0
    assert names(store) == ["Zoë Krüger"]


def test_one_person_moves_to_a_robot_that_knows_a_namesake(people, tmp_path):
    (other := Store(tmp_path / "other.db")).add("Tom", "Baker", [])
    assert people("export", tmp_path / "tom.db", "Tom Baker")[0] == 0
    assert "pics.html is a personid store" in people("export", tmp_path / "pics.html")[-1]
    status, [line], err = people("import", tmp_path / "tom.db", store=other)
    assert (status, line["status"], names(other)) == (0, "imported", ["Tom Baker"] * 2)
    assert "personid people merge" in err


def test_rebuild_builds_what_is_missing_once(people):
    assert [people("rebuild", "--backend", "classic")[1][0]["built"] for _ in "12"] == [2, 0]


def test_a_damaged_store_gets_one_line(people, store):
    store.path.write_bytes(store.path.read_bytes()[:5000])
    status, lines, err = people("list")
    assert (status, lines, err.count("\n")) == (1, [], 1)
    assert f"{store.path}: is damaged" in err


def test_list_searches_sorts_and_gives_the_last_day(people, store):
    store.mark_seen([store.people()[0].person_id])
    seen = [(line["name"], bool(line["last_seen"])) for line in people("list", "--sort=recent")[1]]
    assert seen == [("Zoë Krüger", True), ("Tom Baker", False)]
    assert [line["name"] for line in people("list", "kruger")[1]] == ["Zoë Krüger"]


def test_a_sample_is_shown_saved_and_removed(people, store, tmp_path):
    [line] = people("show", "Tom Baker", "--save", tmp_path / "tom")[1]
    assert np.array_equal(read_photo(line["file"]), crop(2).data)
    assert "never overwritten" in people("show", "Tom Baker", "--save", tmp_path / "tom")[2]
    assert "add --yes" in people("remove", "Tom Baker", line["sample_id"])[2]
    for wrong in (line["sample_id"], 10**30):
        assert "no such sample" in people("remove", "Zoë Krüger", wrong, "--yes")[2]
    assert not people("remove", "Tom Baker", line["sample_id"], "--yes")[1][0]["has_face"]
    flagged = people("check", "--backend", "classic")[1]
    assert [(one["name"], one["kind"]) for one in flagged] == [(n, "poor") for n in names(store)]


def test_add_uses_the_good_files_and_names_the_bad(people, store, tmp_path):
    (bad := tmp_path / "bad.jpg").write_text("not a photo")
    mirrored = np.ascontiguousarray(read_photo(NEWCOMER.photo)[:, ::-1])
    store.add("Ann", "Lee", [faces_in(ClassicFaces(), mirrored)[0].sample])
    status, [line], error = people("add", "Ann Lee", bad, NEWCOMER.photo, "--backend=classic")
    assert (status, line["status"], "bad.jpg: not an image" in error) == (1, "updated", True)
    assert len(people("show", "Ann Lee")[1]) == 2


def test_prune_lists_first(people, store, monkeypatch, tmp_path):
    later = days.today() + timedelta(100)
    monkeypatch.setattr(days, "today", lambda: later)
    store.mark_seen([store.people()[0].person_id])
    assert "give --days" in people("prune", "--yes")[2]
    status, [line], error = people("prune", "--days", 30)
    assert (status, line["name"], "add --yes" in error) == (1, "Tom Baker", True)
    assert people("prune", "--days", 30, "--dry-run", "--yes")[:2] == (0, [line])
    assert store.count() == 2
    (file := tmp_path / "robot.yaml").write_text(
        "people: {ros__parameters: {forget_after_days: 9}}"
    )
    (other := tmp_path / "other.yaml").write_text("people: {ros__parameters: {store: other.db}}")
    assert "give that as --store" in people("prune", "--days=9", "--params-file", other, "-y")[2]
    lines = people("prune", "--params-file", file, "--yes")[1]
    assert [line["status"] for line in lines] == ["overdue", "forgotten"]
    assert names(store) == ["Zoë Krüger"]
