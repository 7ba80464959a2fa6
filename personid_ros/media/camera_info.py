"""Reads `sensor_msgs/CameraInfo`, and says where a camera publishes it."""

import math
from typing import Any

import numpy as np

from personid_ros.errors import InputError
from personid_ros.media.messages import TRANSPORTS, stamp_of
from personid_ros.values import CameraInfo

CAMERA_INFO_TYPE = "sensor_msgs/msg/CameraInfo"

_FISHEYE = ("equidistant", "fisheye", "kannala_brandt4")
_PINHOLE = ("", "plumb_bob", "rational_polynomial")
_MOST_TERMS = 14  # of OpenCV's pinhole model; its fisheye model has four


def camera_info_beside(image_topic: str) -> str:
    """Return the name that image_transport gives to the camera info of an image topic.

    >>> camera_info_beside("/head/image_raw/compressed")
    '/head/camera_info'
    """
    return f"{_stream(image_topic).rpartition('/')[0]}/camera_info"


def to_camera_info(message: Any, image_topic: str) -> CameraInfo | None:
    """Return the calibration of the pictures on `image_topic`; None if the camera has none."""
    k, p, roi = message.k, message.p, message.roi
    if not k[0]:  # as the message's definition says
        return None
    (fx, cx, fy, cy), terms = (k[0], k[2], k[4], k[5]), tuple(map(float, message.d))
    model = message.distortion_model.lower()
    if "rect" in _stream(image_topic).rpartition("/")[2].split("_") and p[0]:
        (fx, cx, fy, cy), terms, model = (p[0], p[2], p[5], p[6]), (), ""
    if any(terms) and model not in (*_PINHOLE, *_FISHEYE):
        raise InputError(
            f"the distortion model {model!r} is not plumb_bob, rational_polynomial or equidistant"
        )
    info = CameraInfo(
        stamp_of(message),
        int(roi.width or message.width),
        int(roi.height or message.height),
        float(fx),
        float(fy),
        float(cx - roi.x_offset),
        float(cy - roi.y_offset),
        terms,
        model in _FISHEYE,
        message.header.frame_id,
    )
    check_camera_info(info)
    return info


def camera_info_fields(info: CameraInfo) -> dict[str, Any]:
    """Return the fields of the message that holds `info`, but for its header and its cropping."""
    matrix = np.array([[info.fx, 0, info.cx], [0, info.fy, info.cy], [0, 0, 1]], float)
    pinhole = "plumb_bob" if len(info.distortion) <= 5 else "rational_polynomial"
    return {
        "height": info.height,
        "width": info.width,
        "distortion_model": "equidistant" if info.fisheye else pinhole,
        "d": [float(term) for term in info.distortion],
        "k": matrix.ravel(),
        "r": np.eye(3).ravel(),
        "p": np.zeros(12),  # so that no reader takes the pictures for rectified
    }


def check_camera_info(info: CameraInfo) -> None:
    """Refuse a calibration that no camera has."""
    numbers = (info.fx, info.fy, info.cx, info.cy, *info.distortion)
    if not all(map(math.isfinite, numbers)) or min(info.fx, info.fy, info.width, info.height) <= 0:
        raise InputError("a camera's calibration needs a size, focal lengths and finite numbers")
    if any(info.distortion[4 if info.fisheye else _MOST_TERMS :]):
        raise InputError(f"{len(info.distortion)} distortion terms are too many for this lens")


def _stream(image_topic: str) -> str:
    stream, _, last = image_topic.rpartition("/")
    return stream if f"/{last}" in TRANSPORTS else image_topic
