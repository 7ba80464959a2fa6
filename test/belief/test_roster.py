import pytest

from personid_ros.belief.roster import Roster
from personid_ros.values import Person

NAMES = [("王小红", ""), ("李", "明"), ("Jane", "Miller"), ("Dr.", "Eva Roth")]
NAMES += [("Ann", "Alee"), ("Anna", "Lee")]
ROSTER = Roster([Person(f"p{n}", *name) for n, name in enumerate(NAMES)])


@pytest.mark.parametrize(
    ("said", "owner"),
    [
        (("小红", "王"), 0),
        (("王", "小红"), 0),
        (("李明", ""), 1),
        (("Dr. Jane", "Miller"), 2),
        (("Miller, Jane", ""), 2),
        (("JaneMiller", ""), 2),
        (("Eva", "Roth"), 3),
        (("Ann", "Alee"), 4),
    ],
)
def test_a_whole_name_finds_its_owner(said, owner):
    assert ROSTER.split(*said) == NAMES[owner]


@pytest.mark.parametrize("said", [("AnnaLee", ""), ("Jane", ""), ("", "Miller"), ("Dr.", "Miller")])
def test_part_of_a_name_or_one_that_fits_two_people_is_kept(said):
    assert ROSTER.split(*said) == said
