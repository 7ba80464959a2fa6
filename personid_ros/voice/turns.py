"""Finds turns by voice activity, and cuts long ones into pieces."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from personid_ros.values import SAMPLE_RATE, Floats, Sound
from personid_ros.voice.hangover import Hangover
from personid_ros.voice.speech import Speech
from personid_ros.voice.vad import CHUNK, VoiceActivityDetector

SHORTEST = 0.62  # seconds: half a second of speech, and the lead-in
LONGEST = 2.0
_STEP = CHUNK / SAMPLE_RATE
_ONSET, _OFFSET = 0.25, 0.1  # VAD probabilities at which a turn starts and ends
# Certain chunks' worth of activity in one piece. With less, it is mostly noise.
_AUDIBLE, _WORTH_FILTERING = 4.5, 1.0
_VERIFY_AT = (32, 48)  # chunks into a turn
_TRUSTED_FOR = 30.0  # seconds after a verified turn in which the VAD alone is believed
_DECAYED = 1e-3  # of a turn's loudest power: the detector lingers on after that
_HIGH_SNR = 600.0  # a turn's loudest power over the room's, from which its end is found promptly
_FLOOR_RISE = 1.02  # for each chunk, so that the room's power is a recent minimum
_LEAD_IN = 4  # chunks: the detector fires a little after the first sound
_ANNOUNCE_EVERY = 8


class TurnFinder:
    """Takes audio in chunks of any size, and gives speech in pieces of up to `longest` seconds."""

    def __init__(
        self,
        *,
        gap: float = 0.3,
        longest: float = LONGEST,
        is_speech: Callable[[Floats], bool] | None = None,
    ) -> None:
        """A turn ends after `gap` seconds without speech.

        With `is_speech`, a marginal piece is not held back, so the caller must check each piece's
        samples too. With no limit on `longest`, a turn comes only when it is whole, and no piece
        is provisional.
        """
        self._is_speech = is_speech
        self._vad = VoiceActivityDetector()
        self._gap, self._longest = gap, longest
        self.reset()

    def reset(self) -> None:
        """Forget all audio."""
        self._vad.reset()
        self._unread: Floats = np.empty(0, np.float32)
        self._time = float("-inf")  # of the first unread sample
        self._before: deque[Floats] = deque(maxlen=_LEAD_IN)
        self._chunks: list[Floats] = []
        self._in_turn = False
        self._pause = 0
        self._in_piece = self._loudest = 0.0
        self._floor = float("inf")
        self._verified = False
        self._trusted_until = float("-inf")
        self._hangover = Hangover()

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
        activity = self._vad(chunk)
        self._hangover.note(activity, in_turn=self._in_turn)
        power = float(chunk @ chunk)
        self._loudest = max(power, self._loudest if self._in_turn else 0.0)
        if power:  # the robot's own speech is blanked, which says nothing of the room
            self._floor = min(power, self._floor * _FLOOR_RISE)
        threshold = _OFFSET if self._in_turn else _ONSET
        voiced = activity > threshold and power >= _DECAYED * self._loudest
        if not self._in_turn:
            if not voiced:
                self._before.append(chunk)
                return []
            self._in_turn, self._chunks = True, list(self._before)
            self._before.clear()
            self._verified = False
        self._chunks.append(chunk)
        self._in_piece += activity**2
        self._pause = 0 if voiced else self._pause + 1
        if self._pause * _STEP >= self._gap:
            return self._cut(finished=True)
        if len(self._chunks) * _STEP >= self._longest:
            return self._cut(finished=False)
        if (
            self._is_speech
            and self._in_noise()
            and not self._verified
            and len(self._chunks) in _VERIFY_AT
        ):
            self._verified = self._hangover.sure and self._time < self._trusted_until
            if not self._verified and self._is_speech(np.concatenate(self._chunks)):
                self._verified, self._trusted_until = True, self._time + _TRUSTED_FOR
        sure = self._verified or (voiced and self._hangover.sure)
        if sure and self._longest < math.inf and len(self._chunks) % _ANNOUNCE_EVERY == 0:
            start = self._time - len(self._chunks) * _STEP
            so_far = np.concatenate(self._chunks)
            return [Speech(start, self._time, False, so_far, marginal=False, provisional=True)]  # noqa: FBT003
        return []

    def _cut(self, *, finished: bool) -> list[Speech]:
        start = self._time - len(self._chunks) * _STEP
        count = len(self._chunks) - self._pause
        spoken = np.array(self._chunks[:count], np.float32)
        self._chunks = [] if finished else self._chunks[count:]  # a pause may yet end the turn
        self._pause, self._in_turn = len(self._chunks), not finished
        audible = self._in_piece >= (_WORTH_FILTERING if self._is_speech else _AUDIBLE)
        samples = spoken.ravel() if audible else np.empty(0, np.float32)
        self._in_piece = 0.0
        marginal = not (self._verified or self._hangover.sure)
        piece = Speech(start, start + len(spoken) * _STEP, finished, samples, marginal)
        if not self._is_speech:
            return self._hangover.release(piece)
        if self._verified or piece.seconds >= SHORTEST:
            return [piece]
        if piece.marginal:
            return []
        return [piece.withdrawn() if self._in_noise() else piece]

    def _in_noise(self) -> bool:
        return self._loudest < _HIGH_SNR * self._floor
