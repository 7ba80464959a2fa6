"""What fusion remembers of each face track and each voice track."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from personid_ros.fusion.logit import log_odds
from personid_ros.fusion.synchrony import mouth_evidence, movement, movement_during
from personid_ros.values import FaceTrack, NBest, Turn

_FLEETING = 3.0  # times the log share of the turn that a face was seen for, against the others
_CARRIED_OVER = 0.5  # of the mouth's evidence from earlier turns
_IN_TIME = 1.5  # evidence that shows a mouth to be uncovered, and near enough to follow
_LISTENING = 0.4  # of the movement of the same lips when they talk
# From a sum of 1 on: 60 px, or larger and dim, blurred or masked.
_HIDES_LIPS = {"Dist": 3.0, "Faint": 3.0, "Covered": 2.0}


@dataclass
class Face:
    """A face track, which was last reported at `listed`.

    `spoke` is when a voice that has since ended last came from it, or from one it displaced.
    """

    report: FaceTrack
    arrived: float
    listed: float
    spoke: float | None = None
    mouth: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=300))
    talking: float = 0.0  # how much its lips moved when they were last in time with a voice

    def movement(self) -> float:
        """How much the mouth has moved in the last half second; zero if it is still."""
        return movement([speed for stamp, speed in self.mouth if stamp > self.listed - 0.5])


@dataclass
class Voice:
    """A voice track. `owner` is a face track, or empty for off camera."""

    turn: Turn
    seconds: float = 0.0
    mouths: dict[str, float] = field(default_factory=dict)
    moved: set[str] = field(default_factory=set)  # the faces whose lips have moved with it
    unmoved: set[str] = field(default_factory=set)  # those that only another voice has moved
    owner: str = ""
    certainty: float = 0.0
    stranger_in_view: float = 0.0  # the odds that one of them spoke, against someone off camera
    listeners: set[str] = field(default_factory=set)  # known people who were in view, and silent

    def add(self, turn: Turn, faces: Iterable[Face]) -> None:
        """Note a turn, and how each face that was there moved during it."""
        self.turn = turn
        self.seconds += turn.stamp - turn.start
        there = [face for face in faces if face.arrived < turn.stamp and face.listed > turn.start]
        seen = [sum(turn.start < stamp < turn.stamp for stamp, _ in face.mouth) for face in there]
        self.mouths = {
            face.report.track: mouth_evidence(turn, face.mouth)
            + _FLEETING * math.log((frames + 1) / (max(seen) + 1))
            + _CARRIED_OVER * self.mouths.get(face.report.track, 0.0)
            for face, frames in zip(there, seen, strict=True)
        }
        for face in there:
            track, moved = face.report.track, movement_during(turn, face.mouth)
            if moved and self.mouths[track] > _IN_TIME:
                face.talking = moved
                self.moved.add(track)
            if moved is not None and moved < _LISTENING * face.talking and track not in self.moved:
                self.unmoved.add(track)
            else:
                self.unmoved.discard(track)


def lips_show(seen: NBest) -> bool:
    """Whether the face of this list is near, clear and bare enough to read its lips."""
    return log_odds(_HIDES_LIPS, seen.quality) < 1


def recognised(seen: NBest) -> str:
    """Whom the face of this list more likely is than not, if anyone."""
    return seen.hypotheses[0].person_id if seen.hypotheses and seen.confidence >= 0.5 else ""
