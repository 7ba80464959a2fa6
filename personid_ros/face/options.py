"""Parameters of `face_id`."""

from dataclasses import dataclass

from personid_ros.core.parameter import parameter
from personid_ros.models.options import BACKENDS, RuntimeOptions
from personid_ros.scoring.options import LayerOptions


@dataclass(frozen=True)
class FaceOptions(LayerOptions, RuntimeOptions):
    """Parameters of `face_id`."""

    face_backend: str = parameter(
        "auto", "`auto` is `neural` where its models can be had, else `classic`.", choices=BACKENDS
    )
    rotation: str = parameter(
        "auto",
        "Degrees clockwise that turn the camera's picture upright; `auto` goes by the faces.",
        choices=("auto", "0", "90", "180", "270"),
    )
    max_rate: float = parameter(
        15.0, "Frames looked at each second; the rest are skipped.", within=(1.0, 240.0)
    )
    embed_interval: float = parameter(
        1.5, "Seconds between embeddings of a face whose look has not changed.", within=(0.0, 10.0)
    )
    face_timeout: float = parameter(
        1.5, "Seconds out of sight after which a person has left.", within=(0.1, 60.0)
    )
    frozen_after: float = parameter(
        2.0,
        "Seconds for which a moving picture may stay exactly the same; 0 is for ever.",
        within=(0.0, 3600.0),
    )
