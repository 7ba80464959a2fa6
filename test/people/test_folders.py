import pytest

from personid_ros.errors import InputError
from personid_ros.people.folders import media_in, owner, person_folders


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_links_are_followed_once_and_never_up_to_the_other_people(tmp_path):
    make(tmp_path, "people/Tom/tom.jpg", "disk/jane/a.jpg", "disk/holiday/b.jpg")
    (jane := tmp_path / "people/Jane").symlink_to(tmp_path / "disk/jane")
    targets = {"more": "disk/holiday", "same": "disk/holiday", "all": "people", "up": "disk"}
    for name, target in {**targets, "self": "disk/jane"}.items():
        (jane / name).symlink_to(tmp_path / target)
    assert [path.name for path in person_folders(tmp_path / "people")] == ["Jane", "Tom"]
    assert list(media_in(jane)) == [jane / "a.jpg", jane / "more/b.jpg"]


@pytest.mark.parametrize(
    "name",
    ["Jane Miller", "Jane_Miller_2", "Jane Miller (2)", "Jane Miller - Copy", "Jane Miller1"],
)
def test_a_counter_is_no_part_of_a_name(tmp_path, name):
    assert owner(tmp_path / f"{name}.jpg") == "Jane Miller"


@pytest.mark.parametrize(
    "names",
    [
        ["IMG_0001.jpg", "IMG 2.jpg"],
        ["left.jpg", "right.jpg", "hello.wav"],
        ["jane1.jpg", "jane2.jpg"],
        ["WhatsApp Image 2024-05-01 at 10.00.00.jpeg", "New Recording 3.m4a"],
    ],
)
def test_one_persons_files_are_not_taken_for_badges(tmp_path, names):
    make(tmp_path, *names)
    with pytest.raises(InputError, match="add --name"):
        person_folders(tmp_path)
