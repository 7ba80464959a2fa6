"""Out-of-distribution detection: the Mahalanobis distance from the features of sound speech."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from personid_ros.values import Floats

# Four times the directions, or seven times the ridge, change little on the test data.
_DIRECTIONS, _RIDGE = 32, 0.3
_LEAST_SPREAD = 0.05  # of the mean spread, for channels that are almost never active


class OutlierScore:
    """The logarithm of the squared distance, less what is usual for a sample of that length."""

    def __init__(self, path: Path) -> None:
        """Load what `fit_outlier_score` gave."""
        with np.load(path) as fitted:
            self._fitted = {name: fitted[name].astype(np.float32) for name in fitted}

    def __call__(self, features: Floats, seconds: float) -> float:
        """About zero for sound speech. Statistics of a short sample scatter more."""
        usual = np.polyval(self._fitted["trend"], np.log(seconds))
        return float(_log_distance(features, self._fitted) - usual)


def fit_outlier_score(rows: Floats, seconds: Floats, weights: Floats) -> dict[str, Any]:
    """Fit it to sound samples' features. `weights` says how much each column counts."""
    spread = rows.std(axis=0)
    mean, scale = rows.mean(axis=0), weights / (spread + _LEAST_SPREAD * spread.mean())
    _, singular, vectors = np.linalg.svd((rows - mean) * scale, full_matrices=False)
    variances = singular[:_DIRECTIONS, None] ** 2 / len(rows)
    directions = vectors[:_DIRECTIONS] * np.sqrt(variances / (variances + _RIDGE))
    fitted = {"mean": mean, "scale": scale, "directions": directions.astype(np.float32)}
    return fitted | {"trend": np.polyfit(np.log(seconds), _log_distance(rows, fitted), 1)}


def _log_distance(features: Floats, fitted: dict[str, Any]) -> NDArray[Any]:
    scaled = (features - fitted["mean"]) * fitted["scale"]
    explained = np.square(scaled @ fitted["directions"].T).sum(axis=-1)
    return np.asarray(np.log(np.square(scaled).sum(axis=-1) - explained))
