"""A poster is nobody, and a person is never a poster, through the whole graph."""

import math
from heapq import merge

import numpy as np
import pytest
from players import Robot, talkers

from personid_ros import PersonIdError, Recognizer, topics
from personid_ros.evaluation.simulation.room import flat
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.tracker import Tracker
from personid_ros.values import Frame

pytestmark = pytest.mark.usefixtures("neural")


def actions(robot, start=-1.0):
    return {one.next_action for people in robot.on(topics.PEOPLE, start) for one in people.people}


def anyone(robot, start):
    return any(people.people for people in robot.on(topics.PEOPLE, start))


@pytest.mark.parametrize(
    "pan",
    [
        lambda t: 0.2 * math.sin(t),
        lambda t: float(np.interp(t, (11, 12, 15, 16), (0, 0.9, 0.9, 0.05))),
    ],
    ids=["to and fro", "away and back"],
)
def test_a_poster_is_never_greeted_and_stays_out_while_the_head_pans(shared, pan):
    robot = Robot(shared)
    robot.play(robot.film(18, robot.poster(0), noise=4, jpeg=60, flicker=0.15, pan=pan))
    assert robot.users(end=9.5) == {"p0"}
    assert actions(robot) == {"none"}
    assert robot.users(11.5) == {"nobody"}
    assert not anyone(robot, 11.5)


@pytest.mark.parametrize(("visitor", "answer"), [(5, "unknown"), (0, "p0")])
def test_a_visitor_outranks_a_larger_poster_even_of_themselves(shared, visitor, answer):
    robot = Robot(shared)
    person = robot.person(visitor, x=lambda _: 200, size=80)
    robot.play(robot.film(3, robot.poster(0, -170, 130), person))
    users = robot.on(topics.USER, 1.5)
    assert {(one.person_id or one.status, one.presence.box.x > 0.5) for one in users} == {
        (answer, True)
    }
    assert users[-1].next_action != "none"


def test_someone_who_walks_past_does_not_bring_a_poster_to_life(shared):
    robot = Robot(shared)
    passer = robot.person(5, x=lambda t: t * 200 - 400 if t < 4 else math.nan, size=140)
    robot.play(robot.film(16, robot.poster(0, size=90), passer))
    everyone = [one for people in robot.on(topics.PEOPLE) for one in people.people]
    assert {one.next_action for one in everyone if one.person_id == "p0"} == {"none"}
    assert not anyone(robot, 15)


def test_a_face_that_has_spoken_is_greeted_and_stays(shared):
    robot = Robot(shared)
    sounds = robot.visit(12, turns=[(0, 1.0, 2.0), (0, 4.0, 2.0)]).messages()
    robot.play(merge(robot.film(12, robot.poster(0)), sounds, key=lambda one: one.value.stamp))
    user = robot.on(topics.USER)[-1]
    assert (user.person_id, user.next_action, user.presence.visible) == ("p0", "greet", True)


@pytest.mark.parametrize("plain", [False, True])
def test_a_still_that_sways_against_the_wall_is_a_person(shared, plain):
    robot = Robot(shared)
    robot.play(robot.film(12, robot.person(0), plain=plain))
    assert (robot.users(), actions(robot, 1.0)) == ({"p0"}, {"greet"})


@pytest.mark.parametrize("first", [0, 1])
def test_a_short_loop_of_a_slight_sway_is_a_person(shared, first):
    robot = Robot(shared)
    camera = robot.visit(1, [robot.figure(0)], sway=0.6).camera
    loop = [camera.frame(time) for time in (0.0, 0.1, 0.2, 0.1)]
    frames = (Frame(n / 10, loop[(first + n) % 4].copy) for n in range(125))
    robot.play(map(topics.IMAGE, frames))
    assert (robot.users(), actions(robot, 1.0)) == ({"p0"}, {"greet"})


def test_someone_who_has_moved_may_then_freeze(shared):
    robot = Robot(shared)
    person = robot.person(0)
    robot.play(robot.film(15, lambda wall, time: person(wall, min(time, 3))))
    assert (robot.users(), actions(robot, 1.0)) == ({"p0"}, {"greet"})


def test_real_people_in_their_quietest_moment_are_no_pictures(shared):
    robot, backend = Robot(shared), load_face_encoder(FaceOptions())
    for talker in talkers(shared)[:4]:
        tracker = Tracker(backend, FaceOptions())
        frames = robot.film(11.5, flat(talker.listening, 120), rate=4)
        faces = [face for _, frame in frames for face in tracker.see(frame).tracks.faces]
        assert len(faces) == len(frames)
        assert not any(face.picture for face in faces), talker.name


def test_a_stream_that_has_never_changed_is_a_photo_of_someone_who_is_there(shared):
    robot, first = Robot(shared), {}
    robot.play(robot.film(12, robot.poster(0)), lambda _, pixels: first.setdefault(0, pixels))
    assert (robot.users(), actions(robot, 0.3)) == ({"p0"}, {"greet"})


def test_with_picture_after_zero_every_face_is_a_person(shared):
    options, robot = FaceOptions(picture_after=0.0), Robot(shared)
    tracker = Tracker(load_face_encoder(options), options)
    frames = robot.film(12, robot.poster(0), rate=1)
    assert {tracker.see(frame).tracks.faces[0].still for _, frame in frames} == {False}


def test_a_poster_is_not_enrolled_in_a_guests_place(shared, tmp_path):
    robot, recognizer = Robot(shared), Recognizer(tmp_path / "people.db")
    guest = robot.person(5, x=lambda t: 200 if t > 1 else math.nan, size=90)
    for _, frame in robot.film(3, robot.poster(4, -170, 130), guest):
        recognizer.see(frame.decode(), frame.stamp)
    poster = min(recognizer.people, key=lambda one: one.presence.box.x)
    with pytest.raises(PersonIdError, match="Turn your head a little"):
        recognizer.enroll("Ada", track=poster.presence.track)
    recognizer.enroll("Ada")
    recognizer.see(frame.decode(), 3.0)
    people = sorted(recognizer.people, key=lambda one: one.presence.box.x)
    assert [one.name for one in people] == ["", "Ada"]
