"""The file of fitted numbers that `personid calibrate` writes and the stages load."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from personid_ros.errors import InputError
from personid_ros.scoring.fitted import CALIBRATION

_FORMAT = 1
# Likelihood ratios that are not a layer's: of two turns having one speaker, and of a mouth being
# the speaker's rather than that of a listener who keeps still, or of one who moves it.
SAME_SPEAKER, LIPS_OR_STILL, LIPS_OR_MOVING = "same speaker", "lips/still", "lips/moving"
SOURCE_FACTORS = SAME_SPEAKER, LIPS_OR_STILL, LIPS_OR_MOVING


@dataclass
class Fit:
    """One back end's numbers.

    `nuisance` holds, by modality, directions in which conditions move a template whoever it is
    of. `evidence` holds coefficients by layer, and `confidence` by method and then layer.
    """

    nuisance: dict[str, list[list[float]]] = field(default_factory=dict)
    evidence: dict[str, dict[str, float]] = field(default_factory=dict)
    confidence: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)


Calibration = dict[str, Fit]  # by back end


def load_calibration(path: str = "") -> Calibration:
    """The shipped numbers, replaced by those in `path` for the back ends that it covers."""
    shipped = read_calibration(CALIBRATION)
    own = read_calibration(Path(path)) if path else {}
    for backend in shipped.keys() & own.keys():
        for name in SOURCE_FACTORS:  # a file from version 0.1.0 has none
            own[backend].evidence.setdefault(name, shipped[backend].evidence[name])
    return shipped | own


def read_calibration(path: Path) -> Calibration:
    """Read one file."""
    try:
        content = json.loads(path.expanduser().read_bytes())
        if content["format"] != _FORMAT:
            raise InputError(f"{path} has calibration format {content['format']}, not {_FORMAT}")
        return {backend: Fit(**fit) for backend, fit in content["backends"].items()}
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a file from `personid calibrate`: {error}") from error


def write_calibration(path: Path, calibration: Calibration) -> None:
    """Write one file."""
    backends = {backend: asdict(fit) for backend, fit in sorted(calibration.items())}
    try:
        path.write_text(json.dumps({"format": _FORMAT, "backends": backends}) + "\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
