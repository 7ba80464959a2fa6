"""Two public-domain portraits, each with a synthetic voice and a few lines to say."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
import skimage

from personid_ros.evaluation.simulation.corpus import Portrait
from personid_ros.media.images import read_photo


@dataclass(frozen=True)
class Character:
    """`face` is the centre and size of the face in `photo`, in pixels."""

    name: str
    photo: Path
    face: tuple[int, int, int]
    voice: str
    lines: tuple[str, ...]

    def portrait(self) -> Portrait:
        """Cut the head out of the photo."""
        x, y, size = self.face
        head = read_photo(self.photo)[y - size : y + size, x - size : x + size]
        return Portrait(self.photo, head, size, size, size)


REGULAR = Character(
    "Eileen Collins",
    Path(skimage.__file__).parent / "data/astronaut.png",
    (225, 120, 105),
    "en-us+f2",
    (
        "Good morning, I am here for the meeting.",
        "Could you tell me where the lifts are?",
        "Is the room on the second floor free?",
    ),
)
NEWCOMER = Character(
    "Grace Hopper",
    Path(mpl.get_data_path()) / "sample_data/grace_hopper.jpg",
    (265, 215, 200),
    "en+grandma",
    (
        "Hello, I have come to give a talk about compilers.",
        "This is my first visit to your building.",
        "It was a long way from the station.",
        "I hope that the projector is working.",
    ),
)
ENROLMENT_LINES = (
    "I am recording a few words so that the robot will know me.",
    "The weather was clear, and the launch went just as we had planned.",
    "After eight days in orbit, we landed shortly before midnight.",
)
RETURN_LINES = ("It is me again, I left my umbrella behind.", "Has anyone handed it in?")
