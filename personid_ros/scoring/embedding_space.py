"""Where one encoder's templates are compared, and how far a comparison can be trusted.

A faulty sensor moves everyone's embedding the same way, so strangers match. The directions in which
the fitted faults do that are shrunk. What remains is judged from signs that any fault leaves.
"""

from collections.abc import Sequence

import numpy as np

from personid_ros.core.encoder import Encoder, split_faintness, unit
from personid_ros.scoring.calibration import NO_DIRECTIONS, FaultModel, Fit
from personid_ros.values import Floats, Sample

# The columns of `signs`: how poor the encoder found the sample, the share of the embedding that lay
# in the nuisance directions, and the cosine distance of the rest from the mean of sound samples.
FAINT, NUISANCE, OFF_CENTRE = range(3)


class EmbeddingSpace:
    """Compares templates after shrinking their nuisance directions, and finds signs of faults."""

    def __init__(self, encoder: Encoder, fit: Fit) -> None:
        """With nothing fitted, vectors stay as they are and every comparison is trusted."""
        self._marked = encoder.marks_faintness
        faults = fit.faults.get(encoder.modality, FaultModel())
        self._nuisance = fit.nuisance.get(encoder.modality, NO_DIRECTIONS)
        self._centre = faults.centre
        self._useless_from = faults.useless_from
        self._typical, self._weights = np.array([faults.typical, faults.weights])

    def cleaned(self, templates: Floats) -> Floats:
        """One embedding or rows of them, with their nuisance directions shrunk."""
        embeddings = split_faintness(templates)[0] if self._marked else templates
        if not len(self._nuisance):
            return embeddings
        return np.asarray(embeddings - (embeddings @ self._nuisance.T) @ self._nuisance)

    def signs(self, templates: Floats, cleaned: Floats) -> Floats:
        """The signs of a fault in templates, given what `cleaned` makes of them."""
        kept = (cleaned * cleaned).sum(axis=-1)
        faint = split_faintness(templates)[1] if self._marked else 0 * kept
        return np.stack([faint, 1 - kept, self._off_centre(cleaned)], axis=-1)

    def pooled_signs(self, signs: Floats, directions: Floats, weights: Floats) -> Floats:
        """The signs of a weighted mean. Noise cancels in it, so the distance is measured anew."""
        pooled = np.asarray(weights @ signs / weights.sum())
        pooled[OFF_CENTRE] = self._off_centre(weights @ directions)
        return pooled

    def shared_fault(self, signs: Floats, others: Floats) -> float:
        """How much of a match's LLR may be due to a fault in both samples.

        The lesser of each sign counts, because a fault in only one makes nobody look alike.
        """
        return float(np.maximum(np.minimum(signs, others) - self._typical, 0) @ self._weights)

    def usable(self, samples: Sequence[Sample]) -> list[bool]:
        """Whether each of one sensor's samples could tell people apart.

        A piece of speech is too short to judge, so a recording stands or falls as a whole.
        """
        if samples and samples[0].modality == "voice":
            return [not self._useless(np.array([one.vector for one in samples]))] * len(samples)
        return [not self._useless(one.vector[None]) for one in samples]

    def _useless(self, templates: Floats) -> bool:
        cleaned = self.cleaned(templates)
        evenly = np.ones(len(templates), np.float32)
        signs = self.pooled_signs(self.signs(templates, cleaned), unit(cleaned), evenly)
        return self.shared_fault(signs, signs) > self._useless_from

    def _off_centre(self, cleaned: Floats) -> Floats:
        if not len(self._centre):
            return np.zeros(cleaned.shape[:-1], np.float32)
        return np.asarray(1 - unit(cleaned) @ self._centre[0])
