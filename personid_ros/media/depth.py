"""Reads depth images as REP-118 defines them, raw or through `compressedDepth`."""

import struct
from functools import cache, partial
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.media.limits import MAX_FRAME_PIXELS, check_size
from personid_ros.media.messages import stamp_of
from personid_ros.values import Depth, Floats

Depths: TypeAlias = NDArray[np.uint16] | Floats

_TYPES = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
# Its format, and the two numbers that turn inverse depth into metres. A PNG file follows.
_COMPRESSED_HEADER = struct.Struct("<iff")
_PNG, _PNG_SIZE = b"\x89PNG", struct.Struct(">16xII")


def to_depth(message: Any) -> Depth:
    """Check a message now, and wrap it. A damaged PNG raises `InputError` on decoding."""
    if hasattr(message, "encoding"):
        view = _view(message)
        return Depth(stamp_of(message), lambda: view)
    data = bytes(message.data)
    png = data[_COMPRESSED_HEADER.size :]
    if "compressedDepth" not in message.format or png[:4] != _PNG or len(png) < _PNG_SIZE.size:
        raise InputError("depth must be raw, or compressedDepth with format:=png")
    width, height = _PNG_SIZE.unpack_from(png)
    check_size(width, height, MAX_FRAME_PIXELS)
    return Depth(stamp_of(message), cache(partial(_decompressed, data, message.format)))


def metres(depths: Depths) -> Floats:
    """Return the depths that were measured, in metres, as a flat array."""
    measured = depths[np.isfinite(depths) & (depths > 0)].astype(np.float32)
    return measured if depths.dtype.kind == "f" else measured / np.float32(1000)


def depth_fields(depth: Depth) -> dict[str, Any]:
    """Return the fields of the `Image` that holds `depth`, but for its header."""
    depths = depth.decode()
    encoding = "32FC1" if depths.dtype.kind == "f" else "16UC1"
    rows = np.ascontiguousarray(depths, f"<{_TYPES[encoding.lower()]}")
    size = {"height": len(rows), "width": rows.shape[1], "step": rows.strides[0]}
    return size | {"encoding": encoding, "is_bigendian": 0, "data": rows.view(np.uint8).ravel()}


def _view(image: Any) -> Depths:
    if (kind := _TYPES.get(image.encoding.lower())) is None:
        raise InputError(f"a depth image must be 16UC1 or 32FC1, not {image.encoding!r}")
    check_size(image.width, image.height, MAX_FRAME_PIXELS)
    dtype = np.dtype(f"{'>' if image.is_bigendian else '<'}{kind}")
    data, row = np.frombuffer(image.data, np.uint8), image.width * dtype.itemsize
    step = row if data.size == image.height * row else image.step
    if step < row or data.size < step * (image.height - 1) + row:
        size = f"{image.width}x{image.height}"
        raise InputError(f"a {size} depth image does not fit its {data.size} bytes")
    return np.ndarray((image.height, image.width), dtype, data, strides=(step, dtype.itemsize))


def _decompressed(data: bytes, label: str) -> Depths:
    png = np.frombuffer(data, np.uint8, offset=_COMPRESSED_HEADER.size)
    stored = cv2.imdecode(png, cv2.IMREAD_UNCHANGED)
    if stored is None or stored.ndim != 2:
        raise InputError("the compressed depth image is damaged")
    if not label.upper().startswith("32F"):
        return np.asarray(stored, np.uint16)
    _, scale, shift = _COMPRESSED_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.asarray(np.where(stored, scale / (stored - shift), np.nan), np.float32)
