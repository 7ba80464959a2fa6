"""Decodes the H.264 or H.265 stream of a topic, in which a frame depends on those before it."""

import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from personid_ros.errors import InputError
from personid_ros.media.limits import MAX_FRAME_PIXELS
from personid_ros.values import Frame, Pixels

# Decoding can begin only at a parameter set, and its header tells the two codecs apart. The
# messages' labels do not: DepthAI says `libx264` for both.
_PARAMETER_SET = re.compile(rb"\x00\x00\x01(?:(?P<h264>[\x27\x47\x67])|(?P<hevc>\x40\x01))")
_KEY_FRAME_WAIT = 300  # messages; x264 sends a key frame every 250 by default
_MOST_PENDING = 64 * 2**20  # bytes
_NANOSECONDS = 10**9


class VideoStream:
    """Takes every message of one topic, from any point on."""

    _codec: Any

    def __init__(self) -> None:
        """Wait for a key frame."""
        self._reformatter = VideoReformatter()
        self._fruitless = 0
        self._restart()

    def decode(self, data: bytes, stamp: float, *, whole: bool) -> list[Frame]:
        """Return the frames that `data` completes, each with the stamp of its first byte.

        `whole` says that it is exactly one frame's. Otherwise a frame ends where the next begins.
        """
        if self._codec is None and (found := _PARAMETER_SET.search(data)):
            self._codec = av.CodecContext.create(str(found.lastgroup), "r")
            self._codec.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
            self._codec.thread_count = 1  # each further thread holds a frame back
        frames = []
        if self._codec is not None and data:
            packets = [(av.Packet(data), stamp)] if whole else self._parse(data, stamp)
            frames = [frame for timed in packets for frame in self._pictures(*timed)]
        self._fruitless = 0 if frames else self._fruitless + 1
        if self._fruitless >= _KEY_FRAME_WAIT:
            if self._fruitless % _KEY_FRAME_WAIT == 0:
                self._restart()  # the publisher may have changed its codec
            raise InputError(
                f"no H.264 or H.265 key frame in {self._fruitless} messages: set the encoder to "
                "one of these, with a key frame every second"
            )
        return frames

    def _restart(self) -> None:
        self._codec = None
        self._fed = self._parsed = 0  # bytes
        self._stamps: deque[tuple[int, float]] = deque()  # where each message ends

    def _parse(self, data: bytes, stamp: float) -> Iterator[tuple[Any, float]]:
        if self._fed - self._parsed + len(data) > _MOST_PENDING:
            self._restart()
            raise InputError(f"a video frame is over the limit of {_MOST_PENDING >> 20} MB")
        self._fed += len(data)
        self._stamps.append((self._fed, stamp))
        for packet in self._codec.parse(data):
            while len(self._stamps) > 1 and self._stamps[0][0] <= self._parsed:
                self._stamps.popleft()
            self._parsed += packet.size
            yield packet, self._stamps[0][1]

    def _pictures(self, packet: Any, stamp: float) -> list[Frame]:
        packet.pts = round(stamp * _NANOSECONDS)  # it comes out again with its picture
        try:
            pictures = self._codec.decode(packet)
        except av.FFmpegError:
            return []  # usual after a lost message, until the next key frame
        return [
            Frame((picture.pts or 0) / _NANOSECONDS, partial(self._to_bgr, picture))
            for picture in pictures
            if not picture.is_corrupt
        ]

    def _to_bgr(self, picture: av.VideoFrame) -> Pixels:
        converted = self._reformatter.reformat(picture, format="bgr24")
        return np.ascontiguousarray(converted.to_ndarray(), np.uint8)
