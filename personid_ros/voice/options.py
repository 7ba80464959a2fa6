"""Parameters of `voice_id`."""

from dataclasses import dataclass

from personid_ros.core.parameter import parameter
from personid_ros.media.options import AudioOptions
from personid_ros.models.options import BACKENDS, RuntimeOptions
from personid_ros.scoring.options import LayerOptions


@dataclass(frozen=True)
class VoiceOptions(LayerOptions, RuntimeOptions, AudioOptions):
    """Parameters of `voice_id`."""

    voice_backend: str = parameter(
        "auto",
        "The voice back end. `auto` uses `neural` if its model is available, else `classic`. "
        "`paper` is the fusion paper's recogniser, for comparison.",
        choices=BACKENDS,
    )
    turn_gap: float = parameter(
        0.25,
        "A turn ends after this many seconds of silence. A longer gap splits fewer sentences, "
        "but publishes each utterance later.",
        within=(0.1, 2.0),
    )
    concatenated_seconds: float = parameter(
        12.0,
        "How many seconds of a speaker's latest speech are scored together.",
        within=(1.0, 120.0),
    )
    direction_ahead: float = parameter(
        0.0,
        "The degrees that `direction_topic` reports for someone straight ahead of the camera.",
        within=(-360.0, 360.0),
    )
    direction_clockwise: bool = parameter(
        default=False,
        description="Whether the angle on `direction_topic` grows towards the camera's right.",
    )
