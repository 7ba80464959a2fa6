"""Groups, passers-by and voices from behind, through the whole graph."""

import pytest
from players import Robot

from personid_ros import topics

pytestmark = pytest.mark.usefixtures("neural")


def test_an_unknown_voice_is_someone_else_and_leaves_a_silent_known_face_the_user(shared):
    robot = Robot(shared)
    robot.play(robot.visit(4, [robot.figure(0)], [(5, 0.5, 2)]).messages())
    assert robot.users() == {"p0"}
    assert [one.person_id or one.status for one in robot.on(topics.PEOPLE)[-1].people] == [
        "p0",
        "unknown",
    ]
    assert {one.speaker.status for one in robot.on(topics.UTTERANCES)} == {"unknown"}


def test_agreement_on_identity_binds_a_voice_to_the_farther_still_face(shared):
    robot = Robot(shared)
    figures = [robot.figure(0, places=(0.25, 0.25)), robot.figure(1, places=(0.75, 0.75), size=90)]
    robot.play(robot.visit(4, figures, [(1, 0.5, 2)]).messages())
    assert (robot.users(end=2), robot.users(3)) == ({"p0"}, {"p1"})
    assert len(robot.on(topics.PEOPLE)[-1].people) == 2


def test_the_user_does_not_flicker_between_two_equally_near_faces(shared):
    robot = Robot(shared)
    figures = [robot.figure(n, places=(x, x), size=120) for n, x in ((0, 0.25), (1, 0.75))]
    robot.play(robot.visit(5, figures).messages())
    assert len(robot.users()) == 1


def test_a_voice_ends_with_its_face_even_in_mid_turn(shared):
    robot = Robot(shared)
    figures = [robot.figure(0, end=3.5), robot.figure(5, start=3.5)]
    robot.play(robot.visit(6, figures, [(0, 0.3, 1.5), (0, 2.3, 1.2)]).messages())
    assert robot.users(end=3.5) == {"p0"}
    assert robot.users(4) == {"unknown"}
    assert len(robot.on(topics.PEOPLE)[-1].people) == 1


def test_a_face_that_arrives_later_does_not_get_the_name_of_a_voice(shared):
    robot = Robot(shared)
    robot.play(robot.visit(6, [robot.figure(5, start=4)], [(0, 0.3, 2)]).messages())
    seen, heard = robot.on(topics.PEOPLE)[-1].people
    assert (seen.status, heard.person_id, heard.presence.face_track) == ("unknown", "p0", "")


def test_someone_known_from_photos_does_not_become_a_stranger_by_speaking(shared):
    robot = Robot(shared, modalities=("face",))
    robot.play(robot.visit(4, [robot.figure(0)], [(0, 0.5, 2)]).messages())
    assert robot.users() == {"p0"}


def test_someone_off_camera_leaves_after_ten_silent_seconds(shared):
    robot = Robot(shared)
    robot.play(robot.visit(3, turns=[(0, 0.3, 2)]).messages())
    robot.wait_until(15)
    assert (robot.users(3, 12), robot.users(13)) == ({"p0"}, {"nobody"})
