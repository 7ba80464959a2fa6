"""One speaker's concatenated turns."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from personid_ros.encoder import Encoder, unit
from personid_ros.values import Floats, Sample, Turn
from personid_ros.voice.listener import Utterance

_AS_ONE = 6.0  # seconds
_NOISE_COST = 0.55
_HALF_RELIABLE = 1.0  # seconds of speech whose embedding is half voice and half accident


@dataclass
class _Piece:
    utterance: Utterance
    sample: Sample
    vector: Floats  # its own, or that of the pieces that it was embedded with

    @property
    def seconds(self) -> float:
        return self.utterance.seconds


class Speaker:
    """The latest turns of one voice. Their mean embedding stands for their concatenation."""

    def __init__(self, track: str, longest: float) -> None:
        """Keep about `longest` seconds."""
        self.track = track
        self.turn = Turn(0.0, 0.0)
        self._longest = longest
        self._pieces: deque[_Piece] = deque()

    def add(self, utterance: Utterance, sample: Sample) -> None:
        """Append a piece of speech, and let the oldest go."""
        self._pieces.append(_Piece(utterance, sample, sample.vector))
        while self.seconds - self._pieces[0].seconds >= self._longest:
            self._pieces.popleft()

    def embed_as_one(self, encoder: Encoder) -> None:
        """In noise, the first few turns say much more together than their mean does."""
        noisy = any(piece.utterance.noisy for piece in self._pieces)
        if noisy and len(self._pieces) > 1 and self.seconds <= _AS_ONE:
            vector = encoder.encode(np.concatenate([one.sample.data for one in self._pieces]))
            for piece in self._pieces:
                piece.vector = vector

    @property
    def seconds(self) -> float:
        """How much speech there is."""
        return sum(piece.seconds for piece in self._pieces)

    @property
    def vector(self) -> Floats:
        """The embedding of all of it."""
        return unit(np.sum([piece.vector * piece.seconds for piece in self._pieces], axis=0))

    @property
    def quality(self) -> dict[str, float]:
        """The pieces' mean quality, and `Short`, which falls from 1 to 0 as speech accumulates."""
        seconds = self.seconds
        mean = {
            name: sum(one.utterance.quality[name] * one.seconds for one in self._pieces) / seconds
            for name in self._pieces[0].utterance.quality
        }
        return mean | {"Short": 1 - _reliability(seconds)}

    @property
    def samples(self) -> tuple[Sample, ...]:
        """The pieces, longest first."""
        return tuple(sorted((one.sample for one in self._pieces), key=lambda s: -len(s.data)))

    def similarity(self, other: "Speaker", clean: Callable[[Floats], Floats]) -> float:
        """The cosine that the two would have if both had spoken at length, in a quiet room."""
        reliability = 1.0
        for speaker in (self, other):
            reliability *= _reliability(speaker.seconds) * (
                1 - _NOISE_COST * speaker.quality["Noise"]
            )
        one, two = unit(clean(np.array([self.vector, other.vector])))
        return float(one @ two / reliability**0.5)


def _reliability(seconds: float) -> float:
    return seconds / (seconds + _HALF_RELIABLE)
