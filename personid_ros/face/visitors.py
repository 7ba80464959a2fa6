"""Remembers strangers' faces for a while, so that one who comes back gets their track again."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from personid_ros import topics
from personid_ros.core.encoder import Encoder, unit
from personid_ros.face import quality
from personid_ros.face.view import View
from personid_ros.scoring.calibration import Calibration
from personid_ros.scoring.knn import Matcher
from personid_ros.scoring.methods import layer_for
from personid_ros.scoring.open_set import evidence, stranger_probability
from personid_ros.values import (
    MOST_VISITORS,
    FaceTracks,
    Floats,
    Gallery,
    NBest,
    Person,
    Templates,
)

_SURE = 200.0  # the odds that a name needs by default: a mistake hands over what someone said
_NEW_FOR = 5.0  # seconds; after that, a track may have a dialogue of its own to lose


@dataclass
class _Visitor:
    arrived: float
    listed: float
    template: Floats | None = None  # the sum of their good views


class Visitors:
    """One template for each stranger, by track. It holds no image, and writes nothing."""

    def __init__(self, encoder: Encoder, calibration: Calibration, seconds: float) -> None:
        """Remember a stranger for `seconds` after they have left."""
        self._key, self.seconds = encoder.key, seconds
        layer = layer_for(topics.FACE_SINGLE.name, "default", calibration)
        self._matcher = Matcher(encoder, layer, calibration, neighbours=1)
        self._visitors: dict[str, _Visitor] = {}

    def recall(self, track: str, view: View, tracks: FaceTracks) -> str:
        """The earlier track of the stranger whom a new `track` surely is, if any."""
        own = self._visitors.get(track)
        if own and tracks.stamp - own.arrived > _NEW_FOR:
            return ""
        self.expire(tracks.stamp)
        here = {face.track for face in tracks.faces}
        away = {
            name: unit(one.template)
            for name, one in self._visitors.items()
            if one.template is not None and name not in here
        }
        if not away:
            return ""
        people = tuple(Person(name, "", has_face=True) for name in away)
        templates = Templates(np.arange(len(away), dtype=np.int32), np.array([*away.values()]))
        self._matcher.set_gallery(Gallery(0, people, {self._key: templates}))
        best = self._matcher.rank(0.0, track, view.sample.vector, view.quality).hypotheses[0]
        if evidence(best) < math.log(_SURE * len(away)):
            return ""
        self._visitors.pop(track, None)
        return best.person_id

    def follow(self, tracks: FaceTracks) -> None:
        """Note who is here."""
        for face in tracks.faces if self.seconds else ():
            visitor = self._visitors.setdefault(face.track, _Visitor(tracks.stamp, tracks.stamp))
            visitor.listed = tracks.stamp

    def learn(self, view: View, nbest: NBest) -> None:
        """Add a view to its track's template, or drop that if `nbest` says they are enrolled."""
        if not (visitor := self._visitors.get(nbest.track)):
            return
        if stranger_probability(nbest) < 0.5:
            visitor.template = None
        elif quality.advice(view.quality) in ("", "more_light"):  # far faces look like one another
            vector = view.sample.vector
            visitor.template = vector if visitor.template is None else visitor.template + vector

    def expire(self, now: float) -> None:
        """Forget those who left too long ago, and the earliest of too many."""
        latest = sorted(self._visitors.items(), key=lambda item: item[1].listed)[-MOST_VISITORS:]
        self._visitors = {track: one for track, one in latest if now - one.listed <= self.seconds}

    def forget(self, tracks: Iterable[str]) -> None:
        """Forget these tracks."""
        for track in tracks:
            self._visitors.pop(track, None)

    def clear(self) -> None:
        """Forget everyone."""
        self._visitors.clear()
