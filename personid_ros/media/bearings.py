"""Reads the direction of sound that a microphone array's driver has estimated."""

import math
from typing import Any

from personid_ros.errors import InputError
from personid_ros.values import Bearing

DEGREES_TYPE, POSE_TYPE = "std_msgs/msg/Int32", "geometry_msgs/msg/PoseStamped"
NAOQI_TYPE = "naoqi_bridge_msgs/msg/SoundLocated"
DIRECTION_TYPES = (DEGREES_TYPE, POSE_TYPE, NAOQI_TYPE)


def to_bearing(message: Any, now: float) -> Bearing:
    """Return the bearing in a message of any of `DIRECTION_TYPES` that arrived at `now`.

    These drivers stamp a message as they send it, so the stamp says no more than `now` does.
    """
    if hasattr(message, "azimuth"):
        bearing = Bearing(now, float(message.azimuth), held=False)
    elif hasattr(message, "pose"):
        bearing = Bearing(now, _yaw(message))
    else:
        bearing = Bearing(now, math.radians(message.data))
    if not math.isfinite(bearing.yaw):
        raise InputError("the direction of sound is not a finite number")
    return bearing


def _yaw(message: Any) -> float:
    place, turn = message.pose.position, message.pose.orientation
    if place.x or place.y:
        return math.atan2(place.y, place.x)
    if "respeaker" in message.header.frame_id:
        # Its drivers build a roll, and copy x, y, z and w into w, x, y and z.
        return 2 * math.atan2(turn.w, turn.z)
    across, ahead = turn.w * turn.z + turn.x * turn.y, turn.y * turn.y + turn.z * turn.z
    return math.atan2(2 * across, 1 - 2 * ahead)
