import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.errors import InputError
from personid_ros.people.names import (
    LONGEST_NAME,
    find_person,
    is_person_id,
    new_person_id,
    split_name,
)
from personid_ros.values import Person

PEOPLE = [
    Person("p1", "Zoë", "Krüger"),
    Person("p2", "Jane", "O'Neil"),
    Person("p3", "Tom", "Baker"),
    Person("p4", "Tom", "Baker"),
    Person("p5", "王", "小红"),
    Person("p6", "Dr.", "Anna Lee"),
    Person("p7", "Ann", "Alee"),
]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Jane_Miller", ("Jane", "Miller")),
        ("\ufeff Jane \u00a0Miller\r\n", ("Jane", "Miller")),
        ("Zoe\u0308 Kru\u0308ger", ("Zoë", "Krüger")),
        ("Ludwig van Beethoven", ("Ludwig", "van Beethoven")),
        ("Cher", ("Cher", "")),
        ("Dr. Anna Schmidt", ("Anna", "Schmidt")),
        ("Prof. Dr. med. Anna von Berg, PhD", ("Anna", "von Berg")),
        ("Miller, Jane", ("Jane", "Miller")),
        ("van der Berg,Mrs Jan", ("Jan", "van der Berg")),
        ("Jane Miller M.D.", ("Jane", "Miller")),
        ("John Smith, Jr.", ("John", "Smith Jr.")),
        ("Smith, John, III", ("John", "Smith III")),
        ("Mrs. Smith", ("Mrs. Smith", "")),
        ("Dr. Prince Adeyemi", ("Prince", "Adeyemi")),
        ("Do, Anh Thi", ("Anh", "Thi Do")),
        ("Karim, Md. Abdul", ("Md.", "Abdul Karim")),
        ("MS Dhoni", ("MS", "Dhoni")),
        ("山田\u3000太郎", ("山田", "太郎")),
        ("نیک\u200cبخت", ("نیک\u200cبخت", "")),
    ],
)
def test_names_as_people_type_them(typed, name):
    assert split_name(typed) == name


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" _ ", "at least one letter"),
        ("x" * (LONGEST_NAME + 1), "at most"),
        ("Jane\x1b[2J", "control character"),
        ("Zo\udceb", "not UTF-8"),
    ],
)
def test_what_is_no_name_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        split_name(typed)


WORDS = ["Dr.", "MS", "Md.", "PhD", "Jr.", "van", "Ann", "Lee", "and", "(", ")", '"', ",", " ", " "]


@given(st.text(max_size=20) | st.lists(st.sampled_from(WORDS)).map(" ".join))
def test_a_stored_name_is_stable_and_is_found_as_it_was_typed(typed):
    try:
        person = Person("", *split_name(typed))
    except InputError:
        return
    assert split_name(person.name) == (person.first_name, person.last_name)
    assert find_person([person], typed) == person


@pytest.mark.parametrize(
    ("typed", "index"),
    [
        ("ZOE\u0308_krüger", 0),
        ("jane o\u2019neil", 1),
        ("p4", 3),
        ("O'Neil, Jane", 1),
        ("王小红", 4),
        ("Anna Lee", 5),
        ("Ann Alee", 6),
        ("ZoëKrüger", 0),
    ],
)
def test_a_person_is_found_by_name_or_id(typed, index):
    assert find_person(PEOPLE, typed) == PEOPLE[index]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("Tom Baker", "p3, p4"), ("annalee", "p6, p7"), ("Zoe Kruger", "did you mean 'Zoë Krüger'")],
)
def test_a_doubtful_name_is_never_guessed(typed, cause):
    with pytest.raises(InputError, match=cause):
        find_person(PEOPLE, typed)


def test_ids_are_opaque():
    assert is_person_id(new_person_id())
    assert new_person_id() != new_person_id()
