"""Ranks the enrolled people for one embedding, by their nearest templates."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from personid_ros.core.encoder import Encoder, means_by_owner, unit
from personid_ros.scoring.calibration import Calibration
from personid_ros.scoring.methods import Layer
from personid_ros.values import LIST_LENGTH, Floats, Gallery, NBest

T = TypeVar("T", float, Floats)
_SHORTLIST = 2 * LIST_LENGTH
_USUAL_WEIGHT = 2  # people
_MOST_SHARED = 0.4


class Matcher:
    """Local-mean kNN: a person's score is the cosine to the mean of their k nearest templates."""

    def __init__(
        self,
        encoder: Encoder,
        layer: Layer,
        calibration: Calibration,
        *,
        neighbours: int,
        lean: float = 0.0,
    ) -> None:
        """Start with nobody enrolled. A neighbour weighs exp(`lean` x its cosine)."""
        self._encoder, self._layer = encoder, layer
        self._neighbours, self._lean = neighbours, lean
        directions = calibration[encoder.backend].nuisance.get(encoder.modality, [])
        self._nuisance = np.array(directions, np.float32)
        self.set_gallery(Gallery())

    def set_gallery(self, gallery: Gallery) -> None:
        """Compare with these people from now on."""
        self._revision = gallery.revision
        self._people: list[str] = []
        self._templates = self._means = np.empty((0, 0), np.float32)
        templates = gallery.templates.get(self._encoder.key)
        if templates is None or not len(templates.owners):
            return
        order = np.argsort(templates.owners, kind="stable")
        self._templates = unit(self.cleaned(templates.vectors[order]))
        owners, starts, self._means = means_by_owner(templates.owners[order], self._templates)
        self._people = [gallery.people[owner].person_id for owner in owners]
        self._bounds = [*starts, len(order)]

    def rank(self, stamp: float, track: str, vector: Floats, quality: Mapping[str, float]) -> NBest:
        """The n-best list for a unit vector."""
        cleaned = self.cleaned(vector)
        features = {**quality, "Nuisance": 1 - float(cleaned @ cleaned)}
        scores: dict[str, float] = {}
        if self._people:
            probe = unit(cleaned)
            rough = self._means @ probe
            order = np.argpartition(-rough, np.minimum([LIST_LENGTH, _SHORTLIST], len(rough) - 1))
            shared = self._shared(rough)
            scores = {
                self._people[index]: _above(shared, self._score(index, probe, float(rough[index])))
                for index in order[:_SHORTLIST].tolist()
            }
            if len(rest := _above(shared, rough[order[LIST_LENGTH:]])):
                features |= {"RestMean": float(rest.mean()), "RestSpread": float(rest.std())}
        blank = NBest(
            stamp,
            track,
            enrolled=len(self._people),
            revision=self._revision,
            quality=features,
            backend=self._encoder.backend,
        )
        return self._layer.ranked(blank, scores)

    def cleaned(self, vectors: Floats) -> Floats:
        """Take out the directions in which conditions move every template alike."""
        return without_nuisance(self._nuisance, vectors)

    def _shared(self, cosines: Floats) -> float:
        """What one camera, room or accent adds to everyone's score.

        All but the likeliest person show it; a small store leans on what is usual.
        """
        others = float(cosines.sum() - cosines.max())
        mean = (others + _USUAL_WEIGHT * self._encoder.same_setting) / (
            len(cosines) - 1 + _USUAL_WEIGHT
        )
        return min(max(mean, 0.0), _MOST_SHARED)

    def _score(self, index: int, probe: Floats, to_mean: float) -> float:
        own = self._templates[self._bounds[index] : self._bounds[index + 1]]
        if len(own) <= self._neighbours and not self._lean:
            return to_mean
        cosines = own @ probe
        nearest = np.argsort(cosines)[-self._neighbours :]
        return float(unit(np.exp(self._lean * cosines[nearest]) @ own[nearest]) @ probe)


def without_nuisance(directions: Floats, vectors: Floats) -> Floats:
    """Project these orthonormal directions out of the vectors."""
    return (
        np.asarray(vectors - (vectors @ directions.T) @ directions) if len(directions) else vectors
    )


def _above(shared: float, cosine: T) -> T:
    return (cosine - shared) / (1 - shared)
