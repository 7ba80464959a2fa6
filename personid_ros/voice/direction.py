"""Says where each turn came from, by the microphones or by a driver's own estimate."""

import logging
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from personid_ros.errors import InputError
from personid_ros.values import AZIMUTHS, SAMPLE_RATE, Bearing, Direction, Sound, Turn
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.srp_phat import HISTORY, SrpPhat

_WINDOW, _SHORTEST = 0.5, 0.1  # seconds: a window holds a few syllables
_KEPT = 8.0  # seconds of audio before the latest chunk, since a faint piece is held back
_DRIVER_ERROR = math.radians(12)  # in one window; NAOqi's manual claims 10 degrees at best
_DRIVER_DELAY = 0.3  # seconds from a sound to a driver's report of it
_HELD_FOR = 60.0  # seconds, after which a silent driver may have died
_MOST_BEARINGS = 512

_log = logging.getLogger(__name__)


class DirectionFinder:
    """`fault` says why the microphones cannot be used, if they cannot."""

    def __init__(self, options: VoiceOptions) -> None:
        """Without `microphone_positions`, only a driver's bearings give directions."""
        self.fault, self._options = "", options
        positions = np.reshape(options.microphone_positions, (-1, 3))
        self._used = np.isfinite(positions).all(axis=1)
        self._array = SrpPhat(positions[self._used]) if len(positions) else None
        self._sounds: deque[Sound] = deque()
        self._bearings: deque[Bearing] = deque(maxlen=_MOST_BEARINGS)

    def hear(self, sound: Sound) -> None:
        """Keep the next stretch of audio."""
        # Silence says nothing of the channels: it is added at the end of a recording.
        if not self._array or (sound.channels is None and not sound.samples.any()):
            return
        try:
            self._options.check_channels(sound.channel_count)
        except InputError as error:  # the voices can still be identified
            if self.fault != str(error):
                _log.error("%s", error)
            self.fault = str(error)
            return
        self.fault = ""
        while self._sounds and not 0 <= sound.stamp - self._sounds[0].stamp < self._memory():
            self._sounds.popleft()
        self._sounds.append(sound)

    def add_bearing(self, bearing: Bearing) -> None:
        """Keep a driver's estimate."""
        while self._bearings and self._bearings[-1].stamp > bearing.stamp:
            self._bearings.pop()
        self._bearings.append(bearing)

    def reset(self) -> None:
        """Forget the audio. A driver's last bearing still holds."""
        self._sounds.clear()

    def located(self, turn: Turn) -> Turn:
        """The turn, with a direction for each part of it where one can be told."""
        seconds = turn.stamp - turn.start
        if not (self._sounds or self._bearings) or seconds < _SHORTEST or not turn.loudness:
            return turn
        edges = np.linspace(turn.start, turn.stamp, max(round(seconds / _WINDOW), 1) + 1).tolist()
        find = self._by_microphones if self._sounds else self._by_driver
        return replace(turn, directions=tuple(find(edges)))

    def _memory(self) -> float:
        return _KEPT + len(self._sounds[0].samples) / SAMPLE_RATE

    def _by_microphones(self, edges: list[float]) -> Iterator[Direction]:
        assert self._array  # noqa: S101 - no audio is kept without it
        marks = [round((edge - edges[0]) * SAMPLE_RATE) for edge in edges]
        audio = np.zeros((HISTORY + marks[-1], self._used.sum()), np.float32)
        for sound in self._sounds:
            at = HISTORY + round((sound.stamp - edges[0]) * SAMPLE_RATE)
            if sound.channels is not None and -len(sound.channels) < at < len(audio):
                part = sound.channels[max(-at, 0) : len(audio) - at, self._used]
                audio[max(at, 0) :][: len(part)] = part
        for (start, end), (first, last) in zip(pairwise(edges), pairwise(marks), strict=True):
            evidence, elevation = self._array.locate(audio[first : HISTORY + last])
            yield Direction(start, end, tuple(evidence.tolist()), elevation, self._array.origin)

    def _by_driver(self, edges: list[float]) -> Iterator[Direction]:
        turn = 1 if self._options.direction_clockwise else -1
        for start, end in pairwise(edges):
            reported = (one for one in reversed(self._bearings) if one.stamp < end + _DRIVER_DELAY)
            last = next(reported, None)
            if last and last.stamp > start - (_HELD_FOR if last.held else 0.0):
                azimuth = turn * (last.yaw - math.radians(self._options.direction_ahead))
                evidence = (np.cos(AZIMUTHS - azimuth) - 1) / _DRIVER_ERROR**2
                yield Direction(start, end, tuple(evidence.tolist()))
