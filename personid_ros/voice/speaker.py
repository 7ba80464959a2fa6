"""One speaker's concatenated turns."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from personid_ros.core.encoder import Encoder, unit
from personid_ros.values import Feature, Floats, Sample, Turn
from personid_ros.voice.segmenter import Segment

_AS_ONE = 6.0  # seconds
_HALF_RELIABLE = 1.0  # seconds of speech whose embedding is half voice and half accident


@dataclass
class _Piece:
    segment: Segment
    sample: Sample
    vector: Floats  # its own, or that of the pieces that it was embedded with

    @property
    def seconds(self) -> float:
        return self.segment.seconds


class Speaker:
    """The latest turns of one voice. Their mean embedding stands for their concatenation."""

    def __init__(self, track: str, longest: float) -> None:
        """Keep about `longest` seconds."""
        self.track = track
        self.turn = Turn(0.0, 0.0)
        self._longest = longest
        self._pieces: deque[_Piece] = deque()

    def add(self, segment: Segment, sample: Sample) -> None:
        """Append a piece of speech, and let the oldest go."""
        self.turn = segment.turn
        self._pieces.append(_Piece(segment, sample, sample.vector))
        while self.seconds - self._pieces[0].seconds >= self._longest:
            self._pieces.popleft()

    def embed_as_one(self, encoder: Encoder) -> None:
        """In noise, the first few turns say much more together than their mean does."""
        noisy = any(piece.segment.noisy for piece in self._pieces)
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
    def quality(self) -> dict[Feature, float]:
        """The pieces' mean quality, and `Short`, which falls from 1 to 0 as speech accumulates."""
        seconds = self.seconds
        mean = {
            name: sum(one.segment.quality[name] * one.seconds for one in self._pieces) / seconds
            for name in self._pieces[0].segment.quality
        }
        return mean | {"Short": 1 - _reliability(seconds)}

    @property
    def samples(self) -> list[tuple[Turn, Sample]]:
        """The pieces, and when each was spoken."""
        return [(piece.segment.turn, piece.sample) for piece in self._pieces]

    def compared(self, other: "Speaker", clean: Callable[[Floats], Floats]) -> dict[Feature, float]:
        """The features that tell whether the two are one speaker: a cosine, and its reliability."""
        one, two = unit(clean(np.array([self.vector, other.vector])))
        mine, theirs = self.quality, other.quality
        return {
            "Cosine": float(one @ two),
            "Short": (mine["Short"] + theirs["Short"]) / 2,
            "Noise": (mine["Noise"] + theirs["Noise"]) / 2,
        }


def _reliability(seconds: float) -> float:
    return seconds / (seconds + _HALF_RELIABLE)
