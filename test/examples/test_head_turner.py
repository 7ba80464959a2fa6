"""The example's decisions, with real messages handed to its callbacks."""

import math
import runpy
from pathlib import Path
from unittest.mock import Mock

import pytest

from personid_ros.values import People, Point, Presence, UserId, Utterance

pytest.importorskip("personid.msg", reason="needs ROS 2 and the built messages")

import rclpy
from sensor_msgs.msg import JointState

from personid_ros.nodes.transport.convert import to_message
from personid_ros.nodes.transport.network import reaching

LEFT = UserId(1.0, presence=Presence("v", voice_track="v", position=Point(-1.5, 0.0, 0.0)))
AHEAD = UserId(1.0, presence=Presence("f", "f", visible=True, position=Point(0.2, 0.0, 1.0)))


@pytest.fixture
def head():
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/head_turner.py"))
    with reaching("local", sends_images=True):
        rclpy.init(args=[])
        node = example["HeadTurner"]("/nowhere", ["yaw", "pitch"])
    node.command = Mock()
    yield node
    node.destroy_node()
    rclpy.shutdown()


def pans(head, speaker, start, certainty=0.95):
    """What the head is told in two steps after an utterance, with its joint stuck at 0.1."""
    head.command.reset_mock()
    head.on_people(to_message(People(1.0, (LEFT, AHEAD))))
    head.on_utterance(to_message(Utterance(start + 1, start, f"u{start}", speaker, certainty)))
    for _ in range(2):
        head.on_joints(JointState(name=["wheel", "yaw"], position=[9.0, 0.1]))
        head.look()
    return [call.args[0].position[0] - 0.1 for call in head.command.publish.call_args_list]


@pytest.mark.live
def test_it_turns_once_to_a_voice_and_keeps_following_a_face(head):
    assert pans(head, AHEAD, 1.0, certainty=0.5) == []
    assert pans(head, LEFT, 2.0) == pytest.approx([math.pi / 2])
    assert pans(head, AHEAD, 0.5) == []
    assert pans(head, AHEAD, 3.0) == pytest.approx([-math.atan(0.2), -math.atan(0.2) / 2])
