"""Reads the pictures of a video."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from personid_ros.errors import InputError
from personid_ros.media.container import decoded, opened, seconds_into, video_stream
from personid_ros.media.limits import MAX_FRAME_PIXELS, check_length, check_size
from personid_ros.values import Frame, Pixels

_USUAL_RATE = 25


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
    turned = np.rot90(pixels, round(picture.rotation / 90))
    return np.ascontiguousarray(turned, np.uint8)
