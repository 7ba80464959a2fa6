"""The one place where audio is validated, downmixed and resampled."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import soxr
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.media.channels import ChannelPicker
from personid_ros.media.limits import MAX_CHUNK_SECONDS, check_audio, check_length
from personid_ros.media.options import AUTOMATIC
from personid_ros.media.wav import is_unusual_wav, read_unusual_wav
from personid_ros.values import SAMPLE_RATE, Floats, Sound

if TYPE_CHECKING:
    import av

NO_SAMPLES: Floats = np.zeros(0, np.float32)

_PIECE = 4096  # samples


class MonoStream:
    """Turns chunks of any rate, sample type and channel count into mono at `SAMPLE_RATE`.

    The result does not depend on how the audio is cut into chunks. When resampling, up to
    0.04 s is held back until the next chunk, or 0.12 s at 8 kHz.
    """

    def __init__(self, channel: int = AUTOMATIC, *, keep_channels: bool = False) -> None:
        """Start with no format: each chunk brings its own. `channel` is the one to use.

        With `keep_channels`, call `take_channels` after each conversion.
        """
        self._channel, self._keeps = channel, keep_channels
        self._columns = 1  # the mono samples, and any channels that are kept
        self._kept: list[Floats] = []
        self._format = (0, 0)
        self._resampler: soxr.ResampleStream | None = None
        self._picker = ChannelPicker(SAMPLE_RATE, 1)

    def convert(self, interleaved: NDArray[Any], rate: int, channels: int) -> Floats:
        """Convert the next chunk."""
        _check(interleaved.size, rate, channels)
        if self._channel >= channels:
            raise InputError(f"audio_channel is {self._channel}, but the last is {channels - 1}")
        if not interleaved.size:
            return NO_SAMPLES
        if (rate, channels) != self._format:
            self._format = (rate, channels)
            self._picker = ChannelPicker(rate, channels)
            resample = rate != SAMPLE_RATE
            self._columns, self._kept = 1 + channels * (self._keeps and channels > 1), []
            self._resampler = (
                soxr.ResampleStream(rate, SAMPLE_RATE, self._columns) if resample else None
            )
        rows = interleaved.reshape(-1, channels)
        if self._channel == AUTOMATIC and channels > 1:
            mono = self._picker.pick(_to_floats(rows))
        else:
            mono = _to_floats(rows[:, max(self._channel, 0)])
        block = np.column_stack([mono, _to_floats(rows)]) if self._columns > 1 else mono[:, None]
        return self._mono_of(self._resampler.resample_chunk(block) if self._resampler else block)

    def take_channels(self) -> Floats | None:
        """Return all channels of what was converted since the last call; None if it had one."""
        kept, self._kept = self._kept, []
        return np.concatenate(kept) if kept else None

    def convert_frame(self, frame: av.AudioFrame) -> Floats:
        """Convert a frame that FFmpeg decoded."""
        from av import AudioResampler

        channels = len(frame.layout.channels)
        # PyAV has no array of 64-bit integers, and miscounts eight or more planes.
        if frame.format.name.startswith("s64") or (frame.format.is_planar and channels >= 8):
            (frame,) = AudioResampler("flt").resample(frame)
        return self.convert(frame.to_ndarray().T.ravel(), frame.sample_rate, channels)

    def flush(self) -> Floats:
        """Return what was held back, and start afresh."""
        resampler, self._resampler, self._format = self._resampler, None, (0, 0)
        if resampler is None:
            return NO_SAMPLES
        nothing = np.zeros((0, self._columns), np.float32)
        return self._mono_of(resampler.resample_chunk(nothing, last=True))

    def _mono_of(self, block: Floats) -> Floats:
        if self._columns > 1:
            self._kept.append(block[:, 1:])
        return block[:, 0].clip(-1, 1)


def read_recording(path: Path | str) -> Floats:
    """Read the sound of a recording or video, as mono at `SAMPLE_RATE`."""
    return np.concatenate([NO_SAMPLES, *(sound.samples for sound in read_sounds(path))])


def read_sounds(path: Path | str, *, keep_channels: bool = False) -> Iterator[Sound]:
    """Read the same piece by piece, stamped in seconds from the start of the file."""
    count, stream = 0, MonoStream(keep_channels=keep_channels)
    for start, samples in (_from_wav if is_unusual_wav(path) else _from_container)(path, stream):
        channels = stream.take_channels()
        if samples.size:
            yield Sound(start + count / SAMPLE_RATE, samples, channels)
        count += samples.size


def _from_container(path: Path | str, stream: MonoStream) -> Iterator[tuple[float, Floats]]:
    """Yield each piece, with the time at which the first begins."""
    from personid_ros.media import container  # live audio needs no FFmpeg

    start, seconds = None, 0.0
    with container.opened(path) as file:
        if (track := container.audio_stream(file)) is None:
            unknown = "its audio codec is not supported"
            raise InputError(unknown if file.streams.audio else "it has no sound")
        for frame in container.decoded(file, track):
            if start is None:
                start = container.seconds_into(file, frame) or 0.0
            yield start, (samples := stream.convert_frame(frame))
            check_length(seconds := seconds + samples.size / SAMPLE_RATE)
    yield start or 0.0, stream.flush()


def _from_wav(path: Path | str, stream: MonoStream) -> Iterator[tuple[float, Floats]]:
    rate, rows = read_unusual_wav(path)
    for first in range(0, len(rows), _PIECE):
        yield 0.0, stream.convert(rows[first : first + _PIECE].ravel(), rate, rows.shape[1])
    yield 0.0, stream.flush()


def to_int16(samples: Floats) -> NDArray[np.int16]:
    """Return samples as `personid/Audio` carries them."""
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16)


def _check(count: int, rate: int, channels: int) -> None:
    check_audio(rate, channels)
    if count % channels:
        raise InputError(f"{count} samples cannot be shared among {channels} channels")
    if count > MAX_CHUNK_SECONDS * rate * channels:
        raise InputError(f"one chunk of audio is over the limit of {MAX_CHUNK_SECONDS} s")


def _to_floats(samples: NDArray[Any]) -> Floats:
    if samples.dtype.kind == "f":
        return np.asarray(np.nan_to_num(samples).clip(-1, 1), np.float32)
    half_range = 2.0 ** (8 * samples.itemsize - 1)
    floats: Floats = samples.astype(np.float32) * np.float32(1 / half_range)
    return floats - np.float32(1) if samples.dtype.kind == "u" else floats
