"""Direction as a factor, in a made-up room whose camera sees 30 degrees to each side."""

import math
from dataclasses import replace

import numpy as np
import pytest
from made_up_room import Room

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.values import AZIMUTHS, SURELY_THEIRS, Box, DialogueEvent, Direction, Point, Turn

MASKED, STRANGER, ADA = {"Covered": 1.0}, -9.0, 12.0


def at(degrees, evidence=STRANGER):
    centre = 0.5 + math.tan(math.radians(degrees)) * math.sqrt(3) / 2
    return Box(centre - 0.05, 0.4, 0.1, 0.15), evidence


class RoomWithArray(Room):
    """Adds positions and a pan to the faces, and to each turn the azimuths in `sounds_from`."""

    pan, sounds_from = 0.0, ()

    def send(self, message):
        topic, value = message
        if topic is topics.FACE_TRACKS:
            places = (Point((face.box.x - 0.45) * math.sqrt(3), 0, 1.5) for face in value.faces)
            faces = tuple(replace(f, position=p) for f, p in zip(value.faces, places, strict=True))
            value = replace(value, faces=faces, pan=math.radians(self.pan))
        elif topic is topics.VOICE_TRACKS:
            edges = np.linspace(value.start, value.stamp, len(self.sounds_from) + 1)
            curves = (3000 * np.cos(AZIMUTHS - math.radians(one)) for one in self.sounds_from)
            directions = map(Direction, edges, edges[1:], map(tuple, curves))
            value = replace(value, directions=tuple(directions))
        super().send(topic(value))

    def speech(self, voice, degrees, *evidence, **more):
        self.sounds_from = np.resize(degrees, 4)
        return self.hears(voice, *evidence, **more).wait(1.2).utterances[-1]

    def bearing(self, track):
        place = self.people[track].presence.position
        return math.degrees(math.atan2(place.x, place.z))


@pytest.mark.parametrize("heard", [[15], [23], [15, -100, 15, 15]], ids=["at", "beside", "echo"])
def test_it_picks_one_of_two_masked_people(heard):
    room = RoomWithArray({"a": at(-15), "b": at(15)}, quality=MASKED)
    said = room.speech("v", heard)
    assert (said.speaker.presence.track, room.user.presence.track) == ("b", "b")
    assert said.certainty > 0.9


@pytest.mark.parametrize("degrees", [10, 11, 12.5, 14])
def test_a_sharp_direction_counts_in_full_between_two_steps(degrees):
    room = RoomWithArray({"a": at(degrees)}, quality=MASKED)
    assert room.speech("v", degrees).certainty > 0.97


def test_direction_alone_never_names_speech_nor_has_it_learned():
    """A television may be just behind her, turn after turn."""
    room = RoomWithArray({"a": at(0, ADA)}, quality=MASKED)
    for _ in range(4):
        said = room.speech("v", 0, v=7.0)
        assert (said.speaker.status, said.certainty < SURELY_THEIRS) == ("unsure", True)
        assert room.user.presence.voice_certainty < SURELY_THEIRS


def test_two_masked_people_without_a_pause_are_two_utterances():
    room = RoomWithArray({"a": at(-15), "b": at(15)}, quality=MASKED)
    room.speech("v", [-15, -15, 15, 15], seconds=2.4)
    assert [one.speaker.presence.track for one in room.utterances] == ["a", "b"]


def test_a_speaker_off_camera_has_a_bearing_that_follows_the_pan():
    room = RoomWithArray({"a": at(10)}, quality=MASKED)
    assert room.speech("v", -72).speaker.presence.track == "v"
    assert (room.bearing("v"), room.user.presence.track) == (pytest.approx(-72, abs=2), "a")
    room.pan = -30
    assert room.wait(0.2).bearing("v") == pytest.approx(-42, abs=2)


def comes_into_view(pan, degrees, voice=STRANGER, face=STRANGER):
    room = RoomWithArray({}, quality=MASKED)
    room.speech("v", 70, voice)
    room.pan, room.faces["f"] = pan, at(degrees, face)
    return room.wait(0.5)


@pytest.mark.parametrize(("pan", "degrees"), [(65, 5), (45, 25), (0, 27)])
def test_they_keep_their_track_when_their_face_comes_into_view_there(pan, degrees):
    room = comes_into_view(pan, degrees)
    room.send(topics.DIALOGUE(DialogueEvent(room.now, "focus", track="v")))
    assert room.speech("v", degrees, v=5.0).speaker.presence.track == "v"
    assert (room.user.presence.track, room.user.presence.face_track) == ("v", "f")
    room.send(topics.DIALOGUE(DialogueEvent(room.now, "end")))
    room.wait(4).faces.clear()
    room.wait(4)
    assert {one.presence.track for step in room.on(topics.PEOPLE) for one in step.people} == {"v"}
    assert [one.kind for one in room.on(topics.EVENTS)] == ["arrived", "left"]


def test_the_track_passes_on_when_the_turn_breaks_the_faces_own():
    room = comes_into_view(45, 25)
    room.pan, room.faces = 70, {"g": at(0)}
    assert {t: one.presence.face_track for t, one in room.wait(4).people.items()} == {"v": "g"}
    assert [one.kind for one in room.on(topics.EVENTS)] == ["arrived"]


def test_a_face_that_is_hidden_for_a_moment_does_not_lose_that_track():
    room = comes_into_view(65, 5)
    face = room.faces.pop("f")
    room.wait(1).faces["f"] = face
    assert list(room.wait(4).people) == ["v"]
    assert [one.kind for one in room.on(topics.EVENTS)] == ["arrived"]
    room.faces.clear()
    assert room.wait(4).on(topics.RESET)[-1].tracks == ("v",)


@pytest.mark.parametrize(("pan", "degrees"), [(0, 0), (0, -27), (-40, 10)])
def test_a_face_that_appears_elsewhere_is_someone_else(pan, degrees):
    assert comes_into_view(pan, degrees).people.keys() == {"f", "v"}


def test_a_stranger_who_appears_there_never_has_the_voices_name():
    room = comes_into_view(65, 5, voice=ADA)
    assert room.people.keys() == {"f", "v"}
    seen = [
        one for step in room.on(topics.PEOPLE) for one in step.people if one.presence.face_track
    ]
    assert "known" not in {one.status for one in seen}


def test_the_track_goes_back_to_a_voice_that_speaks_on_from_elsewhere():
    room = comes_into_view(0, 27)
    room.speech("v", 70, v=7.0)
    assert {t: one.presence.face_track for t, one in room.people.items()} == {"f": "f", "v": ""}


def test_an_array_that_keeps_missing_the_lips_is_set_aside_until_it_is_right():
    room = RoomWithArray({"a": at(-15), "b": at(15)})
    fusion = room.pipeline.stages["multimodal_fusion"]
    said = [room.speech("v", 15, lips="a", v=7.0) for _ in range(5)]
    assert {one.speaker.presence.track for one in room.utterances} == {"a"}
    assert (said[-1].certainty > 0.99, "microphone_positions" in fusion.fault) == (True, True)
    room.speech("v", -15, lips="a", v=7.0)
    assert not fusion.fault


@pytest.mark.parametrize("evidence", [(0.0,), (math.nan,) * len(AZIMUTHS)])
def test_a_malformed_direction_is_refused(evidence):
    turn = Turn(2.0, 1.0, "v", loudness=(1.0,), directions=(Direction(1.0, 2.0, evidence),))
    with pytest.raises(InputError, match="a direction needs"):
        Room({}).send(topics.VOICE_TRACKS(turn))
