"""Reads the pictures of a video."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.media.container import decoded, opened, seconds_into, video_stream
from personid_ros.media.limits import MAX_FRAME_PIXELS, check_length, check_size
from personid_ros.values import Frame, Pixels

_USUAL_RATE = 25
_SLANT = 0.02  # radians off a quarter turn


def read_frames(path: Path | str) -> Iterator[Frame]:
    """Yield a video's frames, upright, stamped in seconds from the start of the file."""
    with opened(path) as container:
        if (stream := video_stream(container)) is None:
            raise InputError("it has no pictures")
        if stream.codec_context is None:
            raise InputError("its video codec is not supported")
        if (codec := stream.codec_context).width:
            check_size(codec.width, codec.height, MAX_FRAME_PIXELS)
        period = 1 / float(stream.guessed_rate or _USUAL_RATE)
        stamp = -period
        # Setting one up costs several times as much as converting a frame.
        reformatter = VideoReformatter()
        for picture in decoded(container, stream):
            given = seconds_into(container, picture)
            stamp = given if given is not None and given > stamp else stamp + period
            check_length(stamp)
            yield Frame(stamp, partial(_upright, picture, reformatter))


def _upright(picture: av.VideoFrame, reformatter: VideoReformatter) -> Pixels:
    pixels = reformatter.reformat(picture, format="bgr24").to_ndarray()
    # A phone stores its sensor's view, with a note of how the phone was held.
    try:
        # In PyAV 17, `picture.side_data` would keep the picture alive in a reference cycle.
        note = SideDataContainer(picture).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    except ValueError:  # PyAV 17 lists no side data if one kind is newer than itself.
        note, pixels = None, np.rot90(pixels, round(picture.rotation / 90))
    if note is not None:
        pixels = _displayed(pixels, np.frombuffer(bytes(note), np.int32)[[0, 3, 1, 4]])
    return np.ascontiguousarray(pixels, np.uint8)


def _displayed(pixels: NDArray[Any], entries: NDArray[Any]) -> NDArray[Any]:
    """Turn and mirror as a player does. The 2x2 matrix takes a stored (x, y) to the screen."""
    matrix = entries.reshape(2, 2).astype(float)
    if not np.linalg.det(matrix):
        return pixels
    matrix /= np.linalg.norm(matrix, axis=0)
    if np.abs(matrix).min() > _SLANT:
        import cv2

        size = np.array(pixels.shape[1::-1])
        shown = np.minimum(np.abs(matrix) @ size, size.max()).round().astype(int)
        shift = (shown - 1) / 2 - matrix @ (size - 1) / 2
        return cv2.warpAffine(pixels, np.column_stack([matrix, shift]), shown.tolist())
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        pixels, matrix = pixels.swapaxes(0, 1), matrix[:, ::-1]
    return pixels[:: -1 if matrix[1, 1] < 0 else 1, :: -1 if matrix[0, 0] < 0 else 1]
