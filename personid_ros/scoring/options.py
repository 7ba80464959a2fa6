"""The parameters that every scoring layer has."""

from dataclasses import dataclass

from personid_ros.core.parameter import Options, parameter
from personid_ros.scoring.methods import METHODS


@dataclass(frozen=True)
class LayerOptions(Options):
    """What every layer that gives a confidence needs."""

    method: str = parameter(
        "default",
        "How lists are fused: `paper` is the fusion paper's way; `sum` and `diff0` are baselines.",
        choices=tuple(METHODS),
    )
    calibration: str = parameter("", "A file from `personid calibrate`; empty for the shipped one.")
