"""Who has a voice, and who has the robot's attention, from made-up tracks and lists."""

from dataclasses import replace

import numpy as np
import pytest

from personid_ros.fusion.attention import choose_user
from personid_ros.fusion.doubt import Doubt
from personid_ros.fusion.open_set import Population
from personid_ros.fusion.room import Room
from personid_ros.values import Box, FaceTrack, FaceTracks, Hypothesis, NBest, Person, Turn

NEAR, FAR = Box(0.1, 0.3, 0.3, 0.3), Box(0.7, 0.3, 0.2, 0.2)
TIMES = np.arange(0, 2, 0.05)
LOUDNESS = 1 + np.sin(2 * np.pi * 2 * TIMES)


def about_ada(track, face=0.0, voice=0.0, **quality):
    confidence = float(face + voice > 0)
    return NBest(
        2.0,
        track,
        (Hypothesis("ada", 0.2 + (face + voice) / 25, face, voice),),
        confidence,
        1,
        quality=quality,
    )


def watch(room, faces, talking, start=0.0):
    for time, speed in zip(start + TIMES, 40 * np.gradient(LOUDNESS), strict=True):
        reports = (FaceTrack(t, box, mouth=speed * (t == talking)) for t, (box, _) in faces.items())
        room.see(FaceTracks(time, tuple(reports)))


def watching(faces, talking="", **quality):
    """`faces` gives each track's box and its evidence for Ada."""
    room = Room(voice_timeout=10.0)
    room.population = Population([Person("ada", "Ada", has_face=True, has_voice=True)])
    watch(room, faces, talking)
    room.lists = {track: about_ada(track, face, **quality) for track, (_, face) in faces.items()}
    return room


def after_a_turn(faces, voice, talking="", **quality):
    room = watching(faces, talking, **quality)
    room.lists["v"] = voice
    room.hear(Turn(2.0, 0.0, "v", loudness=tuple(LOUDNESS)))
    room.rebind()
    return room


def user_of(room):
    room.drop(room.rebind())
    return choose_user(room.people(), room.last_spoke(), "")


@pytest.mark.parametrize(
    ("voice", "talking", "user"),
    [
        (about_ada("v", voice=9.0), "", "f"),
        (about_ada("v", voice=3.0), "", "v"),
        (about_ada("v", voice=0.5), "f", "f"),
        (about_ada("v", voice=3.0, Noise=0.8), "", "f"),
        (about_ada("v", voice=3.0, Short=0.65), "", "f"),
    ],
    ids=["her voice", "only a like voice", "her lips move", "in noise", "a word or two"],
)
def test_a_known_face_lends_its_name_only_with_good_reason(voice, talking, user):
    assert user_of(after_a_turn({"f": (NEAR, 15.0)}, voice, talking)) == user


@pytest.mark.parametrize("garbled", [{"Noise": 0.9}, {"Short": 0.65}], ids=["noise", "a word"])
@pytest.mark.parametrize(
    ("talking", "quality", "user"),
    [("", {}, "v"), ("f", {}, "f"), ("", {"Dist": 0.5}, "f"), ("", {"Covered": 1.0}, "f")],
    ids=["still lips", "moving lips", "too far to tell", "a mask"],
)
def test_garbled_speech_unlike_hers_is_hers_unless_her_lips_were_seen_still(
    garbled, talking, quality, user
):
    voice = replace(about_ada("v", **garbled), hypotheses=(Hypothesis("ada", 0.03, 0.0, -1.5),))
    assert user_of(after_a_turn({"f": (NEAR, 15.0)}, voice, talking, **quality)) == user


def test_a_voice_off_camera_counts_for_less_while_a_stranger_in_view_could_be_speaking():
    def evidence(face):
        room = after_a_turn({"f": (NEAR, face)}, about_ada("v", voice=6.0))
        room.voices["v"].owner = ""
        return room.voice_list(room.people()[-1]).hypotheses[0].voice

    assert (evidence(15.0), evidence(-9.0)) == pytest.approx((6.0, 4.3), abs=0.1)


def test_a_speaker_whose_track_breaks_is_not_replaced_by_the_bystander():
    faces = {"ada": (NEAR, 15.0), "speaker": (FAR, -9.0)}
    room = after_a_turn(faces, about_ada("v", voice=-5.0))
    assert user_of(room) == "speaker"
    room.see(FaceTracks(2.1, (FaceTrack("ada", NEAR), FaceTrack("again", FAR))))
    assert user_of(room) == "again"
    assert not any(person.voice_track for person in room.people())
    room.see(FaceTracks(2.2, (FaceTrack("ada", NEAR),)))
    assert user_of(room) == "ada"


@pytest.mark.parametrize(("gap", "user"), [(0.1, "v"), (1.0, "new")])
def test_a_voice_off_camera_gives_way_only_to_someone_who_fills_an_empty_view(gap, user):
    room = after_a_turn({"f": (NEAR, 15.0)}, about_ada("v", voice=-5.0))
    for time in np.arange(2.0, 3.01, 0.1):
        room.see(FaceTracks(time, (FaceTrack("f", NEAR),)))
    room.see(FaceTracks(3.05, (FaceTrack("f", NEAR, visible=False),)))
    room.see(FaceTracks(3.0 + gap, (FaceTrack("new", NEAR),)))
    room.lists["new"] = about_ada("new", face=-9.0)
    assert user_of(room) == user


def test_a_voice_off_camera_does_not_give_way_to_the_silent_person_who_comes_back():
    room = after_a_turn({"f": (NEAR, 15.0)}, about_ada("v", voice=-5.0))
    room.see(FaceTracks(3.0, ()))
    room.see(FaceTracks(6.0, (FaceTrack("again", NEAR),)))
    assert user_of(room) == "v"
    room.lists["again"] = about_ada("again", face=15.0)
    assert user_of(room) == "v"


@pytest.mark.parametrize("stalled", [False, True], ids=["a camera at 1 Hz", "a dropout"])
def test_a_gap_between_frames_does_not_hand_a_voice_off_camera_to_a_silent_face(stalled):
    room = after_a_turn({"f": (NEAR, 15.0)}, about_ada("v", voice=-5.0))
    if stalled:
        room.see(FaceTracks(2.6, (FaceTrack("f", NEAR, visible=False),)))
    room.see(FaceTracks(3.0, (FaceTrack("f", NEAR),)))
    assert user_of(room) == "v"


IN_NOISE = Turn(2.0, 1.0, finished=False, noisy=True)


@pytest.mark.parametrize(
    ("turn", "talking", "quality", "doubted"),
    [
        (IN_NOISE, "", {}, True),
        (Turn(2.0, 1.4), "", {}, True),
        (Turn(2.0, 1.6), "", {}, False),
        (replace(IN_NOISE, noisy=False), "", {}, False),
        (IN_NOISE, "f", {}, False),
        (IN_NOISE, "", {"Covered": 1.0}, False),
    ],
    ids=[
        "in noise",
        "too short to score",
        "a yes",
        "under way in quiet",
        "her lips move",
        "a mask",
    ],
)
def test_speech_that_is_not_scored_in_time_puts_still_lips_in_doubt(
    turn, talking, quality, doubted
):
    room = watching({"f": (NEAR, 15.0)}, talking, **quality)
    doubt = Doubt(room)
    doubt.overhear(turn)
    assert doubt.falls_on(room.people()[0], 2.1) == doubted
    assert not doubt.falls_on(room.people()[0], 5.1)


@pytest.mark.parametrize(
    ("talking", "start", "doubted"),
    [("f", 3.0, True), ("f", 2.0, False), ("", 3.0, False)],
    ids=["her lips moved before", "her own echo", "she talks with still lips"],
)
def test_someone_who_has_spoken_is_doubted_only_if_her_lips_moved_then(talking, start, doubted):
    faces = {"f": (NEAR, 15.0)}
    room = after_a_turn(faces, about_ada("v", voice=9.0), talking)
    watch(room, faces, "", start=2.0)
    doubt = Doubt(room)
    doubt.overhear(replace(IN_NOISE, stamp=3.9, start=start))
    assert doubt.falls_on(room.people()[0], 4.0) == doubted


@pytest.mark.parametrize("evidence", [9.0, -5.0], ids=["hers", "another's"])
def test_the_doubt_ends_when_both_the_turn_and_its_list_have_come(evidence):
    room = watching({"f": (NEAR, 15.0)})
    doubt = Doubt(room)
    doubt.overhear(IN_NOISE)
    room.hear(Turn(2.0, 1.0, "v", loudness=tuple(LOUDNESS)))
    assert doubt.falls_on(room.people()[0], 2.1)
    room.lists["v"] = about_ada("v", voice=evidence)
    room.rebind()
    assert not doubt.falls_on(room.people()[0], 2.1)


@pytest.mark.parametrize(
    ("first", "second", "voice", "user"),
    [("f", "", "w", "w"), ("f", "f", "w", "f"), ("f", "", "v", "f"), ("", "", "w", "f")],
    ids=["another voice", "they move again", "the same voice", "they never moved"],
)
def test_a_strangers_lips_that_moved_before_are_not_given_a_new_voice_while_still(
    first, second, voice, user
):
    faces = {"f": (NEAR, -9.0)}
    room = after_a_turn(faces, about_ada("v", voice=-5.0), first)
    watch(room, faces, second, start=2.0)
    room.lists[voice] = about_ada(voice, voice=-5.0)
    room.hear(Turn(4.0, 2.0, voice, loudness=tuple(LOUDNESS)))
    assert user_of(room) == user
