"""Parameters of `face_id`."""

from dataclasses import dataclass

from personid_ros.core.parameter import parameter
from personid_ros.models.options import BACKENDS, RuntimeOptions
from personid_ros.scoring.options import LayerOptions


@dataclass(frozen=True)
class FaceOptions(LayerOptions, RuntimeOptions):
    """Parameters of `face_id`."""

    face_backend: str = parameter(
        "auto",
        "The face back end. `auto` uses `neural` if its models are available, else `classic`.",
        choices=BACKENDS,
    )
    rotation: str = parameter(
        "auto",
        "The clockwise angle, in degrees, that makes the camera's picture upright. `auto` "
        "detects it from the faces.",
        choices=("auto", "0", "90", "180", "270"),
    )
    max_rate: float = parameter(
        15.0,
        "The most frames to process per second. A lower rate saves processor time, but gives "
        "active speaker detection less lip motion to work with.",
        within=(1.0, 240.0),
    )
    embed_interval: float = parameter(
        1.5,
        "The longest time, in seconds, between two embeddings of a face that has not changed. "
        "A shorter time collects samples faster, and costs more processor time.",
        within=(0.0, 10.0),
    )
    face_timeout: float = parameter(
        1.5,
        "A face that is out of sight for this many seconds has left. A longer time bridges "
        "longer occlusions, but reports departures later.",
        within=(0.1, 60.0),
    )
    frozen_after: float = parameter(
        2.0,
        "The camera counts as frozen if a live picture stays exactly the same for this many "
        "seconds. 0 turns the check off.",
        within=(0.0, 3600.0),
    )
