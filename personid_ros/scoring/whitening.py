"""Within-class covariance normalisation (WCCN), which the classic back ends end with."""

from pathlib import Path
from typing import Any

import numpy as np

from personid_ros.core.encoder import unit
from personid_ros.values import Floats

_DIRECTIONS = 256  # more change nothing on the test data, and cost time


class Whitening:
    """Centres features, and shrinks the directions in which one person's samples vary most."""

    def __init__(self, path: Path) -> None:
        """Load what `fit_whitening` gave."""
        with np.load(path) as fitted:
            self.mean, self._directions, self._shrink = (
                fitted[name].astype(np.float32) for name in ("mean", "directions", "shrink")
            )

    def __call__(self, features: Floats) -> Floats:
        """The template for these features."""
        return unit(self.shrunk(features - self.mean))

    def shrunk(self, centred: Floats) -> Floats:
        """Whiten features that are already centred, and keep their length."""
        return np.asarray(centred - (self._directions @ centred * self._shrink) @ self._directions)


def fit_whitening(people: list[Floats]) -> dict[str, Any]:
    """Fit it to each person's rows of features. Their own means are subtracted, and not kept."""
    deviations = np.vstack([rows - rows.mean(axis=0) for rows in people])
    variances, vectors = np.linalg.eigh((deviations.T @ deviations).astype(np.float64))
    variances, vectors = variances[-_DIRECTIONS:], vectors[:, -_DIRECTIONS:]
    return {
        "mean": np.vstack(people).mean(axis=0),
        "directions": vectors.T.astype(np.float16),
        "shrink": (1 - np.sqrt(variances[0] / variances)).astype(np.float32),
    }
