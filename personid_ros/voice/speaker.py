"""One speaker's concatenated turns."""

from collections import deque
from collections.abc import Callable

import numpy as np

from personid_ros.encoder import unit
from personid_ros.values import Floats, Sample, Turn
from personid_ros.voice.listener import Utterance

_NOISE_COST = 0.55
_HALF_RELIABLE = 1.0  # seconds of speech whose embedding is half voice and half accident


class Speaker:
    """The latest turns of one voice. Their mean embedding stands for their concatenation."""

    def __init__(self, track: str, longest: float) -> None:
        """Keep about `longest` seconds."""
        self.track = track
        self.turn = Turn(0.0, 0.0)
        self._longest = longest
        self._pieces: deque[tuple[Utterance, Sample]] = deque()

    def add(self, utterance: Utterance, sample: Sample) -> None:
        """Append a piece of speech, and let the oldest go."""
        self._pieces.append((utterance, sample))
        while self.seconds - self._pieces[0][0].seconds >= self._longest:
            self._pieces.popleft()

    @property
    def seconds(self) -> float:
        """How much speech there is."""
        return sum(utterance.seconds for utterance, _ in self._pieces)

    @property
    def vector(self) -> Floats:
        """The embedding of all of it."""
        return unit(np.sum([sample.vector * one.seconds for one, sample in self._pieces], axis=0))

    @property
    def quality(self) -> dict[str, float]:
        """The pieces' mean quality, and `Short`, which falls from 1 to 0 as speech accumulates."""
        seconds = self.seconds
        mean = {
            name: sum(one.quality[name] * one.seconds for one, _ in self._pieces) / seconds
            for name in self._pieces[0][0].quality
        }
        return mean | {"Short": 1 - _reliability(seconds)}

    @property
    def samples(self) -> tuple[Sample, ...]:
        """The pieces, longest first."""
        return tuple(sorted((sample for _, sample in self._pieces), key=lambda s: -len(s.data)))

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
