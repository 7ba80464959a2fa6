"""The section that shows lanes of beliefs against time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from personid_ros.offline.report.chart import axis_over

_PAGE_WIDTH, _WIDEST = 1060, 30_000  # the timeline's least and greatest width, in pixels
_PIXELS_A_SECOND = 12


class Stroke(NamedTuple):
    """The confidence in one person over time. No `person` means a stranger."""

    person: str
    points: list[tuple[float, float]]


class Span(NamedTuple):
    """A labelled stretch of time, coloured as a person's ID or as `unknown` or `unsure`."""

    start: float
    end: float
    label: str
    colour: str


class Mark(NamedTuple):
    """A labelled moment."""

    time: float
    label: str


class Lane(NamedTuple):
    """One row of the timeline."""

    name: str
    strokes: Sequence[Stroke] = ()
    spans: Sequence[Span] = ()
    marks: Sequence[Mark] = ()

    @property
    def height(self) -> int:
        """In pixels."""
        return 46 if self.strokes or self.marks else 26


@dataclass(frozen=True)
class Timeline:
    """Lanes over `seconds`. The people who were `known` at some time each have a colour."""

    template: ClassVar[str] = "timeline.html"

    seconds: float
    lanes: Sequence[Lane]
    known: Sequence[str]
    names: Mapping[str, str]

    @property
    def width(self) -> int:
        """In pixels. A long replay is wider than the page, and scrolls."""
        return round(min(max(_PAGE_WIDTH, self.seconds * _PIXELS_A_SECOND), _WIDEST))

    @property
    def ticks(self) -> list[float]:
        """The times that are labelled."""
        ticks = axis_over([0.0, max(self.seconds, 0.1)], self.width // 60).ticks
        return [time for time in ticks if time <= self.seconds]

    def x(self, time: float) -> float:
        """Return where a time is drawn."""
        return round(time / max(self.seconds, 0.1) * self.width, 1)

    def colour(self, key: str) -> str:
        """Return the style class of a person's ID or a status."""
        if key in self.known:
            return f"c{self.known.index(key) % 10}"
        return {"": "unknown", "unknown": "unknown", "unsure": "unsure"}.get(key, "rival")
