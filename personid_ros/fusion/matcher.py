"""Ranks the enrolled people for one embedding, by their nearest templates."""

from collections.abc import Mapping

import numpy as np

from personid_ros.encoder import Encoder, unit
from personid_ros.fusion.calibration import Calibration
from personid_ros.fusion.layer import Layer
from personid_ros.values import LIST_LENGTH, Floats, Gallery, NBest

_SHORTLIST = 2 * LIST_LENGTH


class Matcher:
    """Local-mean kNN: a person's score is the cosine to the mean of their k nearest templates."""

    def __init__(
        self, encoder: Encoder, layer: Layer, calibration: Calibration, *, neighbours: int
    ) -> None:
        """Start with nobody enrolled."""
        self._encoder, self._layer, self._neighbours = encoder, layer, neighbours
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
        owners, starts = np.unique(templates.owners[order], return_index=True)
        self._people = [gallery.people[owner].person_id for owner in owners]
        self._bounds = [*starts.tolist(), len(order)]
        self._templates = unit(self.cleaned(templates.vectors[order]))
        self._means = unit(np.add.reduceat(self._templates, starts))

    def rank(self, stamp: float, track: str, vector: Floats, quality: Mapping[str, float]) -> NBest:
        """The n-best list for a unit vector."""
        cleaned = self.cleaned(vector)
        features = {**quality, "Nuisance": 1 - float(cleaned @ cleaned)}
        scores: dict[str, float] = {}
        if self._people:
            probe = unit(cleaned)
            rough = self._means @ probe
            order = np.argpartition(-rough, range(min(_SHORTLIST, len(rough))))
            scores = {
                self._people[index]: self._score(index, probe, float(rough[index]))
                for index in order[:_SHORTLIST].tolist()
            }
            if len(rest := rough[order[LIST_LENGTH:]]):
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
        if not len(self._nuisance):
            return vectors
        return np.asarray(vectors - (vectors @ self._nuisance.T) @ self._nuisance)

    def _score(self, index: int, probe: Floats, to_mean: float) -> float:
        own = self._templates[self._bounds[index] : self._bounds[index + 1]]
        if len(own) <= self._neighbours:
            return to_mean
        nearest = np.argsort(own @ probe)[-self._neighbours :]
        return float(unit(own[nearest].sum(axis=0)) @ probe)
