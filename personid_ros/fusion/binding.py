"""Decides which face each voice belongs to, or that it is someone's off camera."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from personid_ros.fusion.logit import log_odds, log_sum
from personid_ros.fusion.open_set import Population
from personid_ros.fusion.synchrony import mouth_evidence, movement
from personid_ros.values import FaceTrack, NBest, Turn

# Log odds against someone off camera, before any evidence.
_IN_VIEW = 3.5
_CAME_LATER = -1.5  # for a face that missed the turn, which only agreement on identity can bind
# The score that a voice needs to be given a recognised face's name. It is a score, not evidence,
# so that no refit can lower it.
_TO_LEND = {"neural": 0.35, "classic": 0.25}
_ODDS_PER_SCORE = 22.0
_IN_COMPANY = 2.0  # less log odds, where another face could be the speaker's
# More log odds for speech that is garbled more often than it is someone else's, and for a mouth
# that moved in time.
_ALLOWANCES = {"Noise": 14.0, "Narrow": 3.0}
_SHORT_ALLOWANCE = (0.38, 0.5, 0.56), (0.0, 3.6, 10.0)  # by `Short`: at 1.6, 1 and 0.8 s
_MOST_IF_STILL = 5.5  # for garbled speech, if the lips were seen still
_SEEN_STILL = -1.5  # log odds that such a stranger spoke
_HIDES_LIPS = {"Dist": 3.0, "Faint": 3.0}  # from a sum of 1 on: 60 px, or larger and dim or blurred
_MOUTH_ALLOWANCE = 2.0
_STIRRING = 1.0  # the evidence that a mouth can get by chance
_FLEETING = 3.0  # times the log share of the turn that a face was seen for, against the others
_CARRIED_OVER = 0.5  # of the mouth's evidence from earlier turns


@dataclass
class Face:
    """What fusion knows of a face track, which was last reported at `listed`.

    `spoke` is when a voice that has since ended last came from it, or from one it displaced.
    """

    report: FaceTrack
    arrived: float
    listed: float
    spoke: float | None = None
    mouth: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=300))

    def movement(self) -> float:
        """How much the mouth has moved in the last half second; zero if it is still."""
        return movement([speed for stamp, speed in self.mouth if stamp > self.listed - 0.5])


@dataclass
class Voice:
    """What fusion knows of a voice track. `owner` is a face track, or empty for off camera."""

    turn: Turn
    seconds: float = 0.0
    mouths: dict[str, float] = field(default_factory=dict)
    owner: str = ""
    certainty: float = 0.0
    stranger_in_view: float = 0.0  # the odds that one of them spoke, against someone off camera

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


def bind(
    voice: Voice,
    heard: NBest,
    faces: list[tuple[Face, NBest]],
    population: Population,
    *,
    absolute: bool,
) -> None:
    """Set the voice's owner and certainty, from mouths and from agreement on identity.

    Only `absolute` scores can be held against the bar for lending a name.
    """
    widths = sum(face.report.box.width for face, _ in faces) or 1.0
    # Any face without a known voice to hold this one against could be the speaker's.
    company = _IN_COMPANY * any(not _voice_is_known(seen, population) for _, seen in faces)
    odds = {"": 0.0}
    voice.stranger_in_view = 0.0
    for face, seen in faces:
        track = face.report.track
        prior = _IN_VIEW + voice.mouths[track] if track in voice.mouths else _CAME_LATER
        prior += math.log(max(face.report.box.width / widths, 1e-3))
        odds[track] = prior + population.agreement(seen, heard)
        mouth = voice.mouths.get(track, 0.0)
        silent = _SEEN_STILL * _seen_still(seen, mouth)
        voice.stranger_in_view += math.exp(prior + silent) * population.stranger(seen)
        if absolute and heard.hypotheses and _voice_is_known(seen, population):
            odds[track] = min(odds[track], _fit_to_lend(seen, heard, mouth) - company)
    voice.owner = max(odds, key=odds.__getitem__)
    voice.certainty = math.exp(odds[voice.owner] - log_sum(list(odds.values())))


def _voice_is_known(seen: NBest, population: Population) -> bool:
    return seen.confidence >= 0.5 and population.has_voice(seen.hypotheses[0].person_id)


def _seen_still(seen: NBest, mouth: float) -> bool:
    """Whether the lips could be read, and did not move."""
    return mouth < 0 and log_odds(_HIDES_LIPS, seen.quality) < 1


def _fit_to_lend(seen: NBest, heard: NBest, mouth: float) -> float:
    """Being in view is not enough for a recognised face, because a mistake is a wrong name."""
    scores = {one.person_id: one.score for one in heard.hypotheses}
    score = scores.get(seen.hypotheses[0].person_id, min(*scores.values(), 0.0))
    garbled = log_odds(_ALLOWANCES, heard.quality) + float(
        np.interp(heard.quality.get("Short", 0.0), *_SHORT_ALLOWANCE)
    )
    if _seen_still(seen, mouth):
        garbled = min(garbled, _MOST_IF_STILL)
    lips = _MOUTH_ALLOWANCE * max(mouth - _STIRRING, 0.0)
    return _ODDS_PER_SCORE * (score - _TO_LEND[heard.backend]) + garbled + lips
