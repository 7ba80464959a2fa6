"""Turns camera info, depth images and a driver's directions into inputs, live and in bags."""

from dataclasses import replace
from typing import Any

from personid_ros import topics
from personid_ros.graph.timeline import Timeline
from personid_ros.media.bearings import DIRECTION_TYPES, to_bearing
from personid_ros.media.camera_info import CAMERA_INFO_TYPE, to_camera_info
from personid_ros.media.messages import IMAGE_TYPES
from personid_ros.topics import Message, Topic

# The message types that each of these inputs takes.
SPATIAL_TYPES: dict[Topic[Any], tuple[str, ...]] = {
    topics.CAMERA_INFO: (CAMERA_INFO_TYPE,),
    topics.DEPTH: IMAGE_TYPES[:2],
    topics.DIRECTION: DIRECTION_TYPES,
}


class SpatialInputs:
    """Decodes the messages of the topics in `SPATIAL_TYPES`."""

    def __init__(self, image_topic: str) -> None:
        """The name of `image_topic` says whether its pictures are rectified."""
        self._image_topic, self._depths = image_topic, Timeline()

    def convert(self, topic: Topic[Any], message: Any, now: float) -> list[Message]:
        """Return the input in a message that arrived at `now`, if it holds one."""
        if topic is topics.DIRECTION:
            return [topic(to_bearing(message, now))]
        if topic is topics.CAMERA_INFO:
            info = to_camera_info(message, self._image_topic)
            return [topic(replace(info, stamp=now))] if info else []
        from personid_ros.media.depth import to_depth  # `voice_id` needs no OpenCV

        depth = to_depth(message)
        return [topic(replace(depth, stamp=self._depths.place(depth.stamp, now)))]
