"""Decodes the bare bytes of ros-drivers' `AudioData`: MP3, or raw samples."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.media.audio import NO_SAMPLES, MonoStream
from personid_ros.media.options import SAMPLE_FORMAT
from personid_ros.values import Floats

_MP3_PROOF = 3  # frames in a row; other data can pass for one frame by chance
_MP3_SEARCH_LIMIT = 8192  # bytes, which hold at least five frames


class ByteStream:
    """One topic's bytes. They are never taken for raw samples unless `describe` says so."""

    def __init__(self, mono: MonoStream) -> None:
        """Send the decoded audio through `mono`."""
        self._mono = mono
        self._description = ("", "", 0, 0)
        self._mp3: _Mp3Decoder | None = None

    def describe(self, coding: str, sample_format: str, rate: int, channels: int) -> None:
        """Set the format, from the fields of an `AudioInfo`."""
        self._description = (coding.lower(), sample_format.upper(), rate, channels)

    def decode(self, data: bytes) -> Floats:
        """Return the samples that these bytes complete."""
        coding, sample_format, rate, channels = self._description
        if coding in {"wave", "wav", "pcm", "raw"}:
            return self._mono.convert(_unpack(data, sample_format), rate, channels)
        if coding not in {"", "mp3"}:
            raise InputError(f"{coding!r} audio is not supported: set the driver's format:=wave")
        self._mp3 = self._mp3 or _Mp3Decoder()
        frames = self._mp3.decode(data)
        return np.concatenate([NO_SAMPLES, *map(self._mono.convert_frame, frames)])


class _Mp3Decoder:
    """Decodes MP3 that is cut anywhere, and gives nothing until it is sure that it is MP3."""

    def __init__(self) -> None:
        import av  # only MP3 needs FFmpeg

        self._codec: Any = av.CodecContext.create("mp3float", "r")
        self._failure = av.FFmpegError
        self._held: list[Any] = []
        self._format: tuple[int, str] | None = None
        self._run = 0
        self._unexplained = 0

    def decode(self, data: bytes) -> list[Any]:
        self._unexplained += len(data)
        for packet in self._codec.parse(data) if data else ():
            try:
                frames = self._codec.decode(packet)
            except self._failure:
                frames = []
            self._follow(frames)
        if self._run >= _MP3_PROOF and self._held:
            proven, self._held, self._unexplained = self._held, [], 0
            return proven
        if self._unexplained > _MP3_SEARCH_LIMIT:
            raise InputError(
                "the audio is not MP3, and no audio_info describes it: set audio_format "
                "(--audio-format for a bag), such as S16LE,16000,1 for a ReSpeaker"
            )
        return []

    def _follow(self, frames: list[Any]) -> None:
        found = (frames[0].sample_rate, frames[0].layout.name) if frames else None
        if found is None or found != self._format:
            self._run, self._held = 0, []
        self._format = found
        self._run += len(frames)
        self._held += frames


def _unpack(data: bytes, sample_format: str) -> NDArray[Any]:
    if not (match := SAMPLE_FORMAT.fullmatch(sample_format)):
        raise InputError(
            f"{sample_format!r} samples are not supported: set the driver's sample_format:=S16LE"
        )
    kind, size = match[1][0].lower().replace("s", "i"), int(match[1][1:]) // 8
    order = ">" if match[2] == "BE" else "<"
    if len(data) % size:
        raise InputError(
            f"{len(data)} bytes are not whole {sample_format} samples: "
            "check audio_format, or the driver's format and sample_format"
        )
    if size == 3:  # NumPy has no 24-bit type, and the top 16 bits are plenty
        return np.ndarray(len(data) // 3, f"{order}{kind}2", data[order == "<" :], strides=(3,))
    return np.frombuffer(data, f"{order}{kind}{size}")
