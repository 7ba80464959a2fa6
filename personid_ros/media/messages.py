"""Reads sensor messages by their fields alone, so that rclpy's and a bag's are read alike."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from personid_ros.errors import InputError
from personid_ros.media.audio import MonoStream
from personid_ros.media.audio_bytes import ByteStream
from personid_ros.media.limits import MAX_FRAME_PIXELS
from personid_ros.media.options import AudioOptions, parse_audio_format
from personid_ros.values import Floats, Frame, Pixels

if TYPE_CHECKING:
    from personid_ros.media.video_packets import VideoStream

PACKET_TYPE = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", PACKET_TYPE)
TRANSPORTS = ("", "/compressed", "/zstd", "/ffmpeg")  # image_transport's, in order of choice
AUDIO_TYPES = (
    "personid/msg/Audio",
    "audio_common_msgs/msg/AudioStamped",
    "audio_common_msgs/msg/AudioDataStamped",
    "audio_common_msgs/msg/AudioData",
    "naoqi_bridge_msgs/msg/AudioBuffer",
)
AUDIO_INFO_TYPE = "audio_common_msgs/msg/AudioInfo"

# PortAudio's sample formats, as `AudioStamped` numbers them.
_TYPED_ARRAYS = {1: "float32", 2: "int32", 8: "int16", 16: "int8", 32: "uint8"}
_VIDEO_LABEL = re.compile(r"[hx]\.?26[45]|hevc|\bavc", re.IGNORECASE)
_START_CODES = (b"\0\0\1", b"\0\0\0\1")


def stamp_of(message: Any) -> float:
    """Return the header's stamp in seconds, or 0 for a message that has no header."""
    if not hasattr(message, "header"):
        return 0.0
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def frame_of(message: Any) -> str:
    """Return the header's `frame_id`, which is empty for a message that has none."""
    return str(getattr(getattr(message, "header", None), "frame_id", ""))


class ImageDecoder:
    """Turns one topic's messages, of any of `IMAGE_TYPES`, into frames."""

    def __init__(self) -> None:
        """Start a stream."""
        self._video: VideoStream | None = None

    def decode(self, message: Any) -> list[Frame]:
        """Return the frames that this message completes, with the driver's stamps.

        Pass every message, even one that is too old to look at: video needs them all.
        """
        frame_id = frame_of(message)
        return [replace(frame, frame_id=frame_id) for frame in self._frames(message)]

    def _frames(self, message: Any) -> list[Frame]:
        stamp = stamp_of(message)
        if not _is_video(message):
            return [to_frame(message, stamp)]
        from personid_ros.media.video_packets import VideoStream  # only video needs FFmpeg

        self._video = self._video or VideoStream()
        return self._video.decode(bytes(message.data), stamp, whole=hasattr(message, "pts"))


def _is_video(message: Any) -> bool:
    if hasattr(message, "encoding"):  # DJI's driver puts H.264 in an `Image`
        return hasattr(message, "pts") or bool(_VIDEO_LABEL.search(message.encoding))
    labelled = _VIDEO_LABEL.search(message.format)
    return bool(labelled) or bytes(message.data[:4]).startswith(_START_CODES)


def to_frame(message: Any, stamp: float) -> Frame:
    """Wrap a message that is one picture. A bad one raises `InputError`, here or on decoding."""
    from personid_ros.media.encodings import raw_decoder  # audio needs no OpenCV

    if hasattr(message, "encoding"):
        return Frame(stamp, raw_decoder(message))
    if not len(message.data):
        raise InputError("the compressed image is empty")
    if "compressedDepth" in message.format:
        raise InputError("these are depth images: use the camera's colour topic")
    return Frame(stamp, partial(_decompress, message))


def _decompress(message: Any) -> Pixels:
    from personid_ros.media.encodings import demosaic
    from personid_ros.media.images import decode_image

    if "zstd" in message.format:
        from personid_ros.media.zstd_image import decode_zstd_image

        return decode_zstd_image(bytes(message.data))
    pixels = decode_image(bytes(message.data), MAX_FRAME_PIXELS)
    # image_transport writes "ORIGINAL; CODEC compressed STORED".
    original, _, stored = message.format.partition(";")
    if original.startswith("bayer") and "bgr" not in stored:
        return demosaic(pixels, original)
    return np.ascontiguousarray(pixels[..., ::-1]) if "compressed rgb" in stored else pixels


class AudioDecoder:
    """Turns one topic's messages, of any of `AUDIO_TYPES`, into mono at `SAMPLE_RATE`."""

    def __init__(self, options: AudioOptions | None = None) -> None:
        """Start a stream. An `AudioInfo`, if one comes, replaces the options' `audio_format`."""
        options = options or AudioOptions()
        self._mono = MonoStream(options.audio_channel, keep_channels=True)
        self.channels: Floats | None = None
        self._bytes = ByteStream(self._mono)
        if options.audio_format:
            self._bytes.describe("raw", *parse_audio_format(options.audio_format))

    def describe(self, info: Any) -> None:
        """Take the `AudioInfo` that says what the bytes of `AudioData` messages are."""
        if hasattr(info, "coding_format"):
            self._bytes.describe(
                info.coding_format, info.sample_format, info.sample_rate, info.channels
            )

    def decode(self, message: Any) -> Floats:
        """Return the samples that this message completes, which may be none.

        Those samples' `channels` are kept until the next call, if there are several.
        """
        try:
            return self._decode(message)
        finally:
            self.channels = self._mono.take_channels()

    def _decode(self, message: Any) -> Floats:
        if hasattr(message, "samples"):
            samples = np.asarray(message.samples, np.int16)
            return self._mono.convert(samples, message.sample_rate, message.channels)
        if hasattr(message, "channel_map"):
            samples = np.asarray(message.data, np.int16)
            return self._mono.convert(samples, message.frequency, len(message.channel_map))
        audio = getattr(message, "audio", message)
        if not hasattr(audio, "info"):
            return self._bytes.decode(bytes(audio.data))
        if (kind := _TYPED_ARRAYS.get(audio.info.format)) is None:
            raise InputError(f"audio format {audio.info.format} is not supported: set format:=8")
        samples = np.asarray(getattr(audio.audio_data, f"{kind}_data"), kind)
        return self._mono.convert(samples, audio.info.rate, audio.info.channels)
