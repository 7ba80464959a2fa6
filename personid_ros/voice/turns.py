"""Finds turns by voice activity, and cuts long ones into pieces."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from personid_ros.values import SAMPLE_RATE, Floats, Sound
from personid_ros.voice.activity import CHUNK, Activity

SHORTEST = 0.62  # seconds: half a second of speech, and the lead-in
LONGEST = 2.0
_STEP = CHUNK / SAMPLE_RATE
BIN = SAMPLE_RATE / CHUNK
_STARTS_AT, _GOES_ON_AT = 0.25, 0.1
# Clatter can pass for speech, but only faintly and briefly. So pieces are held back until one
# chunk is `_CERTAIN`, or the last few seconds hold as much activity as `_ENOUGH` certain chunks.
_CERTAIN, _ENOUGH, _FADING = 0.98, 12.0, 0.994
_HELD_FOR = 4.0
_AUDIBLE = 4.5  # certain chunks' worth in one piece: with less, it is mostly noise
_HUSHED = 1e-3  # of a turn's loudest power: the detector lingers on after that
_CLEAR = 600.0  # a turn's loudest power over the room's, from which its end is found promptly
_FLOOR_RISE = 1.02  # for each chunk, so that the room's power is a recent minimum
_LEAD_IN = 4  # chunks: the detector fires a little after the first sound
_ANNOUNCE_EVERY = 8


@dataclass(frozen=True)
class Speech:
    """A piece of a turn. One without samples only says that someone speaks."""

    start: float
    end: float
    finished: bool
    samples: Floats
    noisy: bool

    @property
    def seconds(self) -> float:
        """How much audio it holds."""
        return len(self.samples) / SAMPLE_RATE

    def spectra(self) -> Floats:
        """The power in each `BIN` hertz of each 32 ms."""
        chunks = self.samples.reshape(-1, CHUNK) * np.hanning(CHUNK)
        return np.asarray(np.abs(np.fft.rfft(chunks)) ** 2, np.float32)


class TurnFinder:
    """Takes audio in chunks of any size, and gives speech in pieces of up to `longest` seconds."""

    def __init__(self, *, gap: float = 0.3, longest: float = LONGEST) -> None:
        """A turn ends after `gap` seconds without speech."""
        self._activity = Activity()
        self._gap, self._longest = gap, longest
        self.reset()

    def reset(self) -> None:
        """Forget all audio."""
        self._activity.reset()
        self._unread: Floats = np.empty(0, np.float32)
        self._time = float("-inf")  # of the first unread sample
        self._before: deque[Floats] = deque(maxlen=_LEAD_IN)
        self._chunks: list[Floats] = []
        self._in_turn = False
        self._pause = 0
        self._credit = self._in_piece = self._loudest = 0.0
        self._floor = float("inf")
        self._sure = False
        self._held: list[Speech] = []

    def hear(self, sound: Sound) -> list[Speech]:
        """Take the next stretch of audio."""
        expected = self._time + len(self._unread) / SAMPLE_RATE
        pieces = self.flush() if abs(sound.stamp - expected) > self._gap else []
        self._time = sound.stamp - len(self._unread) / SAMPLE_RATE
        samples = np.concatenate([self._unread, sound.samples])
        whole = len(samples) - len(samples) % CHUNK
        for chunk in samples[:whole].reshape(-1, CHUNK):
            self._time += _STEP
            pieces += self._step(chunk)
        self._unread = samples[whole:]
        return pieces

    def flush(self) -> list[Speech]:
        """End the turn, because the audio has."""
        pieces = self._cut(finished=True) if self._in_turn else []
        self.reset()
        return pieces

    def _step(self, chunk: Floats) -> list[Speech]:
        activity = self._activity(chunk)
        self._credit = self._credit * _FADING + activity**2
        self._sure = (self._sure and self._in_turn) or activity > _CERTAIN or self._credit > _ENOUGH
        power = float(chunk @ chunk)
        self._loudest = max(power, self._loudest if self._in_turn else 0.0)
        if power:  # the robot's own speech is blanked, which says nothing of the room
            self._floor = min(power, self._floor * _FLOOR_RISE)
        threshold = _GOES_ON_AT if self._in_turn else _STARTS_AT
        voiced = activity > threshold and power >= _HUSHED * self._loudest
        if not self._in_turn:
            if not voiced:
                self._before.append(chunk)
                return []
            self._in_turn, self._chunks = True, list(self._before)
            self._before.clear()
        self._chunks.append(chunk)
        self._in_piece += activity**2
        self._pause = 0 if voiced else self._pause + 1
        if self._pause * _STEP >= self._gap:
            return self._cut(finished=True)
        if len(self._chunks) * _STEP >= self._longest:
            return self._cut(finished=False)
        if voiced and self._sure and len(self._chunks) % _ANNOUNCE_EVERY == 0:
            start = self._time - len(self._chunks) * _STEP
            return [self._speech(start, self._time, chunk[:0], finished=False)]
        return []

    def _cut(self, *, finished: bool) -> list[Speech]:
        start = self._time - len(self._chunks) * _STEP
        count = len(self._chunks) - self._pause
        spoken = np.array(self._chunks[:count], np.float32)
        self._chunks = [] if finished else self._chunks[count:]  # a pause may yet end the turn
        self._pause, self._in_turn = len(self._chunks), not finished
        pieces = [piece for piece in self._held if start - piece.end < _HELD_FOR]
        samples = spoken.ravel() if self._in_piece >= _AUDIBLE else np.empty(0, np.float32)
        self._in_piece = 0.0
        pieces.append(self._speech(start, start + len(spoken) * _STEP, samples, finished=finished))
        self._held = [] if self._sure else pieces
        return pieces if self._sure else []

    def _speech(self, start: float, end: float, samples: Floats, *, finished: bool) -> Speech:
        return Speech(start, end, finished, samples, self._loudest < _CLEAR * self._floor)
