"""Turns the pixel encodings of `sensor_msgs/Image` into BGR."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.media.limits import MAX_FRAME_PIXELS, check_size
from personid_ros.values import Pixels


class _Layout(NamedTuple):
    channels: int
    to_bgr: int | None
    depth: int = 1  # bytes for each channel
    rows: float = 1.0  # rows of data for each row of the picture
    block: tuple[int, int] = (1, 1)  # the pixels that share one colour


_PLAIN = {
    "bgr": _Layout(3, None),
    "rgb": _Layout(3, cv2.COLOR_RGB2BGR),
    "bgra": _Layout(4, cv2.COLOR_BGRA2BGR),
    "rgba": _Layout(4, cv2.COLOR_RGBA2BGR),
    "mono": _Layout(1, cv2.COLOR_GRAY2BGR),
    # OpenCV names a Bayer pattern after its second row, ROS after its first.
    "bayer_rggb": _Layout(1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": _Layout(1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": _Layout(1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": _Layout(1, cv2.COLOR_BayerGB2BGR),
}
_UYVY = _Layout(2, cv2.COLOR_YUV2BGR_UYVY, block=(2, 1))
_YUYV = _Layout(2, cv2.COLOR_YUV2BGR_YUY2, block=(2, 1))
_LAYOUTS = {
    **{f"{name}8": layout for name, layout in _PLAIN.items()},
    **{f"{name}16": layout._replace(depth=2) for name, layout in _PLAIN.items()},
    "8uc1": _PLAIN["mono"],
    "8uc3": _PLAIN["bgr"],
    "8uc4": _PLAIN["bgra"],
    "uyvy": _UYVY,
    "yuv422": _UYVY,
    "yuyv": _YUYV,
    "yuv422_yuy2": _YUYV,
    "nv12": _Layout(1, cv2.COLOR_YUV2BGR_NV12, rows=1.5, block=(2, 2)),
    "nv21": _Layout(1, cv2.COLOR_YUV2BGR_NV21, rows=1.5, block=(2, 2)),
}


def raw_decoder(image: Any) -> Callable[[], Pixels]:
    """Check an `Image` message now, and return the function that converts it.

    For `bgr8`, that function gives a view of the message's own data.
    """
    layout = _LAYOUTS.get(image.encoding.lower())
    if layout is None:
        raise InputError(
            f"the encoding {image.encoding!r} is not a colour or grey picture that can be read: "
            "use a topic with bgr8, rgb8, mono8, yuyv, uyvy, nv21 or Bayer frames"
        )
    width, height, depth = image.width, image.height, layout.depth
    check_size(width, height, MAX_FRAME_PIXELS)
    described = f"a {width}x{height} {image.encoding} image"
    if width % layout.block[0] or height % layout.block[1]:
        raise InputError(f"{described} cannot have an odd size")
    data = np.frombuffer(image.data, np.uint8)
    rows, row_bytes = int(height * layout.rows), width * layout.channels * depth
    # Drivers often set `step` wrongly; data of just the right size leaves no doubt.
    step = row_bytes if data.size == rows * row_bytes else image.step
    if step < row_bytes or data.size < step * (rows - 1) + row_bytes:
        raise InputError(f"{described} with step {image.step} does not fit its {data.size} bytes")
    view: NDArray[Any] = np.ndarray(
        (rows, width, layout.channels),
        f"{'>' if image.is_bigendian else '<'}u{depth}",
        data,
        strides=(step, layout.channels * depth, depth),
    )
    return lambda: _convert(to_eight_bits(view), layout.to_bgr)


def demosaic(mosaic: Pixels, encoding: str) -> Pixels:
    """Restore the colours of a Bayer image that was compressed as if it were grey."""
    layout = _LAYOUTS.get(encoding)
    return mosaic if layout is None else _convert(mosaic[..., 0], layout.to_bgr)


def to_eight_bits(pixels: NDArray[Any]) -> Pixels:
    """Scale deeper pixels to 8 bits. Sensors often fill only the low 10 or 12 bits of 16."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind == "f":
        pixels = np.nan_to_num(pixels)
        scaled = pixels * 255 if pixels.max() <= 2 else pixels
        return cast("Pixels", np.clip(scaled + 0.5, 0, 255).astype(np.uint8))
    peak = int(pixels.max())
    bits = next((bits for bits in (8, 10, 12, 16) if peak < 2**bits), peak.bit_length())
    return np.asarray(pixels >> (bits - 8), np.uint8)


def _convert(pixels: Pixels, code: int | None) -> Pixels:
    return pixels if code is None else cast("Pixels", cv2.cvtColor(pixels, code))
