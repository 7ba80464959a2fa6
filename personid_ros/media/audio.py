"""The one place where audio is validated, downmixed and resampled."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import soxr
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.media.limits import MAX_CHANNELS, MAX_CHUNK_SECONDS, SAMPLE_RATES, check_length
from personid_ros.values import SAMPLE_RATE, Floats, Sound

if TYPE_CHECKING:
    import av

NO_SAMPLES: Floats = np.zeros(0, np.float32)

_LEVEL_SECONDS = 0.02
_MEMORY_SECONDS = 2.0
_SWITCH_RATIO = 2.0


class MonoStream:
    """Turns chunks of any rate, sample type and channel count into mono at `SAMPLE_RATE`.

    The result does not depend on how the audio is cut into chunks. When resampling, up to
    0.04 s is held back until the next chunk, or 0.12 s at 8 kHz.
    """

    def __init__(self) -> None:
        """Start with no format: each chunk brings its own."""
        self._format = (0, 0)
        self._resampler: soxr.ResampleStream | None = None
        self._picker = _ChannelPicker(1)

    def convert(self, interleaved: NDArray[Any], rate: int, channels: int) -> Floats:
        """Convert the next chunk."""
        _check(interleaved.size, rate, channels)
        if not interleaved.size:
            return NO_SAMPLES
        if (rate, channels) != self._format:
            self._format = (rate, channels)
            self._picker = _ChannelPicker(channels)
            resample = rate != SAMPLE_RATE
            self._resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1) if resample else None
        mono = self._picker.pick(_to_floats(interleaved).reshape(-1, channels), rate)
        return _clip(self._resampler.resample_chunk(mono) if self._resampler else mono)

    def convert_frame(self, frame: av.AudioFrame) -> Floats:
        """Convert a frame that FFmpeg decoded."""
        channels = len(frame.layout.channels)
        samples = frame.to_ndarray()
        return self.convert(samples.T.ravel(), frame.sample_rate, channels)

    def flush(self) -> Floats:
        """Return what was held back, and start afresh."""
        resampler, self._resampler, self._format = self._resampler, None, (0, 0)
        return _clip(resampler.resample_chunk(NO_SAMPLES, last=True)) if resampler else NO_SAMPLES


class _ChannelPicker:
    """Follows the channel whose level varies most, as that of speech does.

    An average would cancel channels of opposite phase, and mix in the hum of a dead one.
    """

    def __init__(self, channels: int) -> None:
        self._channel = 0
        self._weight = 0.0
        self._moments = np.zeros((2, channels))

    def pick(self, chunk: Floats, rate: int) -> Floats:
        length, channels = chunk.shape
        if channels > 1:
            size = min(length, int(rate * _LEVEL_SECONDS))
            rows = np.ascontiguousarray(chunk[: length - length % size].T)
            levels = rows.reshape(channels, -1, size).std(axis=2, dtype=np.float64)
            kept = np.exp(-length / rate / _MEMORY_SECONDS)
            self._weight = self._weight * kept + length
            latest = np.stack([levels, levels**2]).mean(axis=2)
            self._moments += (latest - self._moments) * length / self._weight
            variance = np.maximum(self._moments[1] - self._moments[0] ** 2, 0)
            if variance.max() > _SWITCH_RATIO * variance[self._channel] + 1e-14:
                self._channel = int(variance.argmax())
        return np.ascontiguousarray(chunk[:, self._channel])


def read_recording(path: Path | str) -> Floats:
    """Read the sound of a recording or video, as mono at `SAMPLE_RATE`."""
    return np.concatenate([NO_SAMPLES, *(sound.samples for sound in read_sounds(path))])


def read_sounds(path: Path | str) -> Iterator[Sound]:
    """Read the same piece by piece, stamped in seconds from the start of the file."""
    from personid_ros.media import container  # live audio needs no FFmpeg

    stream, start, count = MonoStream(), None, 0
    with container.opened(path) as file:
        if (track := container.audio_stream(file)) is None:
            raise InputError("it has no sound")
        for frame in container.decoded(file, track):
            if start is None:
                start = container.seconds_into(file, frame) or 0.0
            if (samples := stream.convert_frame(frame)).size:
                yield Sound(start + count / SAMPLE_RATE, samples)
            count += samples.size
            check_length(count / SAMPLE_RATE)
    if (samples := stream.flush()).size:
        yield Sound((start or 0.0) + count / SAMPLE_RATE, samples)


def to_int16(samples: Floats) -> NDArray[np.int16]:
    """Return samples as `personid/Audio` carries them."""
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype(np.int16)


def _check(count: int, rate: int, channels: int) -> None:
    low, high = SAMPLE_RATES
    if not low <= rate <= high:
        raise InputError(f"the sample rate must be from {low} to {high} Hz, not {rate}")
    if not 1 <= channels <= MAX_CHANNELS:
        raise InputError(f"audio must have from 1 to {MAX_CHANNELS} channels, not {channels}")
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


def _clip(samples: Floats) -> Floats:
    return samples.clip(-1, 1)
