import pytest
from players import Robot

from personid_ros import topics
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.values import SAMPLE_RATE, RobotSpeech, SampleRequest

pytestmark = pytest.mark.usefixtures("neural")


def speakers(robot):
    return list(
        {turn.stamp: turn.track for turn in robot.on(topics.VOICE_TRACKS) if turn.track}.values()
    )


def test_a_change_of_speaker_splits_the_concatenated_turns(shared):
    robot = Robot(shared)
    robot.play(robot.visit(9, turns=[(0, 0.3, 1.8), (5, 3.2, 1.8), (0, 6.2, 1.8)]).messages())
    first, second, third = speakers(robot)
    assert first == third != second
    assert [robot.users(t, t + 0.5) for t in (2.7, 5.6, 8.5)] == [{"p0"}, {"unknown"}, {"p0"}]


def test_concatenated_turns_are_bounded(shared):
    robot = Robot(shared)
    robot.play(robot.visit(20, turns=[(0, 0.3, 19)]).messages())
    (track,) = set(speakers(robot))
    (reply,) = robot.pipeline.send(topics.SAMPLE_REQUEST(SampleRequest(20, track)))
    assert 12 <= sum(len(sample.data) for sample in reply.value.samples) / SAMPLE_RATE < 15
    assert len(robot.on(topics.VOICE_SINGLE)) == len(speakers(robot))


def test_the_robots_own_speech_is_left_out(shared):
    robot = Robot(shared)
    talks = [topics.ROBOT_SPEAKING(RobotSpeech(t, speaking=t < 1)) for t in (0.25, 2.25)]
    visit = robot.visit(6, turns=[(1, 0.3, 2), (0, 3, 2)])
    robot.play(sorted([*talks, *visit.messages()], key=lambda message: message.value.stamp))
    assert (robot.users(end=3), robot.users(5.5)) == ({"nobody"}, {"p0"})
    assert len(speakers(robot)) == 1


def test_noise_is_nobody(shared):
    robot = Robot(shared)
    robot.play(Visit(40, None, robot.ambience.noise[: 40 * SAMPLE_RATE]).messages())
    assert robot.users() == {"nobody"}


def test_a_short_yes_neither_names_nor_unnames_anyone(shared):
    robot = Robot(shared)
    robot.play(robot.visit(7, turns=[(1, 0.3, 0.3), (0, 1.5, 2), (5, 5, 0.3)]).messages())
    assert robot.users(end=3) <= {"nobody", "unsure"}
    assert robot.users(4.2) == {"p0"}


def test_a_turn_is_scored_when_the_microphone_stops_in_it(shared):
    robot = Robot(shared)
    robot.play(robot.visit(2, turns=[(0, 0.2, 3)]).messages())
    robot.wait_until(5)
    assert robot.users(3.7) == {"p0"}
