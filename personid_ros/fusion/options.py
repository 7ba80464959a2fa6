"""Parameters of the fusion layers."""

import math
from dataclasses import dataclass

from personid_ros.fusion.methods import METHODS
from personid_ros.parameter import Options, parameter

LONGEST_AV_OFFSET = 1.0


@dataclass(frozen=True)
class LayerOptions(Options):
    """What every layer that gives a confidence needs."""

    method: str = parameter(
        "default",
        "How lists are fused: `paper` is the fusion paper's way; `sum` and `diff0` are baselines.",
        choices=tuple(METHODS),
    )
    calibration: str = parameter("", "A file from `personid calibrate`; empty for the shipped one.")


@dataclass(frozen=True)
class FaceSequenceOptions(LayerOptions):
    """Parameters of `face_sequence`."""

    window: int = parameter(12, "How many lists of a track are summed.", within=(1, 1000))


@dataclass(frozen=True)
class VoiceSequenceOptions(LayerOptions):
    """Parameters of `voice_sequence`."""

    window: int = parameter(1, "How many lists of a track are summed.", within=(1, 1000))


@dataclass(frozen=True)
class MultimodalOptions(LayerOptions):
    """Parameters of `multimodal_fusion`."""

    voice_timeout: float = parameter(
        10.0, "Seconds of silence after which someone off camera has left.", within=(1.0, 600.0)
    )
    av_offset: float = parameter(
        math.nan,
        "Seconds by which frames are stamped later than sound; `nan` estimates it.",
        within=(-LONGEST_AV_OFFSET, LONGEST_AV_OFFSET),
    )
