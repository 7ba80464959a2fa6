"""Ranks the enrolled people for one embedding, by their nearest templates."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from personid_ros.core.encoder import Encoder, means_by_owner, unit
from personid_ros.scoring.calibration import Calibration
from personid_ros.scoring.embedding_space import NUISANCE, EmbeddingSpace
from personid_ros.scoring.methods import Layer
from personid_ros.values import LIST_LENGTH, Feature, Floats, Gallery, NBest, Quality

T = TypeVar("T", float, Floats)
Scores = tuple[dict[str, float], Quality]  # of at least the likeliest people, and their features
_PUBLISHED = {"face": "faces:NearestNeighbour", "voice": "voices:SpeakerGmms"}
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
        self.space = EmbeddingSpace(encoder, calibration[encoder.backend])
        self.set_gallery(Gallery())

    def set_gallery(self, gallery: Gallery) -> None:
        """Compare with these people from now on."""
        self._revision = gallery.revision
        self._people: list[str] = []
        self._templates = self._means = self._signs = np.empty((0, 0), np.float32)
        templates = gallery.templates.get(self._encoder.key)
        if templates is None or not len(templates.owners):
            return
        order = np.argsort(templates.owners, kind="stable")
        cleaned = self.space.cleaned(vectors := templates.vectors[order])
        self._templates, self._signs = unit(cleaned), self.space.signs(vectors, cleaned)
        owners, starts, self._means = means_by_owner(templates.owners[order], self._templates)
        self._people = [gallery.people[owner].person_id for owner in owners]
        self._bounds = [*starts, len(order)]

    def rank(
        self,
        stamp: float,
        track: str,
        vector: Floats,
        quality: Quality,
        speech: Sequence[Floats] = (),
    ) -> NBest:
        """The n-best list for a unit vector. A voice comes with the `speech` that it embeds."""
        scores, features = self._scores(vector, speech)
        blank = NBest(
            stamp,
            track,
            enrolled=len(self._people),
            revision=self._revision,
            quality={**quality, **features},
            backend=self._encoder.backend,
        )
        return self._layer.ranked(blank, scores)

    def _scores(self, vector: Floats, _speech: Sequence[Floats], /) -> Scores:
        cleaned = self.space.cleaned(vector)
        signs = self.space.signs(vector, cleaned)
        features: dict[Feature, float] = {"Nuisance": float(signs[NUISANCE]), "SharedFault": 0.0}
        scores: dict[str, float] = {}
        if self._people:
            probe = unit(cleaned)
            rough = self._means @ probe
            order = np.argpartition(-rough, np.minimum([LIST_LENGTH, _SHORTLIST], len(rough) - 1))
            shared = self._shared(rough)
            cosines = {
                index: self._cosine(index, probe, float(rough[index]))
                for index in order[:_SHORTLIST].tolist()
            }
            scores = {self._people[index]: above(shared, x) for index, x in cosines.items()}
            rows, weights = self._nearest(max(cosines, key=cosines.__getitem__), probe)
            theirs = self.space.pooled_signs(self._signs[rows], self._templates[rows], weights)
            features["SharedFault"] = self.space.shared_fault(signs, theirs)
            features |= _unlisted(above(shared, rough[order[LIST_LENGTH:]]))
        return scores, features

    def _shared(self, cosines: Floats) -> float:
        """What one camera, room or accent adds to everyone's score.

        All but the likeliest person show it; a small store leans on what is usual.
        """
        others = float(cosines.sum() - cosines.max())
        mean = (others + _USUAL_WEIGHT * self._encoder.same_setting) / (
            len(cosines) - 1 + _USUAL_WEIGHT
        )
        return min(max(mean, 0.0), _MOST_SHARED)

    def _cosine(self, index: int, probe: Floats, to_mean: float) -> float:
        if self._bounds[index + 1] - self._bounds[index] <= self._neighbours and not self._lean:
            return to_mean
        rows, weights = self._nearest(index, probe)
        return float(unit(weights @ self._templates[rows]) @ probe)

    def _nearest(self, index: int, probe: Floats) -> tuple[NDArray[np.intp], Floats]:
        """The rows of a person's nearest templates, and their weights."""
        cosines = self._templates[self._bounds[index] : self._bounds[index + 1]] @ probe
        nearest = np.argsort(cosines)[-self._neighbours :]
        return self._bounds[index] + nearest, np.exp(self._lean * cosines[nearest])


def matcher_class(encoder: Encoder) -> type[Matcher]:
    """The `paper` back ends bring their own classifiers."""
    if encoder.backend != "paper":
        return Matcher
    published: type[Matcher] = resolve_name(f"personid_ros.papers.{_PUBLISHED[encoder.modality]}")
    return published


def with_rest(scores: dict[str, float]) -> Scores:
    """Add the features of those who will not be listed to the scores of everyone."""
    return scores, _unlisted(np.sort(list(scores.values()))[:-LIST_LENGTH])


def _unlisted(rest: Floats) -> dict[Feature, float]:
    return {"RestMean": float(rest.mean()), "RestSpread": float(rest.std())} if len(rest) else {}


def above(shared: float, cosine: T) -> T:
    """Rescale a cosine so that what all strangers share counts as zero."""
    return (cosine - shared) / (1 - shared)
