"""Positions as ROS's own tools see them."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from hypothesis import given
from hypothesis import strategies as st
from live_graph import running
from microphones import SQUARE, heard_from
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Int32
from visualization_msgs.msg import Marker, MarkerArray

from personid_ros import values
from personid_ros.media.audio import to_int16
from personid_ros.nodes.transport import poses
from personid_ros.nodes.transport.sensor_messages import (
    audio_message,
    camera_info_message,
    depth_message,
    image_message,
)
from personid_ros.values import People, Point, Presence, UserId

HERE = UserId(2.0, "known", "p1", "Zoë", presence=Presence("f", position=Point(0.5, 0.0, 2.0)))
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NOWHERE = UserId(2.0, "unsure", presence=Presence("v"))


@given(st.floats(-3, 3), st.floats(-1, 1), st.sampled_from([-2.0, 0.5, 2.0]))
def test_a_pose_stands_upright_and_points_at_the_camera(x, y, z):
    turn = poses.pose_at(Point(x, y, z)).orientation
    ahead, left, up = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix().T
    assert ahead == pytest.approx(-np.array([x, y, z]) / math.hypot(x, y, z), abs=1e-9)
    assert (left[1], up[1] < 0) == (pytest.approx(0, abs=1e-9), True)


def test_only_people_with_a_position_get_markers_and_frames():
    people = People(2.0, (NOWHERE, HERE), "eye")
    clear, head, label = poses.markers(people).markers
    assert (clear.action, head.pose.position.y, label.text) == (Marker.DELETEALL, 0.0, "Zoë")
    (frame,) = poses.transforms(people, [("a", Point()), ("b", HERE.presence.position)])
    assert (frame.header.frame_id, frame.child_frame_id) == ("eye", "b")
    assert frame.transform.translation.z == 2.0


def show_with_depth(robot, visitor):
    """A face at 2 m, under a calibration by which all of the picture is to the right."""
    info = robot.node.create_publisher(CameraInfo, "/head/camera_info", LATCHED)
    info.publish(camera_info_message(values.CameraInfo(0.0, 640, 480, 500, 500, 70, 240)))
    depths = np.full((48, 64), 2000, np.uint16)
    robot.stream(
        "/head/depth",
        Image,
        lambda _: depth_message(values.Depth(robot.client.now(), depths.copy)),
        qos=qos_profile_sensor_data,
    )
    robot.show(
        visitor, "/head/image", wrap=lambda stamp, pixels: image_message(stamp, pixels, "eye")
    )


def is_there(point):
    return point.x > 0.6 and point.z == pytest.approx(2.0, abs=0.01)


SENSORS = {"image_topic": "/head/image", "depth_topic": "/head/depth", "single_process": True}


@pytest.mark.live
def test_the_user_has_a_pose_and_a_marker_in_the_cameras_frame(visitors):
    with running(store=visitors.store.path, ignore_regions="[0,0,0.1,0.1]", **SENSORS) as robot:
        pose, drawn = robot.collect("user_pose", PoseStamped), robot.collect("markers", MarkerArray)
        show_with_depth(robot, visitors.known[0])
        robot.until(lambda: pose and is_there(pose[-1].pose.position))
        robot.until(lambda: is_there(robot.user.presence.position))
        robot.until(lambda: drawn and "Ada" in [one.text for one in drawn[-1].markers])
        assert {one.header.frame_id for one in pose} == {"eye"}
        robot.until(lambda: robot.user.frame_id == "eye")


def bearing(robot):
    at = robot.user.presence.position
    return math.degrees(math.atan2(at.x, at.z))


@pytest.mark.live
def test_a_voice_has_a_bearing_from_the_microphones(visitors):
    def wrap(stamp, samples):
        return audio_message(stamp, to_int16(heard_from(samples / 32768, -50)))

    arguments = {"microphone_positions": SQUARE.ravel().tolist(), "single_process": True}
    with running(store=visitors.store.path, **arguments) as robot:
        robot.talk(visitors.known[0], wrap=wrap)
        robot.until(lambda: abs(bearing(robot) + 50) < 5)


@pytest.mark.live
def test_a_voice_has_a_bearing_from_a_driver(visitors):
    with running(store=visitors.store.path, direction_topic="/doa", single_process=True) as robot:
        robot.node.create_publisher(Int32, "/doa", LATCHED).publish(Int32(data=-110))
        robot.talk(visitors.known[0])
        robot.until(lambda: abs(bearing(robot) - 110) < 1)


@pytest.mark.live
def test_each_person_has_a_frame_and_with_ros4hri_each_face(visitors):
    tf = pytest.importorskip("tf2_msgs.msg", reason="needs the package tf2_msgs")
    pytest.importorskip("hri_msgs.msg", reason="needs the package hri_msgs")
    with running(store=visitors.store.path, ros4hri=True, **SENSORS) as robot:
        heard = robot.collect("/tf", tf.TFMessage)
        show_with_depth(robot, visitors.known[0])

        def placed():
            frames = (one for message in heard for one in message.transforms)
            there = (one for one in frames if is_there(one.transform.translation))
            return {(one.header.frame_id, one.child_frame_id) for one in there}

        def expected():
            return {("eye", f"{kind}_{robot.user.presence.track}") for kind in ("personid", "face")}

        robot.until(lambda: placed() >= expected())
