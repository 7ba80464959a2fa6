"""Head and shoulders keep a person present, and nothing else does."""

import math

import numpy as np
import pytest
from players import Robot

from personid_ros import topics

pytestmark = pytest.mark.usefixtures("neural")


def test_someone_who_turns_their_back_keeps_their_track_and_name(shared):
    robot = Robot(shared)
    person = robot.person(0, x=lambda t: 10 * t, turned=lambda t: 1 <= t < 8)
    robot.play(robot.film(9, person, pan=lambda t: 0.1 * math.sin(t)))
    assert (robot.users(), len(robot.face_tracks())) == ({"p0"}, 1)
    turned = robot.on(topics.USER, 1.3, 7.9)
    assert {(one.presence.visible, one.next_action) for one in turned} == {(False, "none")}
    assert robot.on(topics.USER)[-1].presence.visible


def test_a_back_counts_for_thirty_seconds(shared):
    robot = Robot(shared)
    robot.play(robot.film(33, robot.person(0, turned=lambda t: t > 1), rate=2))
    assert (robot.users(end=30), robot.users(31.6)) == ({"p0"}, {"nobody"})


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(
    "acting",
    [
        {"x": lambda t: 0 if t < 3 else math.nan},
        {"x": lambda t: np.interp(t, (2, 3), (0, 460)), "turned": lambda t: t > 1},
    ],
    ids=["at once", "with their back turned"],
)
def test_someone_who_leaves_is_gone_after_the_face_timeout(shared, acting, plain):
    robot = Robot(shared)
    robot.play(robot.film(5, robot.person(0, **acting), plain=plain))
    assert (robot.users(end=3), robot.users(4.7)) == ({"p0"}, {"nobody"})


@pytest.mark.parametrize("clothes", [(40, 60, 180), (170, 120, 30)], ids=["same", "other"])
def test_whoever_takes_their_place_does_not_get_their_name(shared, clothes):
    robot = Robot(shared)
    first = robot.person(0, x=lambda t: 0 if t < 3 else math.nan, turned=lambda t: t > 1)
    second = robot.person(5, clothes, x=lambda t: 0 if t >= 3 else math.nan)
    robot.play(robot.film(4.5, first, second, rate=10))
    assert (robot.users(end=3), robot.users(3.4)) == ({"p0"}, {"unknown"})
    assert not any(one.person_id and one.presence.visible for one in robot.on(topics.USER, 3))


def test_a_newcomer_elsewhere_does_not_end_their_stay(shared):
    robot = Robot(shared)
    first = robot.person(0, x=lambda _: -160, turned=lambda t: t > 1)
    second = robot.person(1, (170, 120, 30), x=lambda t: 170 if t > 2 else math.nan)
    robot.play(robot.film(5, first, second))
    assert {one.person_id for one in robot.on(topics.PEOPLE)[-1].people} == {"p0", "p1"}
