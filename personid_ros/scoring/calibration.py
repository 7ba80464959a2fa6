"""The file of fitted numbers that `personid calibrate` writes and the stages load."""

import json
import logging
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from personid_ros.errors import InputError
from personid_ros.scoring.fitted import CALIBRATION, PAPER_CALIBRATION
from personid_ros.scoring.logit import features_of
from personid_ros.values import MODALITIES, Floats

_FORMAT = 1
# Likelihood ratios that are not a layer's: of two turns having one speaker, and of a mouth being
# the speaker's rather than that of a listener who keeps still, or of one who moves it.
SAME_SPEAKER, LIPS_OR_STILL, LIPS_OR_MOVING = "same speaker", "lips/still", "lips/moving"
SOURCE_FACTORS = SAME_SPEAKER, LIPS_OR_STILL, LIPS_OR_MOVING
DECIMALS = 4
NO_DIRECTIONS: Floats = np.empty((0, 0), np.float32)

_log = logging.getLogger(__name__)


@dataclass
class FaultModel:
    """What a fault in both a template and a probe costs: see `EmbeddingSpace`.

    `centre` holds the mean direction of sound samples, as one row. For each sign of a fault,
    `typical` is what sound samples reach, and `weights` is the LLR that each unit beyond costs.
    """

    centre: Floats = field(default_factory=NO_DIRECTIONS.copy)
    typical: list[float] = field(default_factory=lambda: [0.0] * 3)
    weights: list[float] = field(default_factory=lambda: [0.0] * 3)
    useless_from: float = 0.0


@dataclass
class Fit:
    """One back end's numbers.

    `nuisance` holds, by modality, directions in which conditions move a template whoever it is
    of; the square of each one's length is the share that is taken out. `evidence` holds
    coefficients by layer, `confidence` by method and then layer, and `faults` is by modality.
    """

    nuisance: dict[str, Floats] = field(default_factory=dict)
    evidence: dict[str, dict[str, float]] = field(default_factory=dict)
    confidence: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)
    faults: dict[str, FaultModel] = field(default_factory=dict)


Calibration = dict[str, Fit]  # by back end


def load_calibration(path: str = "") -> Calibration:
    """The shipped numbers, replaced by those in `path` for the back ends that it covers."""
    shipped = deepcopy(shipped_calibration())
    own = read_calibration(Path(path)) if path else {}
    for backend in shipped.keys() & own.keys():
        theirs, ours = own[backend], shipped[backend]
        if any(_widths_differ(theirs, ours, modality) for modality in MODALITIES):
            _log.warning(
                "%s was fitted for an earlier %s back end, so the built-in numbers are used for it;"
                " run `personid calibrate` again",
                path,
                backend,
            )
            del own[backend]
        # What a file from an earlier version lacks.
        theirs.faults = ours.faults | theirs.faults
        for name in SOURCE_FACTORS:
            theirs.evidence.setdefault(name, ours.evidence[name])
    return shipped | own


@cache
def shipped_calibration() -> Calibration:
    """The built-in numbers, parsed once. Do not change the result."""
    return read_calibration(CALIBRATION) | read_calibration(PAPER_CALIBRATION)


def _widths_differ(one: Fit, other: Fit, modality: str) -> bool:
    widths = {fit.nuisance.get(modality, NO_DIRECTIONS).shape[1] for fit in (one, other)}
    return len(widths - {0}) > 1


def read_calibration(path: Path) -> Calibration:
    """Read one file."""
    try:
        content = json.loads(path.expanduser().read_bytes())
        if content["format"] != _FORMAT:
            raise InputError(f"{path} has calibration format {content['format']}, not {_FORMAT}")
        return {backend: _as_fit(**fit) for backend, fit in content["backends"].items()}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a file from `personid calibrate`: {error}") from error


def _as_fit(faults: Mapping[str, Any] | None = None, **others: Any) -> Fit:
    fit = Fit(**others, faults={name: FaultModel(**one) for name, one in (faults or {}).items()})
    fit.nuisance = {name: _as_matrix(rows) for name, rows in fit.nuisance.items()}
    for model in fit.faults.values():
        model.centre = _as_matrix(model.centre)
    confidences = (layer for layers in fit.confidence.values() for layer in layers.values())
    for coefficients in (*fit.evidence.values(), *confidences):
        for term in coefficients:
            features_of(term)
    return fit


def _as_matrix(rows: Any) -> Floats:
    return np.array(rows, np.float32).reshape(len(rows), -1) if len(rows) else NO_DIRECTIONS


def _as_rows(matrix: Floats) -> object:
    return matrix.astype(float).round(DECIMALS).tolist()


def write_calibration(path: Path, calibration: Calibration) -> None:
    """Write one file."""
    backends = {backend: asdict(fit) for backend, fit in sorted(calibration.items())}
    content = {"format": _FORMAT, "backends": backends}
    try:
        path.write_text(json.dumps(content, default=_as_rows, separators=(",", ":")) + "\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
