"""Rates with their intervals, and calibration error."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from scipy.stats import binomtest

from personid_ros.evaluation.outcomes import Outcome

_BINS = 10


@dataclass(frozen=True)
class Rate:
    """`count` of `total`."""

    count: int
    total: int

    @classmethod
    def of(cls, flags: Iterable[bool]) -> "Rate":
        """Count the true ones."""
        listed = list(flags)
        return cls(sum(listed), len(listed))

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        if not self.total:
            return 0.0, 1.0
        low, high = binomtest(self.count, self.total).proportion_ci(method="wilson")
        return float(low), float(high)

    def __str__(self) -> str:
        """The percentage, the count and the interval."""
        if not self.total:
            return "-"
        low, high = (100 * bound for bound in self.interval())
        share = 100 * self.count / self.total
        return f"{share:.1f}% ({self.count}/{self.total}, {low:.1f}-{high:.1f})"


@dataclass(frozen=True)
class Figures:
    """One layer over some visits. `recognition` counts answers; the other rates count visits."""

    right_at_end: Rate
    wrong_names: Rate
    strangers_found: Rate
    recognition: Rate
    time_to_name: float | None
    calibration_error: float | None
    confidence_right: float | None
    confidence_wrong: float | None
    confidence_unknown: float | None


def figures(outcomes: Sequence[Outcome]) -> Figures:
    """Sum up visits. One that never gets the right name counts as taking for ever."""
    known = [outcome for outcome in outcomes if not outcome.stranger]
    strangers = [outcome for outcome in outcomes if outcome.stranger]
    guesses = guesses_of(known)
    waits = [float("inf") if one.named_after is None else one.named_after for one in known]
    wait = median(waits) if waits else float("inf")
    return Figures(
        Rate.of(outcome.right_at_end for outcome in outcomes),
        Rate.of(outcome.wrong_name for outcome in outcomes),
        Rate.of(outcome.right_at_end for outcome in strangers),
        Rate.of(right for _, right in guesses),
        wait if wait < float("inf") else None,
        calibration_error(guesses_of(outcomes)),
        _mean([confidence for confidence, right in guesses if right]),
        _mean([confidence for confidence, right in guesses if not right]),
        _mean([confidence for confidence, _ in guesses_of(strangers)]),
    )


def guesses_of(outcomes: Iterable[Outcome]) -> list[tuple[float, bool]]:
    """Every answer's confidence, and whether its likeliest person was right."""
    return [guess for outcome in outcomes for guess in outcome.guesses]


def reliability(guesses: Sequence[tuple[float, bool]]) -> list[tuple[float, float, int]]:
    """For each tenth of the scale that is used: mean confidence, share right, and count."""
    confidence, right = np.array(guesses, float).reshape(-1, 2).T
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    masks = (bins == index for index in np.unique(bins))
    return [(float(confidence[m].mean()), float(right[m].mean()), int(m.sum())) for m in masks]


def calibration_error(guesses: Sequence[tuple[float, bool]]) -> float | None:
    """The expected gap between confidence and the share that is right."""
    gaps = sum(count * abs(said - right) for said, right, count in reliability(guesses))
    return gaps / len(guesses) if guesses else None


def as_json(figure: object) -> object:
    """A figure as a record holds it."""
    if isinstance(figure, Rate):
        return {"count": figure.count, "total": figure.total, "interval": figure.interval()}
    return figure


def as_cell(figure: object) -> str:
    """A figure as a table shows it."""
    return "-" if figure is None else f"{figure:.3f}" if isinstance(figure, float) else str(figure)


def _mean(values: list[float]) -> float | None:
    return sum(values) / len(values) if values else None
