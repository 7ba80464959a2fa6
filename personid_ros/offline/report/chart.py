"""A line chart, such as a ROC curve or a reliability diagram."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

WIDTH, HEIGHT = 400, 280


class Axis(NamedTuple):
    """A range, and the values in it that are labelled."""

    low: float
    high: float
    ticks: list[float]

    def share(self, value: float) -> float:
        """Return how far along the axis `value` is, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)


def axis_over(values: list[float], intervals: int = 6) -> Axis:
    """Return an axis with round ticks that holds all `values`."""
    from matplotlib.ticker import MaxNLocator

    low, high = min(values, default=0.0), max(values, default=1.0)
    locator = MaxNLocator(intervals, steps=[1, 2, 5, 10])
    ticks = [round(float(tick), 10) for tick in locator.tick_values(low, max(high, low + 1e-3))]
    return Axis(ticks[0], ticks[-1], ticks)


@dataclass(frozen=True)
class Chart:
    """Named lines, each given as its xs and its ys. `diagonal` adds y = x, from 0 to 1."""

    template: ClassVar[str] = "chart.html"

    title: str
    x_label: str
    y_label: str
    series: Mapping[str, tuple[Iterable[float], Iterable[float]]]
    diagonal: bool = False
    note: str = ""

    def layout(self) -> tuple[Axis, Axis, dict[str, list[tuple[float, float]]]]:
        """Return both axes, and each line's points in pixels. Undefined points are left out."""
        lines = {
            name: [(x, y) for x, y in zip(xs, ys, strict=True) if math.isfinite(x + y)]
            for name, (xs, ys) in self.series.items()
        }
        points = [point for line in lines.values() for point in line]
        points += [(0.0, 0.0), (1.0, 1.0)] * self.diagonal
        across, up = (axis_over([float(point[side]) for point in points]) for side in (0, 1))
        pixels = {
            name: list(
                dict.fromkeys(  # most points of a long curve fall on the same spot
                    (round(across.share(x) * WIDTH, 1), round((1 - up.share(y)) * HEIGHT, 1))
                    for x, y in line
                )
            )
            for name, line in lines.items()
        }
        return across, up, {name: list(line) for name, line in pixels.items()}
