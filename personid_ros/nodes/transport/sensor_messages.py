"""Builds the messages that carry frames and audio."""

import array
from typing import Any

import numpy as np
from numpy.typing import NDArray
from personid.msg import Audio
from sensor_msgs.msg import CameraInfo, Image

from personid_ros import values
from personid_ros.media.camera_info import camera_info_fields
from personid_ros.nodes.transport.convert import to_header
from personid_ros.values import SAMPLE_RATE, Depth, Pixels


def image_message(stamp: float, pixels: Pixels, frame_id: str = "") -> Any:
    """Return a `bgr8` image."""
    height, width, channels = pixels.shape
    image = Image(header=to_header(stamp, frame_id), height=height, width=width, encoding="bgr8")
    image.step = width * channels
    # Filled in place: the constructor copies, and on Humble checks each byte in Python.
    image.data.frombytes(np.ascontiguousarray(pixels).data.cast("B"))
    return image


def depth_message(depth: Depth) -> Any:
    """Return a `16UC1` or a `32FC1` image."""
    from personid_ros.media.depth import depth_fields

    fields = depth_fields(depth)
    data = array.array("B", fields.pop("data").tobytes())
    return Image(header=to_header(depth.stamp), data=data, **fields)


def camera_info_message(info: values.CameraInfo) -> Any:
    """Return a `sensor_msgs/CameraInfo`."""
    return CameraInfo(header=to_header(info.stamp, info.frame_id), **camera_info_fields(info))


def audio_message(stamp: float, samples: NDArray[np.int16], rate: int = SAMPLE_RATE) -> Any:
    """Return a `personid/Audio`. `samples` is mono, or has a column for each channel."""
    channels = samples.shape[1] if samples.ndim > 1 else 1
    data = array.array("h", samples.tobytes())
    return Audio(header=to_header(stamp), sample_rate=rate, channels=channels, samples=data)
