import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reception import PEOPLE, Reception, face

from personid_ros.errors import InputError
from personid_ros.values import Person


def meeting(people=PEOPLE, **evidence):
    return Reception(people).scene(face("a")).looks_like(**evidence)


def crowd(size):
    draw = random.Random(0).choices
    names = ("".join(draw("aeioubdfgklmnprst", k=7)) for _ in range(2 * size))
    return [*PEOPLE, *(Person(f"p{n}", next(names), next(names)) for n in range(size))]


@pytest.mark.parametrize("others", [0, 20, 2000])
@pytest.mark.parametrize(
    ("names", "who"),
    [
        (("Jane", "Miller"), "jane"),
        (("Jayne", "Millar"), "jane"),
        (("Jane Miller",), "jane"),
        (("Miller", "Jane"), "jane"),
        (("z o e", "K R U E G E R"), "zoe"),
        (("cher",), "cher"),
    ],
)
def test_a_confirmed_name_alone_identifies(names, who, others):
    reception = Reception(crowd(others)).says("confirmed", *names, confidence=0.9)
    assert (reception.user.status, reception.user.person_id) == ("known", who)


def test_names_confirmed_one_by_one_identify():
    reception = Reception().says("confirmed", "Jane")
    assert reception.user.status == "unsure"
    assert reception.says("confirmed", "", "Smith").user.person_id == "smith"


def test_a_name_in_another_script_identifies():
    people = [Person("li", "明", "李"), Person("wang", "明", "王")]
    assert Reception(people).says("confirmed", "李明").user.person_id == "li"


def test_a_later_confirmation_corrects_an_earlier_one():
    reception = Reception().says("confirmed", "Jane", "Smith").says("confirmed", "John", "Miller")
    assert reception.user.person_id == "john"


def test_a_recognisers_full_confidence_only_earns_a_question():
    reception = Reception().says("spoken", "Jayne", "Millar", confidence=1.0)
    user = reception.user
    assert (user.status, user.first_name, user.next_action) == ("unsure", "", "confirm")
    assert user.hypotheses[0].person_id == "jane"
    assert reception.says("confirmed").user.person_id == "jane"


def test_of_two_janes_the_right_one_is_asked_for():
    reception = Reception().says("spoken", "Jayne", confidence=1.0)
    assert reception.user.next_action == "ask_last_name"
    user = reception.says("spoken", "", "Smyth").user
    assert (user.next_action, user.hypotheses[0].person_id) == ("confirm", "smith")


def test_rejecting_one_jane_leaves_the_other():
    reception = Reception().says("spoken", "Jane").says("rejected", "Jane", "Miller")
    assert reception.user.hypotheses[0].person_id == "smith"
    assert reception.chance("smith") > 0.5


def test_namesakes_are_told_apart_by_face_or_id():
    twins = [Person(who, "Jane", "Miller", has_face=True) for who in ("one", "two")]
    reception = Reception(twins).says("confirmed", "Jane", "Miller")
    assert (reception.user.status, reception.user.next_action) == ("unsure", "none")
    assert reception.says("confirmed", person_id="two").user.person_id == "two"
    assert meeting(twins, one=2).says("confirmed", "Jane", "Miller").user.person_id == "one"


@pytest.mark.parametrize("heard", [("John", "Miller"), ("Tom", "Baker"), ("Zoe", "Kruger")])
def test_a_clear_face_outweighs_one_misheard_name(heard):
    assert meeting(smith=12).says("spoken", *heard, confidence=1.0).user.person_id == "smith"


def test_one_wrong_confirmation_does_not_rename_a_clear_face():
    reception = meeting(smith=12).says("confirmed", "John", "Miller")
    assert reception.user.person_id == "smith"


@pytest.mark.parametrize("against", [-1.5, -4, -12])
@pytest.mark.parametrize("stranger_prior", [0.01, 0.5])
def test_a_stranger_does_not_become_someone_by_insisting(against, stranger_prior):
    reception = Reception(stranger_prior=stranger_prior).scene(face("a")).looks_like(john=against)
    for kind in ("spoken", "spelled", "confirmed") * 3:
        assert reception.says(kind, "John", "Miller", person_id="john").user.status != "known"


@pytest.mark.parametrize("how", [{"person_id": "jane"}, {"first_name": "Jane"}, {}])
def test_a_rejected_name_is_not_offered_again_whatever_the_face_says(how):
    reception = meeting(jane=25).says("rejected", **how)
    for step in range(300):
        user = reception.looks_like(jane=25 + step).says("spoken", "Jane", "Miller").user
        assert (user.status, user.first_name) != ("known", "Jane")
        assert user.next_action not in ("confirm", "greet")


@pytest.mark.parametrize("kind", ["spelled", "confirmed"])
def test_a_mistaken_rejection_can_be_taken_back(kind):
    reception = meeting(jane=12).says("rejected", "Jane", "Miller")
    assert reception.says(kind, "Jane", "Miller").user.person_id == "jane"


@pytest.mark.parametrize("names", [("Jan", "Miller"), ("Jane", "Millar")])
def test_a_stranger_who_spells_a_similar_name_is_not_taken_for_its_owner(names):
    reception = Reception().says("spelled", *names).says("confirmed", *names)
    assert (reception.user.status, reception.user.next_action) == ("unsure", "confirm")
    # If it was only the spelling that was misheard, the question settles it.
    assert reception.says("confirmed").user.person_id == "jane"
    look_alike = meeting(jane=12).says("rejected", "Jane", "Miller")
    assert look_alike.says("spelled", *names).user.status != "known"


def test_a_name_that_was_stored_by_ear_need_not_be_spelled_the_same():
    reception = Reception([Person("jane", "Jayne", "Miller", typed=False)])
    reception.says("spelled", "Jane", "Miller").says("confirmed", "Jane", "Miller")
    assert reception.user.person_id == "jane"


def test_a_look_alike_can_become_themselves():
    reception = meeting(jane=20).says("rejected").says("spoken", "Zoe", "Kruger")
    assert reception.user.next_action == "confirm"
    assert reception.says("confirmed").user.person_id == "zoe"


def test_a_stranger_is_asked_their_name_and_offered_enrolment():
    reception = meeting(PEOPLE[:3])
    assert (reception.user.status, reception.user.next_action) == ("unknown", "ask_first_name")
    assert reception.says("spoken", "Tom").user.next_action == "ask_last_name"
    assert reception.says("unknown_word").user.next_action == "spell_last_name"
    assert reception.says("spelled", "", "W U").user.next_action == "offer_enrollment"
    assert reception.says("rejected", "", "Wu").user.status == "unknown"


def test_a_question_that_gets_no_answer_is_not_repeated():
    reception = meeting(PEOPLE[:3]).says("spoken", "Björk").says("spoken")
    assert reception.user.next_action == "offer_enrollment"
    assert meeting(PEOPLE[:3]).says("spoken").says("spoken").user.next_action == "none"


@given(st.randoms(), st.floats(-8, 8))
def test_the_questions_end_whatever_the_answers(luck, evidence):
    reception, asked = meeting(jane=evidence), []
    while (action := reception.user.next_action) not in ("greet", "offer_enrollment", "none"):
        question = action, reception.user.hypotheses[0].person_id * (action == "confirm")
        assert question not in asked
        asked.append(question)
        kind = "spoken" if action.startswith("ask") else "spelled"
        name = luck.choice(["Jane", "Miller", "Smyth", "Tom", "", "..."])
        if action == "confirm":
            reception.says(luck.choice(["confirmed", "rejected"]))
        elif luck.random() < 0.3:
            reception.says("unknown_word")
        else:
            reception.says(kind, *(("", name) if "last" in action else (name,)))


def test_a_word_outside_the_vocabulary_suggests_a_stranger():
    user = Reception().says("unknown_word").user
    assert user.unknown_probability > 0.75
    assert user.next_action in ("spell_first_name", "ask_last_name")


def test_the_evidence_fields_add_up_to_the_answer():
    user = meeting(john=1.5).says("spoken", "Jon").user
    assert (user.face_evidence, user.voice_evidence) == (1.5, 0)
    odds = math.log(user.probability / user.unknown_probability * len(PEOPLE))
    assert odds == pytest.approx(1.5 + user.name_evidence)


@pytest.mark.parametrize(
    ("kind", "fields", "cause"),
    [
        ("said", {"text": "Secret" * 400}, "over 2000 characters"),
        ("sung", {"first_name": "Secret"}, "kind must be one of spoken"),
        ("spoken", {"first_name": "Secret" * 100}, "over 400 characters"),
        ("spoken", {"first_name": "Secret", "confidence": 87}, "must be 0 to 1"),
        ("spoken", {"first_name": "Secret", "confidence": math.nan}, "must be 0 to 1"),
        ("confirmed", {}, "needs a name or a person_id"),
    ],
)
def test_a_bad_event_is_refused_and_loses_nothing(kind, fields, cause):
    reception = Reception().says("spoken", "Jane")
    with pytest.raises(InputError, match=cause) as refusal:
        reception.says(kind, **fields)
    assert "Secret" not in str(refusal.value)
    assert reception.says(" Spoken ", "", "Smith").chance("smith") > 0.9
