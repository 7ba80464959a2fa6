"""Reads sensor messages by their fields alone, so that rclpy's and a bag's are read alike."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from personid_ros.errors import InputError
from personid_ros.media.audio import MonoStream
from personid_ros.media.audio_bytes import ByteStream
from personid_ros.media.limits import MAX_FRAME_PIXELS
from personid_ros.values import Floats, Frame, Pixels

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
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


def stamp_of(message: Any) -> float:
    """Return the header's stamp in seconds, or 0 for a message that has no header."""
    if not hasattr(message, "header"):
        return 0.0
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def to_frame(message: Any, stamp: float) -> Frame:
    """Wrap an `Image` or `CompressedImage`. A bad one raises `InputError`, here or on decoding."""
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

    pixels = decode_image(bytes(message.data), MAX_FRAME_PIXELS)
    # image_transport writes "ORIGINAL; CODEC compressed STORED".
    original, _, stored = message.format.partition(";")
    if original.startswith("bayer") and "bgr" not in stored:
        return demosaic(pixels, original)
    return np.ascontiguousarray(pixels[..., ::-1]) if "compressed rgb" in stored else pixels


class AudioDecoder:
    """Turns one topic's messages, of any of `AUDIO_TYPES`, into mono at `SAMPLE_RATE`."""

    def __init__(self) -> None:
        """Start a stream."""
        self._mono = MonoStream()
        self._bytes = ByteStream(self._mono)

    def describe(self, info: Any) -> None:
        """Take the `AudioInfo` that says what the bytes of `AudioData` messages are."""
        if hasattr(info, "coding_format"):
            self._bytes.describe(
                info.coding_format, info.sample_format, info.sample_rate, info.channels
            )

    def decode(self, message: Any) -> Floats:
        """Return the samples that this message completes, which may be none."""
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
