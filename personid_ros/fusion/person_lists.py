"""The `multimodal` list of each person present, under any method."""

import math
from collections import deque
from dataclasses import dataclass, field, replace

from personid_ros.fusion.inference import Inference
from personid_ros.scoring import formulas
from personid_ros.scoring.layer import Layer
from personid_ros.scoring.logit import log_sum
from personid_ros.scoring.methods import PAPER_WINDOW
from personid_ros.scoring.open_set import evidence
from personid_ros.values import LIST_LENGTH, NBest

_NO_LIST = NBest(0.0, "")
_REPEAT = 1.0


@dataclass
class PersonList:
    """Remembers what was last published about one person."""

    layer: Layer
    track: str
    _inputs: object = None
    _nbest: NBest = _NO_LIST
    _winners: deque[str] = field(default_factory=lambda: deque(maxlen=PAPER_WINDOW))

    def update(self, now: float, face: NBest, voice: NBest, inference: Inference) -> NBest | None:
        """The list, if what it rests on has changed."""
        if not (face.track or voice.track):
            return None
        listed, rest = inference.evidence(self.track)
        enrolled = len(inference.population)
        inputs = face, voice, listed, rest, enrolled
        if inputs == self._inputs:
            return None
        self._inputs = inputs
        blank = NBest(
            now,
            self.track,
            enrolled=enrolled,
            revision=max(face.revision, voice.revision),
            face_rest=rest.face,
            voice_rest=rest.voice,
            backend="classic" if "classic" in (face.backend, voice.backend) else "neural",
        )
        if self.layer.method.absolute:
            best = sorted(listed, key=evidence, reverse=True)[:LIST_LENGTH]
            unlisted = [math.log(n) + evidence(rest) for n in [enrolled - len(best)] if n > 0]
            total = log_sum([math.log(max(enrolled, 1)), *map(evidence, best), *unlisted])
            scored = tuple(replace(one, score=math.exp(evidence(one) - total)) for one in best)
            self._nbest = self.layer.judged(replace(blank, hypotheses=scored))
        else:
            self._nbest = self._weighted_sum(blank, face, voice)
        return self._nbest

    def repeat(self, now: float) -> NBest | None:
        """The list again, once a second, for a node that has restarted."""
        if not self._nbest.track or now - self._nbest.stamp < _REPEAT:
            return None
        self._nbest = replace(self._nbest, stamp=now)
        return self._nbest

    def _weighted_sum(self, blank: NBest, face: NBest, voice: NBest) -> NBest:
        scores = formulas.weighted_sum(
            (self.layer.method.weight(one), {h.person_id: h.score for h in one.hypotheses})
            for one in (face, voice)
        )
        self._winners.extend([max(scores, key=scores.__getitem__)] if scores else [])
        return self.layer.ranked(blank, scores, self._winners)
