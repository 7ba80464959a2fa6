"""Lays turns of speech into a recording, and degrades it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soxr
from scipy.signal import fftconvolve, lfilter

from personid_ros.evaluation.simulation.faults import Fault
from personid_ros.media.audio import read_recording
from personid_ros.values import SAMPLE_RATE, Floats

_SPEECH_LEVEL = 0.05
_TELEPHONE_RATE = 8000


@dataclass(frozen=True)
class Acoustics:
    """How speech sounds. `snr` is a range in decibels, and `turn` one in seconds.

    `tilt` colours it as another microphone would, and `pitch` speeds it up as excitement does.
    """

    snr: tuple[float, float] = (35, 45)
    reverberant: bool = False
    turn: tuple[float, float] = (1.7, 1.7)
    narrow: bool = False
    tilt: float = 0.0
    pitch: float = 1.0
    fault: Fault | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Ambience:
    """A noise, and a room's impulse response."""

    noise: Floats
    room: Floats


def read_ambience(noise: Path | None = None, room: Path | None = None) -> Ambience:
    """Read either file, or else synthesise a rumble and a room that rings for 0.6 s."""
    rng = np.random.default_rng(0)
    rumble = lfilter([1.0], [1.0, -0.9], rng.normal(size=30 * SAMPLE_RATE))
    times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    ringing = rng.normal(0, 0.04, len(times)) * 10 ** (-3 * times / 0.6) + (times == 0)
    return Ambience(
        read_recording(noise) if noise else rumble.astype(np.float32),
        read_recording(room) if room else ringing.astype(np.float32),
    )


def excerpt(speech: Floats, seconds: float, rng: np.random.Generator) -> Floats:
    """A random stretch of `speech`, going round if it is too short."""
    return speech.take(
        np.arange(round(seconds * SAMPLE_RATE)) + rng.integers(len(speech)), mode="wrap"
    )


def recording(
    turns: Sequence[tuple[float, Floats]],
    seconds: float,
    acoustics: Acoustics,
    ambience: Ambience,
    rng: np.random.Generator,
) -> Floats:
    """What the microphone hears, given each turn's start and speech."""
    mix = np.zeros(round(seconds * SAMPLE_RATE))
    for start, speech in turns:
        sound = soxr.resample(speech, SAMPLE_RATE * acoustics.pitch, SAMPLE_RATE)
        length = len(sound)
        if acoustics.reverberant:
            sound = fftconvolve(sound, ambience.room[np.abs(ambience.room).argmax() :])
        room_left = mix[round(start * SAMPLE_RATE) :][: len(sound)]
        room_left += sound[: len(room_left)] * _SPEECH_LEVEL / (sound[:length].std() + 1e-9)
    noise = excerpt(ambience.noise, seconds, rng)
    mix += noise * _SPEECH_LEVEL / (noise.std() + 1e-9) / 10 ** (rng.uniform(*acoustics.snr) / 20)
    mix = lfilter([1.0, -acoustics.tilt], [1.0], mix)
    if acoustics.narrow:
        narrow = soxr.resample(mix, SAMPLE_RATE, _TELEPHONE_RATE)
        mix = soxr.resample(narrow, _TELEPHONE_RATE, SAMPLE_RATE)
    audio = np.asarray(np.round(mix.clip(-1, 1) * 32767) / 32768, np.float32)
    return acoustics.fault.on_audio(audio) if acoustics.fault else audio
