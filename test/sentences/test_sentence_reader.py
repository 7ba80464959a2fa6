import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from personid_ros.belief.checks import checked_event
from personid_ros.belief.sentences import LONGEST_SENTENCE, languages, read_sentence
from personid_ros.errors import InputError
from personid_ros.values import DialogueEvent

FIRST, LAST = "ask_first_name", "ask_last_name"
SPELL_FIRST, SPELL_LAST = "spell_first_name", "spell_last_name"
QUESTIONS = ("none", "greet", "confirm", FIRST, LAST, SPELL_FIRST, SPELL_LAST, "offer_enrollment")


def read(text, asked="none", **options):
    events = read_sentence(text, asked=asked, **options)
    return "; ".join(f"{one.kind} {one.first_name}/{one.last_name}" for one in events)


def forms(text):
    plain = re.sub(r"[.,?!]", "", text)
    return text, plain, plain.lower(), plain.upper(), text.replace("'", "’")


@pytest.mark.parametrize(
    ("asked", "text", "expected"),
    [
        ("none", "Hi, I'm Jane Miller.", "spoken Jane/Miller"),
        ("none", "I'm here to see John Miller, my name is Priya.", "spoken Priya/"),
        ("none", "I'm John's sister, I'm Ines.", "spoken Ines/"),
        ("none", "I'm Dr. Anna Schmidt from the clinic.", "spoken Anna/Schmidt"),
        ("none", "I'm Mrs. Patel.", "spoken /Patel"),
        ("none", "My name is Jan van der Berg.", "spoken Jan/van der Berg"),
        (
            "none",
            "My first name is Mary Ann and my surname is Lee.",
            "spoken Mary Ann/; spoken /Lee",
        ),
        ("none", "I'm Zoë O'Brien-Sø.", "spoken Zoë/O'Brien-Sø"),
        ("none", "My name is प्रिया.", "spoken प्रिया/"),
        ("none", "Peter Novak here.", "spoken Peter/Novak"),
        ("none", "This is Fatima speaking.", "spoken Fatima/"),
        ("none", "I'm Jon, J O N.", "spoken Jon/; spelled Jon/"),
        ("none", "I'm Jo Smyth, that's S-M-Y-T-H.", "spoken Jo/Smyth; spelled /Smyth"),
        ("none", "No, I'm not John Miller.", "rejected John/Miller"),
        ("greet", "It's Joanna, not Joanne.", "spoken Joanna/; rejected Joanne/"),
        ("none", "He said it's upstairs, I'm Tom by the way.", "spoken Tom/"),
        ("confirm", "No, I'm not John, I'm James.", "rejected John/; spoken James/"),
        ("none", "The name's Bond, James Bond.", "spoken James/Bond"),
        ("none", "I'm Grace Hopper and I'm early.", "spoken Grace/Hopper"),
        ("none", "I'm Jo Smith, J O S M Y T H.", "spoken Jo/Smith; spelled Jo/Smyth"),
        (SPELL_LAST, "M I L, no, M U L L E R.", "spelled /Muller"),
        ("none", "Hello, Diane Fletcher, I have a meeting.", "spoken Diane/Fletcher"),
        ("confirm", "Carol, not Caroline.", "spoken Carol/; rejected Caroline/"),
        ("none", "I'm Du Juan.", "spoken Du/Juan"),
        ("confirm", "No, it's James.", "rejected /; spoken James/"),
        ("confirm", "Yes, that's me.", "confirmed /"),
        ("confirm", "Right.", "confirmed /"),
        ("confirm", "I am.", "confirmed /"),
        ("confirm", "I'm not.", "rejected /"),
        ("confirm", "Yeah, that's not me.", "rejected /"),
        ("greet", "Hello, that's not me.", "rejected /"),
        (FIRST, "Um, Will.", "spoken Will/"),
        (FIRST, "Aisha Khan, and yours?", "spoken Aisha/Khan"),
        (LAST, "It's Garcia Lopez.", "spoken /Garcia Lopez"),
        (LAST, "Young.", "spoken /Young"),
        (LAST, "I'm Jane Miller.", "spoken Jane/Miller"),
        (SPELL_FIRST, "A, double N, A.", "spelled Anna/"),
        (SPELL_FIRST, "T as in Tom, oh, M.", "spelled Tom/"),
        (SPELL_FIRST, "Zulu Oscar Echo.", "spelled Zoe/"),
        (SPELL_FIRST, "Zoe.", "spoken Zoe/"),
        (SPELL_LAST, "It's K-R-U-E-G-E-R, thanks.", "spelled /Krueger"),
    ],
)
def test_reads_with_and_without_capitals_and_punctuation(asked, text, expected):
    for form in forms(text):
        assert read(form, asked) == expected, form


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I'm here to see John Miller.",
        "This is my friend Anna.",
        "Hi, this is Anna.",
        "I'm John's sister.",
        "I'm John Miller's sister.",
        "im johns sister",
        "I'm James' brother.",
        "I'm Chris' next patient.",
        "I'm Tom and Anna's son.",
        "Her name is Maria.",
        "Its name is Grand Hotel.",
        "Is my name John?",
        "Tom, I'm hungry.",
        "May I have the menu?",
        "They're here.",
        "Mmm.",
        "O. K.",
        "Good-bye.",
        "No parking.",
        "I'm texting Claire.",
        "Hello Pepper, I'm here.",
        "It's right downstairs.",
        "Correct me if I'm wrong.",
        "I sent it to the wrong person.",
        "My son's name is Tom.",
        "Her last name is Smith.",
        "Is John here?",
        "Do you think I'm Kevin?",
        "He said, hello, I'm Kevin.",
        "Don't say my name is Kevin.",
        "Hello, Pepper.",
        "Thanks, John.",
        "John, come here.",
        "I'm fine.",
        "I'm Italian.",
        "I'm looking for the lift.",
        "Call me a taxi.",
        "Hello.",
        "Thanks.",
        "Nice weather.",
        "Oh, I see.",
        "No idea.",
        "Right, where is the lift?",
    ],
)
def test_no_question_makes_a_name_of_these(text):
    for asked in QUESTIONS:
        for form in forms(text):
            assert read(form, asked) == "", (asked, form)


@pytest.mark.parametrize("asked", [one for one in QUESTIONS if one != "confirm"])
def test_yes_and_no_answer_only_confirm(asked):
    assert read("Yes.", asked) == read("No, I'm not.", asked) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Yes?",
        "Yes, please.",
        "Yeah, no.",
        "Yes, I'm his brother.",
        "Yes, I'm John's sister.",
        "John?",
    ],
)
def test_a_doubtful_answer_confirms_nothing(text):
    assert read(text, "confirm") == ""


def test_a_bare_name_needs_a_question():
    assert read("Jane Miller.") == ""


def test_an_ordinary_word_is_a_name_with_a_capital_or_an_enrolled_owner():
    assert read("i'm meadow") == ""
    assert read("I'm Meadow.") == read("i'm meadow", names={"meadow"}) == "spoken Meadow/"


def test_an_enrolled_namesake_does_not_make_a_state_a_name():
    names = {"fine", "early", "fed", "good", "hello"}
    for text in ("i'm fine", "I'm early.", "i'm fed up", "good", "hello"):
        assert read(text, FIRST, names=names) == read(text, LAST, names=names) == ""


def test_the_enrolled_names_are_only_asked_for_membership():
    class Names:
        def __contains__(self, word):
            return word == "meadow"

    assert read_sentence("i'm meadow", names=Names()) == [DialogueEvent(0.0, "spoken", "Meadow")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Secret " * 286, {}, "at most 2000 characters"),
        ("Secret", {"asked": "Secret"}, "must be one of none, greet"),
        ("Secret", {"language": "../Secret"}, "must be one of en"),
    ],
)
def test_refuses_without_repeating_the_input(text, options, message):
    with pytest.raises(InputError, match=message) as error:
        read_sentence(text, **options)
    assert "Secret" not in str(error.value)


def test_reads_to_the_end_of_the_longest_sentence():
    assert read("I'm Jane.".rjust(LONGEST_SENTENCE)) == "spoken Jane/"


@pytest.mark.parametrize("language", languages())
def test_each_language_loads(language):
    assert read_sentence("", language=language) == []


WORDS = "I'm|my name is|not|no|yes|it's|Dr.|van|Jane|miller|here|a|K-R|double|as in|um|said|,|.|?"
PIECES = st.sampled_from(WORDS.split("|"))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(PIECES | st.text(max_size=60), max_size=25), st.sampled_from(QUESTIONS))
def test_any_text_gives_events_that_the_user_model_accepts(pieces, asked):
    for event in read_sentence(" ".join(pieces), asked=asked):
        assert checked_event(event) == event
        assert event.name or asked in ("confirm", "greet")


@pytest.mark.parametrize(
    ("text", "confirms"),
    [
        ("Yes, I'm here to see John Miller.", False),
        ("yes i have a parcel for mr miller", False),
        ("Yes, I'm here to see Jane.", True),
        ("Yes, John Miller.", True),
        ("Yes, I'm John Miller.", True),
    ],
)
def test_a_yes_is_no_confirmation_if_the_guess_is_then_someone_else(text, confirms):
    events = read_sentence(text, asked="confirm", guess="John Miller")
    assert ("confirmed" in [event.kind for event in events]) == confirms
