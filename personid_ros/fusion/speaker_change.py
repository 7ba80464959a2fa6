"""Finds where one face interrupts another, which no pause in the sound marks."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from personid_ros.fusion.posterior import Table
from personid_ros.values import Turn

_WINDOW = 0.6  # seconds: the least in which lips say anything
# Assumed probabilities of a change between two windows: anywhere, and where a sentence has ended.
_CHANGES, _CHANGES_AFTER_SENTENCE = 0.02, 0.4
_BEFORE_END, _AFTER_END = 0.9, 0.3  # seconds: people start early, and stamps come late
_NOTABLE = 0.9  # any two mouths suggest a change a little


def windows_of(turn: Turn) -> list[Turn]:
    """The turn in even parts."""
    count = max(round((turn.stamp - turn.start) / _WINDOW), 1)
    edges = np.linspace(0, len(turn.loudness), count + 1).astype(int).tolist()
    return [part_of(turn, first, last) for first, last in pairwise(edges) if first < last]


def part_of(turn: Turn, first: int, last: int) -> Turn:
    """The part between two steps of its loudness, which is no longer any voice track's."""
    step = (turn.stamp - turn.start) / len(turn.loudness)
    finished = turn.finished or last < len(turn.loudness)
    start, end = turn.start + first * step, turn.start + last * step
    return Turn(end, start, "", finished, turn.loudness[first:last], directions=turn.directions)


def first_change(
    windows: Sequence[Turn], ratios: Table, in_view: float, sentence_ends: Iterable[float]
) -> tuple[float, int]:
    """How sure it is that one source said all, and how many windows precede the first change.

    It is a hidden Markov model whose state is the face that speaks. `ratios` has each face's
    likelihood ratio in each window, and `in_view` is a face's prior odds.
    """
    faces, ends = (
        ratios.shape[1],
        [end for end in sentence_ends if end < windows[-1].stamp - _WINDOW],
    )
    hinted = [any(-_BEFORE_END < one.start - end < _AFTER_END for end in ends) for one in windows]
    changes = np.where(hinted, _CHANGES_AFTER_SENTENCE, _CHANGES)
    changes[0] = 0.0
    so_far = in_view * np.cumprod(ratios * (1 - changes)[:, None], axis=0)
    rest, by_change = np.ones(faces), np.zeros(len(windows))
    for index in range(len(windows) - 1, 0, -1):
        ahead = ratios[index] * rest
        to_others = changes[index] * (ahead.sum() - ahead) / (faces - 1)
        by_change[index] = so_far[index - 1] @ to_others
        rest = to_others + (1 - changes[index]) * ahead
    single = so_far[-1].sum() + 1  # the one is for a speaker off camera
    # Measured against the prior, so that lips that cannot be read change nothing.
    usual = _NOTABLE * (1 - _CHANGES) ** (len(windows) - 1)
    return min(float(single / (single + by_change.sum())) / usual, 1.0), int(by_change.argmax())
