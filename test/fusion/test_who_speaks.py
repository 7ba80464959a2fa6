"""Who is the user, and who spoke, from made-up tracks and lists."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_room import ADA, FAR, NEAR, Room

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.fusion.lips import against_any_listener, lip_evidence, lip_features
from personid_ros.fusion.options import MultimodalOptions
from personid_ros.scoring.calibration import load_calibration
from personid_ros.values import DialogueEvent, FaceTrack, FaceTracks, NBest, Turn

KNOWN, STRANGER = 15.0, -9.0
MASK = {"Covered": 1.0}


def said_by(room):
    utterance = room.utterances[-1]
    return utterance.speaker.presence.track, utterance.speaker.name


@pytest.mark.parametrize("lips", ["", "f"])
@pytest.mark.parametrize("evidence", [-7.0, 0.0, 9.0])
def test_a_recognised_face_stays_the_user_and_keeps_its_name_whatever_is_heard(evidence, lips):
    room = Room({"f": (NEAR, 6.0)}).hears("v", evidence, lips=lips).wait(2)
    assert {user.name for user in room.on(topics.USER)[2:]} == {"Ada"}


@pytest.mark.parametrize("quality", [{}, MASK, {"Dist": 0.6}], ids=["near", "masked", "far"])
@pytest.mark.parametrize("has_voice", [True, False])
def test_a_silent_known_face_lends_its_name_to_nobody(has_voice, quality):
    room = Room({"f": (NEAR, KNOWN)}, replace(ADA, has_voice=has_voice), quality=quality)
    room.hears("v", -2.0 * has_voice).wait(1).hears("v", -2.0 * has_voice, v=5.0).wait(2)
    assert {one.speaker.name for one in room.on(topics.UTTERANCES)} == {""}
    assert room.user.name == "Ada"


def test_an_unknown_voice_off_camera_is_present_and_the_speaker_but_not_the_user():
    room = Room({"f": (NEAR, KNOWN)}).hears("v", -6.0)
    assert (room.user.name, room.people["v"].status, said_by(room)) == ("Ada", "unknown", ("v", ""))


def test_an_enrolled_voice_off_camera_becomes_the_user():
    room = Room({"f": (NEAR, STRANGER)}).hears("v", 10.0)
    assert (room.user.presence.track, room.user.name, said_by(room)) == ("v", "Ada", ("v", "Ada"))


def test_lips_make_the_farther_face_the_user_and_name_its_utterances():
    room = Room({"near": (NEAR, STRANGER), "far": (FAR, KNOWN)}, replace(ADA, has_voice=False))
    assert room.user.presence.track == "near"
    assert said_by(room.hears("v", lips="far")) == ("far", "Ada")
    assert room.user.name == "Ada"


def test_of_two_moving_mouths_the_one_in_time_is_the_speaker():
    room = Room({"a": (NEAR, STRANGER), "b": (FAR, STRANGER)}).hears(
        "v", -6.0, lips="b", mouthing="a"
    )
    assert (said_by(room)[0], room.utterances[-1].certainty > 0.9) == ("b", True)


def test_someone_who_chews_through_a_whole_programme_is_not_its_speaker():
    room = Room({"f": (NEAR, KNOWN)}, replace(ADA, has_voice=False))
    for _ in range(6):
        room.hears("v", mouthing="f", v=5.0).wait(0.5)
    assert {one.speaker.name for one in room.on(topics.UTTERANCES)} == {""}
    assert said_by(room)[0] == "v"


def test_with_no_cue_a_face_in_view_is_likely_but_not_sure():
    room = Room({"f": (NEAR, STRANGER)}, quality=MASK).hears("v", -6.0)
    assert (said_by(room)[0], 0.5 < room.utterances[-1].certainty < 0.9) == ("f", True)


def test_a_voice_that_is_hers_ties_a_masked_face_to_her_speech():
    room = Room({"a": (NEAR, STRANGER), "b": (FAR, KNOWN)}, quality=MASK).hears("v", 9.0)
    assert said_by(room) == ("b", "Ada")


def test_lips_catch_a_turn_that_was_put_with_the_wrong_voice():
    room = Room({"a": (NEAR, KNOWN), "b": (FAR, STRANGER)}).hears("v", 8.0, lips="a").wait(1.5)
    assert said_by(room.hears("v", 8.0, lips="b", v=2.0)) == ("b", "")


def test_a_short_yes_is_an_utterance_too():
    room = Room({"a": (NEAR, STRANGER), "b": (FAR, STRANGER)}).hears("", lips="b", seconds=0.56)
    assert said_by(room)[0] == "b"


def test_a_voice_on_two_tracks_is_one_person():
    room = Room({}).hears("v", 9.0).wait(1).hears("w", 9.0, v=0.0)
    assert [one.name for one in room.people.values()] == ["Ada"]


@pytest.mark.parametrize("lag", [-1.0, -0.4, 0.0, 0.2, 0.96])
def test_the_lag_of_the_frames_is_found_and_outlasts_an_encounter(lag):
    room = Room({"a": (NEAR, STRANGER), "b": (FAR, STRANGER)}, lag=lag)
    for _ in range(3):
        room.hears("v", -6.0, lips="b", mouthing="a", v=5.0).wait(1.5)
    assert said_by(room)[0] == "b"
    room.send(topics.DIALOGUE(DialogueEvent(room.now, "end")))
    offset = room.wait(1).pipeline.stages["multimodal_fusion"].av_offset
    assert offset.seconds == pytest.approx(lag, abs=0.07)


def test_a_given_lag_is_not_estimated_and_one_out_of_range_is_refused():
    room = Room({"f": (NEAR, STRANGER)}, av_offset=0.4).hears("v", lips="f").wait(2)
    assert str(room.pipeline.stages["multimodal_fusion"].av_offset) == "+0.40 (+0.36 to +0.44)"
    with pytest.raises(InputError, match="av_offset must be from"):
        MultimodalOptions(av_offset=1.5)
    assert math.isnan(MultimodalOptions().av_offset)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(["masked", "unseen", "slow camera", "another time"]))
def test_lips_that_cannot_be_read_say_nothing(seed, why):
    rng = np.random.default_rng(seed)
    step, start = 0.5 if why == "slow camera" else 0.08, 50 if why == "another time" else 0
    mouth = [] if why == "unseen" else [(start + n * step, rng.normal(0, 20)) for n in range(60)]
    turn = Turn(3.0, 1.0, "v", loudness=tuple(rng.uniform(0, 1, 62)))
    features = lip_features(turn, mouth, MASK if why == "masked" else {})
    evidence = against_any_listener(lip_evidence(features, load_calibration()["neural"]))
    assert evidence == pytest.approx(0, abs=1e-9)


def test_focus_pins_the_user_until_it_is_let_go_or_they_leave():
    room = Room({"a": (NEAR, STRANGER), "b": (FAR, STRANGER)})

    def focus(track):
        room.send(topics.DIALOGUE(DialogueEvent(room.now, "focus", track=track)))
        return room.user.presence.track

    assert focus("b") == "b"
    assert room.hears("v", -6.0, lips="a").user.presence.track == "b"
    with pytest.raises(InputError, match="unknown or has left; present are: a, b"):
        focus("nobody's")
    assert (room.wait(0.2).user.presence.track, focus(""), focus("b")) == ("b", "a", "b")
    place = room.faces.pop("b")
    assert room.wait(0.5).user.presence.track == "a"
    room.faces["b"] = place
    assert room.wait(0.5).user.presence.track == "a"


def test_an_interruption_with_no_pause_is_two_utterances_and_ends_the_mixed_voice():
    room = Room({"a": (NEAR, STRANGER), "b": (FAR, STRANGER)})
    first, second, start = room.syllables(1.2), room.syllables(1.2), room.now
    room.wait(1.2, {"a": first}).wait(1.2, {"b": second})
    turn = Turn(room.now, start, "v", loudness=(*first, *second))
    room.wait(0.24).send(topics.VOICE_TRACKS(turn))
    said = [(one.speaker.presence.track, one.stamp - start) for one in room.wait(2).utterances]
    assert said == [("a", pytest.approx(1.2, abs=0.1)), ("b", pytest.approx(2.4))]
    assert [reset.tracks for reset in room.on(topics.RESET)] == [("v",)]


@pytest.mark.parametrize(
    "message",
    [
        topics.VOICE_TRACKS(Turn(11.5, 10.5, "v", loudness=(1.0, math.nan))),
        topics.VOICE_TRACKS(Turn(11.5, -1e9, "v", loudness=(1.0, 2.0))),
        topics.FACE_TRACKS(FaceTracks(11.5, (FaceTrack("f", NEAR, mouth=math.inf),))),
        topics.FACE_SEQUENCE(NBest(11.5, "f", face_rest=math.nan)),
    ],
    ids=["loudness", "length", "mouth", "list"],
)
def test_a_bad_message_is_refused_and_spoils_nothing(message):
    room = Room({"f": (NEAR, KNOWN)})
    with pytest.raises(InputError):
        room.send(message)
    assert said_by(room.hears("v", 9.0, lips="f")) == ("f", "Ada")
