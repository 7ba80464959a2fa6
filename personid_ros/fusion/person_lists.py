"""The `multimodal` list of each person present, under any method."""

from dataclasses import dataclass, replace

from personid_ros.fusion.inference import Inference
from personid_ros.models.options import BACKENDS
from personid_ros.scoring.methods import Layer
from personid_ros.values import NBest

_NO_LIST = NBest(0.0, "")
_REPEAT = 1.0


@dataclass
class PersonList:
    """Remembers what was last published about one person."""

    layer: Layer
    track: str
    _inputs: object = None
    _nbest: NBest = _NO_LIST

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
            backend=max(face.backend, voice.backend, key=BACKENDS.index),  # the weaker
        )
        self._nbest = self.layer.across_modalities(blank, (face, voice), listed)
        return self._nbest

    def repeat(self, now: float) -> NBest | None:
        """The list again, once a second, for a node that has restarted."""
        if not self._nbest.track or now - self._nbest.stamp < _REPEAT:
            return None
        self._nbest = replace(self._nbest, stamp=now)
        return self._nbest
