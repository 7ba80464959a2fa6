"""The formulas of Große, Holzapfel and Waibel's fusion paper, under its own names.

Scores come best first. Where a formula reads past the end of the list, the score is zero.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

from personid_ros.values import Feature


def normalise(scores: Sequence[float]) -> list[float]:
    """Subtract the smallest score and scale to a sum of one. Equal scores share equally."""
    smallest = min(scores, default=0.0)
    total = sum(score - smallest for score in scores)
    return [(score - smallest) / total if total > 0 else 1 / len(scores) for score in scores]


def ent(scores: Sequence[float]) -> float:
    """The list's entropy, in bits."""
    return -sum(score * math.log2(score) for score in scores if score > 0)


def diff0(scores: Sequence[float]) -> float:
    """The gap between the two best scores."""
    return sum(_gaps(scores)[:1])


def diff1(scores: Sequence[float]) -> float:
    """Every gap, divided by its rank."""
    return sum(gap / rank for rank, gap in enumerate(_gaps(scores), start=1))


def diff2(scores: Sequence[float]) -> float:
    """Every gap, fading exponentially with its rank."""
    return sum(gap / math.exp(rank) for rank, gap in enumerate(_gaps(scores)))


def agre(winners: Sequence[str], best: str) -> float:
    """The share of the window's lists whose winner is the sequence's."""
    return winners.count(best) / len(winners)


def stab(winners: Sequence[str]) -> float:
    """How often the winner changes, for each list in the window."""
    return sum(one != other for one, other in pairwise(winners)) / len(winners)


def list_features(scores: Sequence[float]) -> dict[Feature, float]:
    """The four features of a normalised list's shape."""
    return {
        "Ent": ent(scores),
        "Diff0": diff0(scores),
        "Diff1": diff1(scores),
        "Diff2": diff2(scores),
    }


def _gaps(scores: Sequence[float]) -> list[float]:
    return [one - other for one, other in pairwise([*scores, 0.0])]
