"""`visitor_memory`, through the library."""

import pytest
from players import Robot

from personid_ros import Recognizer

pytestmark = pytest.mark.usefixtures("neural")


class Desk:
    def __init__(self, shared, tmp_path, memory):
        settings = tmp_path / "params.yaml"
        settings.write_text(f"/**:\n  ros__parameters:\n    visitor_memory: {memory}\n")
        self.robot = Robot(shared)
        self.recognizer = Recognizer(tmp_path / "people.db", params_file=settings)

    def visit(self, who, start, photo=0):
        """A second in view, and then the empty room."""
        visit = self.robot.visit(1.2, [self.robot.figure(who, end=1, photo=photo)])
        for frame in visit.frames(start):
            user = self.recognizer.see(frame.decode(), frame.stamp)
        return user

    def introduce(self, who):
        track = self.visit(who, 0).presence.track
        user = self.recognizer.tell("said", stamp=1.2, text="I'm Grace Hopper.", track=track)
        assert user.next_action == "offer_enrollment"
        return track


def test_a_stranger_who_comes_back_is_the_same_visitor_and_nobody_else_is(shared, tmp_path):
    desk = Desk(shared, tmp_path, 60)
    track = desk.introduce(5)
    other = desk.visit(6, 10)
    desk.recognizer.tell("end", stamp=11.2)
    back = desk.visit(5, 50, photo=1)
    assert (other.presence.track != track, other.next_action) == (True, "ask_first_name")
    assert (back.presence.track, back.status) == (track, "unknown")
    assert back.next_action == "offer_enrollment"
    assert not desk.recognizer.store.people()


@pytest.mark.parametrize(("memory", "away"), [(0, 8), (20, 30)])
def test_nothing_outlasts_the_memory(shared, tmp_path, memory, away):
    desk = Desk(shared, tmp_path, memory)
    track, back = desk.introduce(5), desk.visit(5, away)
    assert (back.presence.track != track, back.next_action) == (True, "ask_first_name")


def test_end_drops_what_a_visitor_who_is_still_there_has_said(shared, tmp_path):
    desk = Desk(shared, tmp_path, 60)
    desk.introduce(5)
    desk.recognizer.tell("end", stamp=1.3)
    assert desk.visit(5, 10).next_action == "ask_first_name"


def test_someone_who_was_enrolled_and_then_forgotten_is_not_recalled(shared, tmp_path):
    desk = Desk(shared, tmp_path, 60)
    track = desk.introduce(5)
    person = desk.recognizer.enroll("Grace Hopper", desk.robot.dataset.faces[5].even[0].path)
    desk.visit(6, 10)
    desk.recognizer.store.forget(person.person_id)
    back = desk.visit(5, 20)
    assert (back.presence.track != track, back.next_action) == (True, "ask_first_name")
