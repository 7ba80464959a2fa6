"""Conversations composed of real clips: who is where, and who says which line when."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from personid_ros.evaluation.simulation.audio import Acoustics, Ambience, recording
from personid_ros.evaluation.simulation.clips import Line, Talker
from personid_ros.evaluation.simulation.corpus import Portrait
from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.values import SAMPLE_RATE, Box, Floats

FRAME_RATE = 25.0
_FIRST_LINE, _LAST_PAUSE = 1.2, 1.4
_ROUNDS = 2
_MARGIN = 0.2  # seconds of picture around a line, so that the cut is no cue
_TELEVISION = 10 ** (-15 / 20)


@dataclass(frozen=True)
class Plot:
    """People are numbered. A negative `pause` overlaps their lines."""

    speakers: tuple[int, ...]
    in_view: tuple[int, ...]
    pause: float = 0.8
    mouthing: bool = False  # whether those who never speak move their lips
    television: bool = False


PLOTS = {
    "two": Plot((0, 1), (0, 1)),
    "three": Plot((0, 1, 2), (0, 1, 2)),
    "listener": Plot((0,), (0, 1)),
    "moving-listener": Plot((0,), (0, 1), mouthing=True),
    "overlap": Plot((0, 1), (0, 1), pause=-0.4),
    "unseen": Plot((0,), (1,)),
    "unseen-moving": Plot((0,), (1,), mouthing=True),
    "television": Plot((0,), (0,), pause=1.5, television=True),
}
NEAR = Look(sizes=(90, 130))
FAR = Look(sizes=(40, 60), light=0.5, blur=0.8, grain=3.0)
MASKED = replace(NEAR, covered=True)
QUIET, NOISY = Acoustics(), Acoustics(snr=(5, 5))


class Cue(NamedTuple):
    """Someone starts a line."""

    start: float
    talker: Talker
    line: Line

    @property
    def end(self) -> float:
        """When the line is over."""
        return self.start + self.line.seconds


@dataclass(frozen=True)
class Conversation:
    """`places` gives each visible person's place, as a fraction of the image's width."""

    cues: tuple[Cue, ...]
    places: dict[Talker, float]
    mouthing: bool = False
    television: tuple[Cue, ...] = ()

    @property
    def seconds(self) -> float:
        """Its length."""
        return max(cue.end for cue in self.cues) + _LAST_PAUSE

    def camera(self, look: Look, rng: np.random.Generator) -> Camera:
        """Film it."""
        size, figures = rng.uniform(*look.sizes), []
        for talker, place in self.places.items():
            still = Figure(talker.listening(0), size * rng.uniform(0.9, 1.1), 0, self.seconds)
            acting = partial(self.head, talker)
            figures.append(replace(still, places=(place, place), acting=acting))
        return Camera(figures, look, rng)

    def head(self, talker: Talker, time: float) -> Portrait:
        """How someone looks at `time`."""
        own = [cue for cue in self.cues if cue.talker is talker]
        for cue in own:
            if cue.start - _MARGIN <= time < cue.end + _MARGIN:
                return cue.line.clip.head(cue.line.start + time - cue.start)
        return talker.mouthing(time) if self.mouthing and not own else talker.listening(time)

    def audio(self, acoustics: Acoustics, ambience: Ambience, rng: np.random.Generator) -> Floats:
        """Record it."""
        heard = recording(_turns(self.cues), self.seconds, acoustics, ambience, rng)
        if self.television:
            heard += _TELEVISION * recording(
                _turns(self.television), self.seconds, QUIET, ambience, rng
            )
        return heard

    def at(self, box: Box) -> Talker:
        """Whose face is in `box`."""
        return min(self.places, key=lambda one: abs(self.places[one] - box.x - box.width / 2))


def compose(plot: Plot, people: Sequence[Talker], rng: np.random.Generator) -> Conversation:
    """Cast the first of `people`. No line comes twice, and the last few are on television."""
    cues, start = [], _FIRST_LINE
    for turn in range(_ROUNDS):
        for talker in (people[index] for index in plot.speakers):
            if turn < len(talker.lines):
                cues.append(Cue(start, talker, talker.lines[turn]))
                start = cues[-1].end + plot.pause
    places = (rng.permutation(len(plot.in_view)) + 0.5) / len(plot.in_view)
    seen = {people[index]: float(x) for index, x in zip(plot.in_view, places, strict=True)}
    conversation = Conversation(tuple(cues), seen, plot.mouthing)
    programme, start = [], 0.0
    for talker in reversed(people[1:]) if plot.television else ():
        for line in talker.lines:
            if start + line.seconds + 1 / SAMPLE_RATE < conversation.seconds:
                programme.append(Cue(start, talker, line))
                start += line.seconds + _MARGIN
    return replace(conversation, television=tuple(programme))


def _turns(cues: Sequence[Cue]) -> list[tuple[float, Floats]]:
    return [(cue.start, cue.line.audio) for cue in cues]
