import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.belief.names import Match, Name, NameIndex


def match(one, other):
    return Name.of(one).match(Name.of(other))


@pytest.mark.parametrize(
    ("enrolled", "heard"),
    [
        ("Zoë", "z o e"),
        ("Krüger", "K R U E G E R"),
        ("Krüger", "K-R-U-G-E-R"),
        ("Krüger", unicodedata.normalize("NFD", "KRÜGER")),
        ("O\u2019Brien", "o'brien"),
        ("O\u02bbBrien", "OBrien"),
        ("Anne-Marie", "anne marie"),
        ("Weiß", "WEISS"),
        ("Łukasz", "lukasz"),
        ("Søren", "Soeren"),
        ("İrem", "irem"),
        ("Nguyễn", "Nguyen"),
        ("Jane", "\ufeff Jane.\u00a0\r\n"),
        ("Jane", "\uff2a\uff41\uff4e\uff45"),
        ("Иван", "ИВАН"),
        ("Γιώργος", "ΓΙΩΡΓΟΣ"),
        ("李", " 李"),
        ("민준", unicodedata.normalize("NFD", "민준")),
    ],
)
def test_ways_of_writing_one_name_are_the_same(enrolled, heard):
    assert match(enrolled, heard) is match(heard, enrolled) is Match.SAME


@pytest.mark.parametrize(
    ("enrolled", "heard"),
    [
        ("Jane", "Jayne"),
        ("Miller", "Millar"),
        ("Catherine", "Kathryn"),
        ("Sarah", "Sara"),
        ("Anne", "Ann"),
        ("Smith", "Smyth"),
        ("Иван", "Ivan"),
    ],
)
def test_names_that_sound_the_same_are_alike(enrolled, heard):
    assert match(enrolled, heard) is Match.ALIKE


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Jane", "John"),
        ("Jane", "June"),
        ("Maria", "Mario"),
        ("Michael", "Michelle"),
        ("Daniel", "Danielle"),
        ("Guest 1", "Guest 2"),
        ("李", "王"),
        ("राम", "रीमा"),
        ("", ""),
    ],
)
def test_different_names_are_not_alike(one, other):
    assert match(one, other) < Match.ALIKE


def test_one_word_of_a_long_name_is_close():
    assert match("García López de Haro", "Garcia") is Match.CLOSE


names = st.text("aeijlmnyü -李", max_size=8) | st.text(max_size=6)


@given(st.lists(names, max_size=12), names.filter(lambda text: Name.of(text).key))
def test_the_index_grades_as_single_comparisons_do(enrolled, heard):
    index = NameIndex(enrolled)
    grades = index.match(Name.of(heard))[index.rows]
    assert grades.tolist() == [match(heard, name) for name in enrolled]
