import json
import shutil

import pytest

from personid_ros.cli.main import main
from personid_ros.people.store import Store


@pytest.fixture
def run(tmp_path, capsys):
    def run(*words):
        status = main([*map(str, words), "--store", str(tmp_path / "people.db"), "--json"])
        out, err = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], err.splitlines()

    return run


@pytest.fixture
def folder(shared, tmp_path):
    root = tmp_path / "people"
    for name, person in ("Jane_Miller", "p01"), ("Zoe\u0308 Kru\u0308ger", "p02"), ("Cher", "p03"):
        (root / name / "holiday").mkdir(parents=True)
        first, second, *_ = sorted((shared / "data/faces/caltech" / person).iterdir())
        shutil.copy(first, root / name / "IMG 1.JPG")
        shutil.copy(second, root / name / "holiday" / "beach.jpeg")
    strays = ".DS_Store", "Cher/._IMG 1.JPG", "Cher/Thumbs.db", "Cher/@eaDir/a.jpg", ".git/a.jpg"
    for stray in (*strays, "__MACOSX/Cher/a.jpg", "notes.txt"):
        (root / stray).parent.mkdir(parents=True, exist_ok=True)
        (root / stray).write_text("stray")
    return root


def test_a_folder_as_people_keep_it_enrols_once(run, folder, neural):
    status, lines, err = run("enroll", folder)
    assert (status, err) == (0, [])
    assert [line["name"] for line in lines] == ["Cher", "Jane Miller", "Zoë Krüger"]
    again = run("enroll", folder)[1]
    assert again == [{**line, "status": "unchanged"} for line in lines]


def test_a_bad_file_or_an_empty_folder_is_named_and_stops_nobody_else(run, folder, neural):
    (folder / "Cher" / "broken.jpg").write_text("not a photo")
    (folder / "Ann Empty").mkdir()
    shutil.copy(folder / "Cher" / "IMG 1.JPG", folder / "loose.jpg")
    status, lines, err = run("enroll", folder)
    assert (status, len(lines), len(err)) == (1, 3, 3)
    for line, cause in zip(err, ["loose.jpg", "Ann Empty", "broken.jpg"], strict=True):
        assert cause in line


def test_a_change_of_back_end_loses_nobody(run, folder, shared, neural):
    assert run("enroll", folder, "--backend", "classic")[0] == 0
    photo = sorted((shared / "data/faces/caltech/p01").iterdir())[5]
    status, _, [line] = run("enroll", photo, "--name", "Someone New", "--backend", "neural")
    assert status == 1
    assert "already enrolled as Jane Miller" in line


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "give a folder"),
        (["gone"], "gone: No such file"),
        (["gone.wav", "--name", "Jane"], "gone.wav: No such file"),
        (["notes.txt", "--name", "Jane"], "not that of a photo"),
        (["notes.txt"], "Add --name"),
        (["."], "add --name"),
        (["notes.txt", "--name", "x" * 201], "at most 200"),
        (["--name", " "], "at least one letter"),
    ],
)
def test_bad_input_gets_one_line_and_stores_nothing(run, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("Jane")
    status, lines, [line] = run("enroll", *words)
    assert (status, lines, cause in line) == (1, [], True)
    assert not (tmp_path / "people.db").exists()


def test_a_name_alone_is_kept_when_that_is_asked_for(run, tmp_path):
    statuses = [run("enroll", "--name", "Cher", "--only", "name")[1][0]["status"] for _ in "12"]
    assert statuses == ["enrolled", "unchanged"]
    assert Store(tmp_path / "people.db").count() == 1


def test_a_flat_folder_of_badges_enrols_a_person_for_each_file(run, shared, tmp_path, neural):
    (root := tmp_path / "badges").mkdir()
    names = ["Miller, Jane.jpg", "Dr. Anna Schmidt.JPG", "王小红.jpg", "Cher.jpg", "IMG_0042.jpg"]
    people = sorted((shared / "data/faces/caltech").iterdir())
    for name, person in zip(names, people, strict=False):
        shutil.copy(min(person.iterdir()), root / name)
    shutil.copy(max(people[0].iterdir()), root / "Jane_Miller (2).jpg")
    (root / "Bob Broken.jpg").write_text("not a photo")
    status, lines, err = run("enroll", root)
    assert [(line["name"], line["status"]) for line in lines] == [
        ("Cher", "enrolled"),
        ("Anna Schmidt", "enrolled"),
        ("Jane Miller", "enrolled"),
        ("Jane Miller", "updated"),
        ("王小红", "enrolled"),
    ]
    assert status == 1
    assert "IMG_0042.jpg: its name is no person's" in err[0]
    assert "Bob Broken.jpg: not an image" in err[1]


def test_a_link_that_leads_nowhere_is_named_and_stops_nobody(run, folder, neural):
    (folder / "Cher" / "archive").symlink_to(folder / "unmounted")
    (folder / "Cher" / "loop.jpg").symlink_to("loop.jpg")
    status, lines, err = run("enroll", folder)
    assert (status, len(lines), len(err)) == (1, 3, 2)
    assert "loop.jpg: Too many levels" in err[0]
    assert "archive: No such file" in err[1]
