"""Parameters of `face_id`."""

from dataclasses import dataclass

from personid_ros.core.parameter import Numbers, parameter
from personid_ros.errors import InputError
from personid_ros.models.options import BACKENDS, RuntimeOptions
from personid_ros.scoring.options import LayerOptions
from personid_ros.values import CAMERA_FRAME


@dataclass(frozen=True)
class FaceOptions(LayerOptions, RuntimeOptions):
    """Parameters of `face_id`."""

    face_backend: str = parameter(
        "auto",
        "The face back end. `auto` uses `neural` if its models are available, else `classic`. "
        "`paper` is the fusion paper's recogniser, for comparison.",
        choices=BACKENDS,
    )
    int8: bool = parameter(
        default=True,
        description="Embed faces partly in int8 on an x86-64 processor, which saves a "
        "quarter of that time. Stored templates are valid either way.",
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
        3.0,
        "The longest time, in seconds, between two embeddings of a face that has not changed. "
        "It is halved for a poor view, and with a classic back end. A shorter time collects "
        "samples faster, and costs more processor time.",
        within=(0.0, 10.0),
    )
    face_timeout: float = parameter(
        1.5,
        "A face that is out of sight for this many seconds has left. A longer time bridges "
        "longer occlusions, but reports departures later.",
        within=(0.1, 60.0),
    )
    turned_away_timeout: float = parameter(
        30.0,
        "Seconds for which someone stays present while only their head and shoulders show.",
        within=(0.0, 600.0),
    )
    picture_after: float = parameter(
        10.0,
        "Seconds after which a face that has not moved or spoken is a picture, and is left out. "
        "A short time may drop someone who sits still. With 0, every face is a person.",
        within=(0.0, 3600.0),
    )
    visitor_memory: float = parameter(
        0.0,
        "Seconds for which a stranger's face template and what they said stay in memory, so that "
        "they are not asked again if they come back. With 0, nothing is kept.",
        within=(0.0, 86400.0),
    )
    frozen_after: float = parameter(
        2.0,
        "The camera counts as frozen if a live picture stays exactly the same for this many "
        "seconds. 0 turns the check off.",
        within=(0.0, 3600.0),
    )
    field_of_view: float = parameter(
        60.0,
        "The degrees that the picture's width spans. It gives positions where there is no "
        "camera info.",
        within=(5.0, 170.0),
    )
    camera_frame: str = parameter(
        CAMERA_FRAME, "The `frame_id` of positions, where the images do not name their own."
    )
    max_distance: float = parameter(
        0.0,
        "Faces that are more than this many metres away do not count. 0 sets no limit.",
        within=(0.0, 100.0),
    )
    ignore_regions: Numbers = parameter(
        (),
        "Faces whose centre lies in one of these rectangles do not count. Give the x, y, width "
        "and height of each, in fractions of the picture, in one flat list.",
    )

    def __post_init__(self) -> None:
        """Refuse regions that are incomplete, or in pixels."""
        super().__post_init__()
        regions = self.ignore_regions
        if len(regions) % 4 or not all(0 <= number <= 1 for number in regions):
            raise InputError(
                "ignore_regions must hold four numbers from 0 to 1 for each region (x, y, width "
                f"and height, in fractions of the picture), not {list(regions)}"
            )
