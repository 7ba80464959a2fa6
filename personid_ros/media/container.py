"""Opens recordings and videos, through FFmpeg's libraries."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition

from personid_ros.errors import InputError
from personid_ros.media.files import reading
from personid_ros.media.limits import MAX_FRAME_PIXELS, check_length
from personid_ros.media.wav import is_unusual_wav

# Playlists are left out: they would make FFmpeg open whatever files or addresses they list.
_FORMATS = (
    "wav,w64,flac,mp3,ogg,aac,aiff,au,caf,amr,asf,mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,h264"
)
# Before PyAV 19, a tag that is not UTF-8 is an error unless this is passed; 19 refuses it.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__[:2]) < 19 else {}


class Streams(NamedTuple):
    """What a recording or video holds."""

    pictures: bool
    sound: bool


def streams_in(path: Path | str) -> Streams:
    """Say whether a file has moving pictures, and whether it has sound."""
    if is_unusual_wav(path):
        return Streams(pictures=False, sound=True)
    with opened(path) as container:
        return Streams(video_stream(container) is not None, audio_stream(container) is not None)


@contextmanager
def opened(path: Path | str) -> Iterator[InputContainer]:
    """Open a local media file. Any failure in the block is an `InputError` that names it."""
    options = {"format_whitelist": _FORMATS, "max_pixels": str(MAX_FRAME_PIXELS)}
    with reading(path):
        try:
            with av.open(f"file:{path}", options=options, **_LENIENT) as container:
                check_length((container.duration or 0) / av.time_base)
                yield container
        except PermissionError:
            raise
        except av.FFmpegError as error:
            raise InputError("not a recording or video that can be read, or damaged") from error


def video_stream(container: InputContainer) -> av.VideoStream | None:
    """Return the first stream of moving pictures. An album cover is not one."""
    moving = (s for s in container.streams.video if not s.disposition & Disposition.attached_pic)
    return next(moving, None)


def audio_stream(container: InputContainer) -> av.AudioStream | None:
    """Return the first stream of sound that can be decoded. A phone's spatial one cannot."""
    return next((s for s in container.streams.audio if s.codec_context is not None), None)


def decoded(container: InputContainer, stream: av.AudioStream | av.VideoStream) -> Iterator[Any]:
    """Yield a stream's frames. A damaged packet is skipped, as a player would skip it."""
    found = False
    for packet in container.demux(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue
        found = found or bool(frames)
        yield from frames
    if not found:
        raise InputError(f"its {stream.type} is empty or damaged")


def seconds_into(container: InputContainer, frame: av.AudioFrame | av.VideoFrame) -> float | None:
    """Return a frame's time from the start of the file, if it has one."""
    if frame.time is None:
        return None
    return max(0.0, frame.time - (container.start_time or 0) / av.time_base)
