"""Parameters of the fusion layers."""

import math
from dataclasses import dataclass

from personid_ros.core.parameter import parameter
from personid_ros.scoring.options import LayerOptions

LONGEST_AV_OFFSET = 1.0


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
