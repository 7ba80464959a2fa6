"""Writes the graph's inputs as a bag that `personid replay` and `ros2 bag play` can play."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.media.audio import to_int16
from personid_ros.media.bearings import DEGREES_TYPE
from personid_ros.media.camera_info import CAMERA_INFO_TYPE, camera_info_beside, camera_info_fields
from personid_ros.media.depth import depth_fields
from personid_ros.offline.bags.definitions import BOOL_TYPE, DIALOGUE_TYPE, typestore
from personid_ros.topics import Message
from personid_ros.values import SAMPLE_RATE

IMAGE_TOPIC = "/camera/image"
DEPTH_TOPIC = "/camera/depth_registered/image"
AUDIO_TOPIC = "/microphone/audio"

_JAZZY_VERSION: Literal[8] = 8  # every Jazzy reads it


def write_bag(
    path: Path | str,
    messages: Iterable[Message],
    *,
    storage: Literal["mcap", "sqlite3"] = "mcap",
    jpeg_quality: int | None = 90,
) -> None:
    """Write messages of the graph's inputs, such as `IMAGE` and `AUDIO`, into a new folder.

    Each is recorded at its own stamp. With `jpeg_quality=None`, images are raw `bgr8`.
    """
    if Path(path).exists():
        raise InputError(f"{path} exists already, and is left as it is")
    connections: dict[str, Connection] = {}
    plugin = StoragePlugin[storage.upper()]
    with Writer(path, version=_JAZZY_VERSION, storage_plugin=plugin) as writer:
        Path(path).chmod(0o700)  # it holds faces and voices
        for message in messages:
            time = round(message.value.stamp * 1e9)
            name, recorded = _to_ros(message, time, jpeg_quality)
            kind = recorded.__msgtype__
            if name not in connections:
                connections[name] = writer.add_connection(name, kind, typestore=typestore())
            writer.write(connections[name], time, typestore().serialize_cdr(recorded, kind))


def _to_ros(message: Message, time: int, jpeg_quality: int | None) -> tuple[str, Any]:
    topic, value = message
    stamp = _make("builtin_interfaces/msg/Time", *divmod(time, 10**9))
    header = _make("std_msgs/msg/Header", stamp, getattr(value, "frame_id", ""))
    if topic is topics.AUDIO:
        rows = to_int16(value.all_channels)
        audio = _make("personid/msg/Audio", header, SAMPLE_RATE, rows.shape[1], rows.ravel())
        return AUDIO_TOPIC, audio
    if topic is topics.DIALOGUE:
        said = value.kind, value.first_name, value.last_name, value.confidence, value.person_id
        return f"/personid/{topic.name}", _make(
            DIALOGUE_TYPE, header, *said, value.track, value.text
        )
    if topic is topics.ROBOT_SPEAKING:
        return f"/personid/{topic.name}", _make(BOOL_TYPE, value.speaking)
    if topic is topics.DIRECTION:
        return f"/personid/{topic.name}", _make(DEGREES_TYPE, round(math.degrees(value.yaw)))
    return _from_camera(message, header, jpeg_quality)


def _from_camera(message: Message, header: Any, jpeg_quality: int | None) -> tuple[str, Any]:
    topic, value = message
    if topic is topics.DEPTH:
        return DEPTH_TOPIC, _make("sensor_msgs/msg/Image", header, **depth_fields(value))
    if topic is topics.CAMERA_INFO:
        whole = _make("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, do_rectify=False)
        info = camera_info_fields(value) | {"binning_x": 0, "binning_y": 0, "roi": whole}
        info["d"] = np.array(info["d"], float)
        return camera_info_beside(IMAGE_TOPIC), _make(CAMERA_INFO_TYPE, header, **info)
    if topic is not topics.IMAGE:
        raise InputError(f"{topic.name} is not an input of the graph, so a bag cannot hold it")
    pixels = value.decode()
    if jpeg_quality is None:
        height, width = pixels.shape[:2]
        fields = header, height, width, "bgr8", 0, 3 * width, np.ravel(pixels)
        return IMAGE_TOPIC, _make("sensor_msgs/msg/Image", *fields)
    data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, jpeg_quality])[1].ravel()
    image = _make("sensor_msgs/msg/CompressedImage", header, "bgr8; jpeg compressed bgr8", data)
    return f"{IMAGE_TOPIC}/compressed", image


def _make(kind: str, *fields: Any, **named: Any) -> Any:
    return typestore().types[kind](*fields, **named)
