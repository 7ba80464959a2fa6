"""The speech in a whole recording, as samples for enrolment."""

from functools import cache
from itertools import pairwise

import numpy as np

from personid_ros.core.encoder import Encoder
from personid_ros.values import SAMPLE_RATE, Floats, Sample, Sound
from personid_ros.voice.non_speech_filter import non_speech_filter_for
from personid_ros.voice.turns import SHORTEST, TurnFinder

_PIECE = 3.0


def speech_in(encoder: Encoder, samples: Floats) -> list[Sample]:
    """Encode each piece of the speech in a recording."""
    found = [Sample("voice", x, encoder.key, encoder.encode(x)) for x in speech_pieces(samples)]
    speech_filter = non_speech_filter_for(encoder)
    return [
        sample for sample in found if not speech_filter or speech_filter.is_voice(sample.vector)
    ]


def speech_pieces(samples: Floats) -> list[Floats]:
    """Cut the speech of a recording into pieces of up to about 3 s."""
    finder = _finder()
    turns = [*finder.hear(Sound(0.0, samples)), *finder.flush()]
    pieces = (piece for turn in turns if len(turn.samples) for piece in _even_pieces(turn.samples))
    return [piece for piece in pieces if len(piece) >= SHORTEST * SAMPLE_RATE]


def _even_pieces(turn: Floats) -> list[Floats]:
    count = -(-len(turn) // int(_PIECE * SAMPLE_RATE))
    return [turn[a:b] for a, b in pairwise(np.linspace(0, len(turn), count + 1, dtype=int))]


@cache
def _finder() -> TurnFinder:
    return TurnFinder(longest=float("inf"))
