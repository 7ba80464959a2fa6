"""Publishes where people are in ROS's own types: a pose, RViz markers and TF frames."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Pose, PoseStamped, Quaternion, TransformStamped, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from personid_ros import topics
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.convert import to_header, to_message
from personid_ros.topics import Message
from personid_ros.values import CAMERA_FRAME, People, Point, UserId

_TF_DEPTH = 100  # as tf2's own broadcaster has
_HEAD, _LETTERS, _ABOVE = 0.2, 0.1, 0.2  # metres
_LIFETIME = Duration(sec=2)  # `people` comes at least once a second
_COLOURS = {"known": (0.2, 0.8, 0.3), "unknown": (0.3, 0.5, 1.0), "unsure": (1.0, 0.7, 0.1)}


class Frames:
    """Broadcasts TF frames while its node is active, where `tf2_msgs` is installed."""

    def __init__(self, node: ManagedNode) -> None:
        """Advertise `/tf`."""
        self._publisher: Any = None
        with suppress(ImportError):
            from tf2_msgs.msg import TFMessage

            self._publisher = node.create_publisher(TFMessage, "/tf", _TF_DEPTH)
            node.while_active.callback(node.destroy_publisher, self._publisher)
        self._stamp = -math.inf

    def send(self, people: People, places: Iterable[tuple[str, Point]]) -> None:
        """Broadcast these frames, by their names, under the frame of `people`."""
        if not (self._publisher and self._publisher.get_subscription_count()):
            return
        # tf2 warns of each frame that is given twice for one time.
        if people.stamp != self._stamp and (frames := transforms(people, places)):
            self._stamp = people.stamp
            self._publisher.publish(self._publisher.msg_type(transforms=frames))


class PosePublisher:
    """Derives its topics from the answers of `user_model`, while they have subscribers."""

    def __init__(self, node: ManagedNode) -> None:
        """Use the outputs of an active node."""
        self._pose, self._markers = node.outputs[topics.USER_POSE], node.outputs[topics.MARKERS]
        self._frames = Frames(node)

    def send(self, messages: Iterable[Message]) -> None:
        """Take what the stage has published."""
        for topic, value in messages:
            if topic is topics.USER:
                if value.presence.position.known and self._pose.get_subscription_count():
                    pose = pose_at(value.presence.position)
                    self._pose.publish(PoseStamped(header=_header(value), pose=pose))
            elif topic is topics.PEOPLE:
                present = (one.presence for one in value.people)
                self._frames.send(value, ((f"personid_{p.track}", p.position) for p in present))
                if self._markers.get_subscription_count():
                    self._markers.publish(markers(value))


def pose_at(point: Point) -> Any:
    """Return a pose whose x axis points at the camera, with z towards the top of the picture."""
    # This turns x, y and z (ahead, left, up) onto the optical frame's -z, x and -y ...
    facing = (0.5, 0.5, -0.5, 0.5)
    # ... and these then follow the line of sight, up or down and to the side.
    azimuth = math.atan2(point.x, point.z) / 2
    elevation = math.atan2(-point.y, math.hypot(point.x, point.z)) / 2
    tilt = (math.sin(elevation), 0.0, 0.0, math.cos(elevation))
    pan = (0.0, math.sin(azimuth), 0.0, math.cos(azimuth))
    x, y, z, w = _product(pan, _product(tilt, facing))
    return Pose(position=to_message(point), orientation=Quaternion(x=x, y=y, z=z, w=w))


def transforms(people: People, places: Iterable[tuple[str, Point]]) -> list[Any]:
    """Return a transform for each place that is known."""
    frames = []
    for name, point in places:
        if point.known:
            frames.append(frame := TransformStamped(header=_header(people), child_frame_id=name))
            frame.transform.translation = Vector3(x=point.x, y=point.y, z=point.z)
            frame.transform.rotation = pose_at(point).orientation
    return frames


def markers(people: People) -> Any:
    """Return a head and a label for each person with a position, in place of all earlier ones."""
    header = _header(people)
    drawn = [Marker(header=header, action=Marker.DELETEALL)]
    for number, person in enumerate(one for one in people.people if one.presence.position.known):
        red, green, blue = _COLOURS.get(person.status, _COLOURS["unsure"])
        colour = ColorRGBA(r=red, g=green, b=blue, a=0.9 if person.presence.visible else 0.4)
        head, label = (
            Marker(header=header, ns=name, id=number, type=kind, color=colour, lifetime=_LIFETIME)
            for name, kind in (("heads", Marker.SPHERE), ("names", Marker.TEXT_VIEW_FACING))
        )
        head.pose.position, label.pose.position = (
            to_message(person.presence.position) for _ in "ab"
        )
        head.scale = Vector3(x=_HEAD, y=_HEAD, z=_HEAD)
        label.pose.position.y -= _ABOVE
        label.scale.z, label.text = _LETTERS, person.name or person.status
        drawn += head, label
    return MarkerArray(markers=drawn)


def _header(value: People | UserId) -> Any:
    return to_header(value.stamp, value.frame_id or CAMERA_FRAME)


def _product(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, ...]:
    """Hamilton's product of two quaternions, each as x, y, z and w."""
    (a, b, c, d), (x, y, z, w) = first, second
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )
