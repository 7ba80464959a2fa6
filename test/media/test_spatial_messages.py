"""Camera info, depth and drivers' directions, by the fields of their messages."""

import math
import struct
from types import SimpleNamespace as Fields

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personid_ros.errors import InputError
from personid_ros.media.bearings import to_bearing
from personid_ros.media.camera_info import to_camera_info
from personid_ros.media.depth import metres, to_depth


def header(frame_id="eye"):
    return Fields(stamp=Fields(sec=1, nanosec=0), frame_id=frame_id)


def info(**changed):
    fields = {
        "header": header(),
        "width": 640,
        "height": 480,
        "distortion_model": "plumb_bob",
        "d": [-0.2, 0.1, 0, 0, 0],
        "k": [500, 0, 320, 0, 501, 240, 0, 0, 1],
        "p": [450, 0, 322, 0, 0, 451, 242, 0, 0, 0, 1, 0],
        "roi": Fields(x_offset=0, y_offset=0, width=0, height=0),
    }
    return Fields(**fields | changed)


def test_rectified_pictures_have_their_own_matrix_and_no_distortion():
    raw, rectified = (to_camera_info(info(), t) for t in ("/image_raw", "/image_rect/compressed"))
    assert (raw.fx, raw.cy, raw.distortion[0], raw.frame_id) == (500, 240, -0.2, "eye")
    assert (rectified.fy, rectified.cx, rectified.distortion) == (451, 322, ())


def test_a_region_of_interest_moves_the_centre():
    part = to_camera_info(info(roi=Fields(x_offset=100, y_offset=40, width=320, height=200)), "/i")
    assert (part.width, part.height, part.cx, part.cy) == (320, 200, 220, 200)


def test_an_uncalibrated_camera_has_no_info():
    assert to_camera_info(info(k=[0] * 9, distortion_model=""), "/image") is None


@pytest.mark.parametrize(
    "changed", [{"distortion_model": "double_sphere"}, {"d": [math.nan]}, {"width": 0}]
)
def test_an_impossible_calibration_is_refused(changed):
    with pytest.raises(InputError):
        to_camera_info(info(**changed), "/image")


def image(array, encoding, **changed):
    size = {"height": len(array), "width": array.shape[1], "step": array.strides[0]}
    fields = size | {"is_bigendian": array.dtype.byteorder == ">", "data": array.tobytes()}
    return Fields(header=header(), encoding=encoding, **fields | changed)


def compressed(stored, encoding, scale=0.0, shift=0.0):
    data = struct.pack("<iff", 0, scale, shift) + cv2.imencode(".png", stored)[1].tobytes()
    return Fields(header=header(), format=f"{encoding}; compressedDepth png", data=data)


MILLIMETRES = np.array([[0, 1000], [2500, 0]], np.uint16)


@pytest.mark.parametrize(
    "message",
    [
        image(MILLIMETRES, "16UC1"),
        image(MILLIMETRES.astype(">u2"), "mono16"),
        image(np.pad(MILLIMETRES, ((0, 0), (0, 1)), constant_values=9), "16UC1", width=2),
        image(np.float32([[np.nan, 1], [2.5, np.inf]]), "32FC1"),
        compressed(MILLIMETRES, "16UC1"),
        compressed(np.uint16([[0, 9091], [3031, 0]]), "32FC1", 10100, -1009),
    ],
)
def test_depth_is_read_in_metres_without_its_holes(message):
    assert metres(to_depth(message).decode()) == pytest.approx([1, 2.5])


@pytest.mark.parametrize(
    ("message", "error"),
    [
        (image(MILLIMETRES, "bgr8"), "must be 16UC1 or 32FC1"),
        (image(MILLIMETRES, "16UC1", height=3), "does not fit"),
        (Fields(format="16UC1; compressedDepth rvl", data=bytes(40)), "format:=png"),
    ],
)
def test_other_images_are_no_depth(message, error):
    with pytest.raises(InputError, match=error):
        to_depth(message)


def pose(frame_id, x=0.0, y=0.0, z=0.0, w=1.0):
    turn = Fields(x=0.0, y=0.0, z=z, w=w)
    return Fields(header=header(frame_id), pose=Fields(position=Fields(x=x, y=y), orientation=turn))


@given(st.integers(-179, 179))
def test_every_drivers_message_gives_the_same_bearing(degrees):
    yaw = math.radians(degrees)
    sine, cosine = math.sin(yaw / 2), math.cos(yaw / 2)
    for message in (
        Fields(data=degrees),
        pose("respeaker_base", z=cosine, w=sine),
        pose("respeaker_base", x=math.cos(yaw), y=math.sin(yaw), z=cosine, w=sine),
        pose("microphones", z=sine, w=cosine),
        Fields(azimuth=yaw, elevation=-0.3),
    ):
        assert to_bearing(message, 5.0).yaw == pytest.approx(yaw, abs=1e-9)
