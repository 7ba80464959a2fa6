"""The parameters that every scoring layer has."""

from dataclasses import dataclass

from personid_ros.core.parameter import Options, parameter
from personid_ros.scoring.methods import METHODS


@dataclass(frozen=True)
class LayerOptions(Options):
    """What every layer that gives a confidence needs."""

    method: str = parameter(
        "default",
        "How n-best lists are fused. `paper` is the fusion paper's method, and `sum` and `diff0` "
        "are baselines for comparison.",
        choices=tuple(METHODS),
    )
    calibration: str = parameter(
        "", "A file written by `personid calibrate`. If empty, the built-in coefficients are used."
    )
