"""Whether the samples that a user brings are of one person, and whether that person is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from personid_ros.core.encoder import Encoder, means_by_owner, unit
from personid_ros.people.extraction import ExtractedSample
from personid_ros.scoring.calibration import shipped_calibration
from personid_ros.scoring.embedding_space import EmbeddingSpace
from personid_ros.values import Floats, Gallery


class Thresholds(NamedTuple):
    """Cosines to the mean of a person's samples. Between `apart` and `same` is doubt."""

    hard_apart: float  # Below this, even a hard sample is someone else's.
    apart: float  # Below this, a good sample is someone else's.
    same: float  # Above this, the mean of other samples is of the same person.
    certain: float  # Above this, it is so even if the user's folders say otherwise.


# `make bench ARGS=enrollment` counts the errors that these make.
_LIMITS = {
    ("neural", "face"): Thresholds(0.3, 0.46, 0.66, 0.85),
    ("neural", "voice"): Thresholds(0.1, 0.32, 0.62, 0.9),
    ("classic", "face"): Thresholds(0.14, 0.22, 0.42, 0.8),
    ("classic", "voice"): Thresholds(-0.05, 0.1, 0.5, 0.85),
    # Block DCT puts a person's own photos as far apart as a stranger's, so it rules nobody out.
    ("paper", "face"): Thresholds(-1.0, -1.0, 0.85, 0.95),
    ("paper", "voice"): Thresholds(-0.05, 0.1, 0.5, 0.85),
}
_HARD, _GOOD = 0.3, 0.7
# A sample is less like one other of the same person than like the mean of several.
_LONE_ALLOWANCE = 0.15
_MOST_SEEDS = 200
_ROUNDS = 3


def thresholds_of(encoder: Encoder) -> Thresholds:
    """Return the limits for this encoder's vectors."""
    return _LIMITS[encoder.backend, encoder.modality]


def shipped_space(encoder: Encoder) -> EmbeddingSpace:
    """Return the encoder's space under the built-in calibration."""
    return EmbeddingSpace(encoder, shipped_calibration()[encoder.backend])


def comparable(encoder: Encoder, templates: Floats) -> Floats:
    """Return the vectors that the limits apply to.

    Classic faces need nuisance compensation, or any two that are cropped alike would match.
    """
    if (encoder.backend, encoder.modality) != ("classic", "face") or not len(templates):
        return templates
    return unit(shipped_space(encoder).cleaned(templates))


def mean_of(extracts: Sequence[ExtractedSample], encoder: Encoder) -> Floats:
    """Return the unit mean of these samples' templates."""
    return unit(_vectors(extracts, encoder).sum(axis=0))


def _vectors(extracts: Sequence[ExtractedSample], encoder: Encoder) -> Floats:
    return comparable(encoder, np.stack([extract.sample.vector for extract in extracts]))


def votes(extracts: Sequence[ExtractedSample]) -> NDArray[np.float64]:
    """Share one vote among the samples of each file, so that a long file outvotes no other."""
    _, files = np.unique([str(extract.path) for extract in extracts], return_inverse=True)
    weights = np.array([max(extract.quality_score, _HARD) for extract in extracts])
    return np.asarray(weights / np.bincount(files, weights)[files], np.float64)


def largest_group(
    extracts: Sequence[ExtractedSample], weights: NDArray[np.float64], encoder: Encoder
) -> NDArray[np.bool_]:
    """Mark the samples that are of the person with the most weight."""
    qualities = np.array([extract.quality_score for extract in extracts])
    return main_group(_vectors(extracts, encoder), qualities, weights, thresholds_of(encoder))


def main_group(
    vectors: Floats,
    qualities: NDArray[np.float64],
    weights: NDArray[np.float64],
    thresholds: Thresholds,
) -> NDArray[np.bool_]:
    """Mark the templates that are of the person with the most weight."""
    apart = np.interp(qualities, (_HARD, _GOOD), (thresholds.hard_apart, thresholds.apart))
    seeds = np.flatnonzero(weights)
    seeds = seeds[:: -(-len(seeds) // _MOST_SEEDS)]
    support = np.maximum(vectors[seeds] @ vectors.T - thresholds.apart, 0) @ weights
    seed = seeds[support.argmax()]
    # Only the sure ones shape the mean: a doubtful one would draw a second person in after it.
    sure = (thresholds.apart + thresholds.same) / 2
    core = vectors @ vectors[seed] >= sure
    for _ in range(_ROUNDS):
        core = (core & (weights > 0)) | (np.arange(len(vectors)) == seed)
        # Each is compared with the others alone, or a stranger would vouch for themselves.
        similarity = np.sum(unit(vectors[core].sum(axis=0) - vectors * core[:, None]) * vectors, 1)
        allowance = 1 - _LONE_ALLOWANCE / np.maximum(core.sum() - core, 1)
        group = core | (similarity >= allowance * np.minimum(apart, np.median(apart[core])))
        core = similarity >= sure
    return np.asarray(group & (weights > 0))


class Means:
    """The mean template of each enrolled person, for one encoder."""

    def __init__(self, gallery: Gallery, encoder: Encoder) -> None:
        """Start with the people of `gallery`."""
        self._encoder, templates = encoder, gallery.templates[encoder.key]
        vectors = comparable(encoder, templates.vectors)
        owners, _, self._means = means_by_owner(templates.owners, vectors)
        self._ids = [gallery.people[owner].person_id for owner in owners]
        self._rows = {person_id: row for row, person_id in enumerate(self._ids)}

    def put(self, person_id: str, templates: Floats) -> None:
        """Note a person's templates, in place of any earlier ones."""
        templates = comparable(self._encoder, templates)
        if (row := self._rows.setdefault(person_id, len(self._ids))) == len(self._ids):
            self._ids.append(person_id)
        if row == len(self._means):
            self._means = np.resize(self._means, (2 * row + 1, templates.shape[1]))
        self._means[row] = unit(templates.sum(axis=0))

    def similarity(self, person_id: str, mean: Floats) -> float | None:
        """Return the cosine to one person, if they have templates."""
        row = self._rows.get(person_id)
        return None if row is None else float(self._means[row] @ mean)

    def above(self, limit: float, mean: Floats) -> list[str]:
        """Return those whose cosine reaches `limit`, the likest first."""
        if not self._ids:
            return []
        cosines = self._means[: len(self._ids)] @ mean
        rows = np.flatnonzero(cosines >= limit)
        return [self._ids[row] for row in rows[np.argsort(-cosines[rows])]]
