"""Which of two guests a dialogue event goes to."""

import pytest
from reception import Reception, face, voice

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.values import Attribution, Presence, Turn

BOTH = face("l"), face("r")


def two_strangers():
    return (
        Reception().scene(*BOTH).looks_like("l", cher=0).looks_like("r", cher=0).wait(3, scene=BOTH)
    )


def spoke(reception, track, end=None, certainty=0.99, key="u1"):
    end = end or reception.now
    return reception.send(
        reception.model.on_attribution(Attribution(end, end - 1.5, key, track, certainty))
    )


def people(reception):
    return {one.presence.track: one for one in reception.on(topics.PEOPLE)[-1].people}


def chers(reception):
    """The tracks that are taken for Cher, whom no face speaks for or against."""
    return [
        t
        for t, one in people(reception).items()
        if one.hypotheses[0].person_id == "cher" and one.name_evidence > 0
    ]


def test_a_track_beats_the_user_and_the_speaker_and_an_unknown_one_is_refused():
    reception = spoke(two_strangers(), "l").says("spoken", "Cher", track="r")
    assert chers(reception) == ["r"]
    with pytest.raises(InputError, match="unknown or has left; present are: l, r"):
        reception.says("spoken", "Cher", track="gone")


def test_a_name_that_comes_seconds_late_goes_to_the_speaker_at_its_stamp():
    reception = spoke(two_strangers(), "r")
    then = reception.now
    spoke(reception.wait(1.5, scene=BOTH), "l", key="u2").wait(4, scene=BOTH)
    assert chers(reception.says("spoken", "Cher", stamp=then)) == ["r"]


def test_a_name_that_overtakes_its_utterance_waits_for_it():
    reception = two_strangers()
    reception.model.on_turn(Turn(reception.now, reception.now - 1, finished=False, loudness=(1.0,)))
    assert chers(reception.says("confirmed", "Cher")) == []
    assert chers(spoke(reception, "r")) == ["r"]
    assert {event.track for event in reception.on(topics.ADDRESSED)} == {"r"}


def test_a_name_follows_a_revision_of_its_utterance():
    reception = spoke(two_strangers(), "l").says("spoken", "Cher")
    assert chers(spoke(reception, "r", reception.now - 0.01)) == ["r"]


@pytest.mark.parametrize(("certainty", "weighed"), [(0.7, True), (0.4, False)])
def test_a_confirmation_from_a_speaker_in_doubt_names_nobody(certainty, weighed):
    reception = Reception().scene(*BOTH).wait(3, scene=BOTH)
    spoke(reception, "r", certainty=certainty).says("confirmed", "Cher")
    assert (people(reception)["r"].name, bool(chers(reception))) == ("", weighed)
    assert reception.on(topics.ADDRESSED) == []


def test_a_sentence_appears_on_its_utterance_and_names_its_speaker():
    reception = spoke(two_strangers(), "r").wait(2, scene=BOTH).says("said", text="Hi, I'm Cher.")
    first, revised = reception.on(topics.UTTERANCES)[0], reception.on(topics.UTTERANCES)[-1]
    assert (first.text, revised.text, revised.id) == ("", "Hi, I'm Cher.", first.id)
    assert chers(reception) == ["r"]


def test_an_unstamped_sentence_is_not_of_someone_who_is_still_talking():
    reception = spoke(two_strangers(), "r").wait(0.8, scene=BOTH).says("said", text="I'm Cher")
    spoke(reception.wait(0.8, scene=BOTH), "l", key="u2")
    assert chers(reception) == ["r"]


@pytest.mark.parametrize("text", ["no, I'm not John Miller", "I'm here to see John Miller"])
def test_a_name_that_is_not_the_speakers_own_suggests_nobody(text):
    reception = Reception().says("said", text=text)
    assert reception.user.status != "known"
    assert reception.chance("john") <= 0.1 + 1e-9


@pytest.mark.parametrize(("certainty", "name"), [(0.999, "Jane Miller"), (0.95, "")])
def test_an_utterance_has_a_name_only_if_its_speaker_is_sure(certainty, name):
    reception = Reception().scene(face("l")).looks_like("l", jane=15)
    speaker = spoke(reception, "l", certainty=certainty).on(topics.UTTERANCES)[-1].speaker
    assert (speaker.name, speaker.presence.track, speaker.hypotheses[0].person_id) == (
        name,
        "l",
        "jane",
    )


def test_left_never_follows_the_same_persons_return():
    reception = Reception().scene(face("a")).looks_like(jane=12).wait(1, scene=())
    reception.looks_like("b", jane=12).scene(face("b")).wait(5, scene=(face("b"),))
    assert reception.events[2:] == [("left", "a"), ("arrived", "b"), ("identified", "b")]


def test_end_announces_nothing_of_a_guest_who_stays_seated():
    reception = Reception().scene(face("a"), voice("v")).looks_like(jane=12).says("spoken", "Cher")
    reception.says("end").looks_like(jane=12).wait(5, scene=(face("a"),))
    assert reception.events[-1:] == [("left", "v")]
    assert [kind for kind, track in reception.events if track == "a"] == ["arrived", "identified"]
    assert (reception.user.person_id, reception.user.name_evidence) == ("jane", pytest.approx(0))


def test_nobody_is_greeted_out_of_sight():
    reception = Reception().scene(face("a")).looks_like(jane=12)
    assert reception.user.next_action == "greet"
    user = reception.scene(Presence("a", "a", visible=False)).user
    assert (user.person_id, user.next_action) == ("jane", "none")


def test_a_name_is_not_retracted_because_its_giver_leaves():
    reception = two_strangers().says("spoken", "Cher", track="r").wait(5, scene=BOTH[:1])
    assert [event.track for event in reception.on(topics.ADDRESSED)] == ["r"]


def test_two_names_in_one_utterance_go_to_nobody_for_good():
    reception = spoke(two_strangers(), "l").says("said", text="I'm Cher.")
    reception.wait(0.5, scene=BOTH).says("said", text="I'm Alan Turing.").wait(25, scene=BOTH)
    assert [(one.name, one.track) for one in reception.on(topics.ADDRESSED)] == [
        ("Cher", "l"),
        ("Cher", ""),
    ]


def test_a_name_goes_on_waiting_when_an_earlier_piece_of_speech_is_repeated():
    reception = two_strangers()
    piece = Turn(reception.now - 1.2, reception.now - 3, finished=False, loudness=(1.0,))
    reception.model.on_turn(Turn(reception.now, piece.stamp, finished=False, loudness=(1.0,)))
    reception.says("spoken", "Cher").model.on_turn(piece)
    assert chers(reception.wait(0.3, scene=BOTH)) == []


@pytest.mark.parametrize(("pause", "kept"), [(0.0, False), (1.0, True)])
def test_a_second_name_is_a_correction_only_after_a_pause(pause, kept):
    reception = spoke(two_strangers(), "l").says("said", text="I'm Alan Turing.")
    spoke(reception.wait(1.5 + pause, scene=BOTH), "l", key="u2").says("said", text="I'm Cher.")
    assert (reception.on(topics.ADDRESSED)[-1].track == "l") == kept


def test_a_name_is_published_only_while_it_is_sure_enough_to_store():
    reception = spoke(two_strangers(), "r", certainty=0.97).says("spoken", "Cher")
    assert (chers(reception), reception.on(topics.ADDRESSED)) == (["r"], [])
    for certainty in (0.995, 0.999, 0.97):
        spoke(reception, "r", reception.now - 0.01, certainty)
    assert [one.track for one in reception.on(topics.ADDRESSED)] == ["r", ""]


def test_a_sentence_that_was_not_heard_is_not_surely_the_users_in_company():
    reception = two_strangers().says("said", text="I'm Cher.")
    assert (chers(reception), reception.on(topics.ADDRESSED)) == (["l"], [])


@pytest.mark.parametrize(
    ("others", "certainty", "published"),
    [((), 0.999, True), ((), 0.95, False), ((face("third"),), 0.999, False)],
)
def test_a_likely_name_is_sure_once_everyone_else_has_surely_given_another(
    others, certainty, published
):
    present = BOTH + others
    reception = spoke(two_strangers().scene(*present), "l", certainty=0.95).says("spoken", "Cher")
    spoke(reception.wait(3, scene=present), "r", certainty=certainty, key="u2")
    named = reception.says("spoken", "Alan").wait(25, scene=present).on(topics.ADDRESSED)
    assert [one.track for one in named if one.name == "Cher"] == ["l"] * published
