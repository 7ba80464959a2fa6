"""Parameters of the fusion layers."""

import math
from dataclasses import dataclass

from personid_ros.core.parameter import parameter
from personid_ros.scoring.options import LayerOptions

LONGEST_AV_OFFSET = 1.0


@dataclass(frozen=True)
class FaceSequenceOptions(LayerOptions):
    """Parameters of `face_sequence`."""

    window: int = parameter(
        12,
        "How many of a face's latest n-best lists are fused. More give a steadier answer that "
        "changes more slowly.",
        within=(1, 1000),
    )


@dataclass(frozen=True)
class VoiceSequenceOptions(LayerOptions):
    """Parameters of `voice_sequence`."""

    window: int = parameter(
        1,
        "How many of a voice's latest n-best lists are fused. Each list already covers up to "
        "`concatenated_seconds` of speech.",
        within=(1, 1000),
    )


@dataclass(frozen=True)
class MultimodalOptions(LayerOptions):
    """Parameters of `multimodal_fusion`."""

    voice_timeout: float = parameter(
        10.0,
        "A speaker who is out of view has left after this many seconds of silence.",
        within=(1.0, 600.0),
    )
    av_offset: float = parameter(
        math.nan,
        "How many seconds later the frames are stamped than the sound. With `nan`, it is "
        "estimated from lip motion.",
        within=(-LONGEST_AV_OFFSET, LONGEST_AV_OFFSET),
    )
