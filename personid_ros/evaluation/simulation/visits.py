"""One staged visit: who stands where, who speaks when, and what the sensors get."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from heapq import merge

import numpy as np

from personid_ros import topics
from personid_ros.evaluation.simulation.audio import Acoustics, Ambience, excerpt, recording
from personid_ros.evaluation.simulation.conditions import Condition, Plot
from personid_ros.evaluation.simulation.corpus import FaceSet, VoiceSet
from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.evaluation.simulation.jaw import talking
from personid_ros.topics import Message
from personid_ros.values import SAMPLE_RATE, Floats, Frame, Sound

Turns = Sequence[tuple[float, Floats]]  # each one's start and speech

SWAP_AT = 3.0
FIRST_TURN = 0.6
_PAUSE = 1.1
_LAST_PAUSE = 0.7
_CHUNK = SAMPLE_RATE // 10


@dataclass(frozen=True)
class Visit:
    """What the sensors get. Plots are about two people: the user at the end, and the other."""

    seconds: float
    camera: Camera | None
    audio: Floats | None

    def frames(self, start: float = 0.0, rate: float = 10.0) -> Iterator[Frame]:
        """The video, stamped from `start`."""
        if self.camera:
            for time in (np.arange(round(self.seconds * rate)) / rate).tolist():
                yield Frame(start + time, partial(self.camera.frame, time))

    def sounds(self, start: float = 0.0, size: int = _CHUNK) -> Iterator[Sound]:
        """The audio, in chunks of `size` samples, stamped from `start`."""
        if self.audio is not None:
            for first in range(0, len(self.audio), size):
                yield Sound(start + first / SAMPLE_RATE, self.audio[first : first + size])

    def messages(self, start: float = 0.0, rate: float = 10.0) -> Iterator[Message]:
        """Both, in the order of their stamps."""
        images = map(topics.IMAGE, self.frames(start, rate))
        return merge(images, map(topics.AUDIO, self.sounds(start)), key=lambda m: m.value.stamp)


def stage(
    condition: Condition,
    faces: Sequence[FaceSet],
    voices: Sequence[VoiceSet],
    ambience: Ambience,
    rng: np.random.Generator,
) -> Visit:
    """Stage a visit by the first face and voice. Every plot but `alone` needs a second of each."""
    look, acoustics, plot, seconds = (
        condition.look,
        condition.acoustics,
        condition.plot,
        condition.seconds,
    )
    turns = turns_of(acoustics, plot, voices, seconds, rng) if acoustics else []
    return Visit(
        seconds,
        camera_for(look, plot, faces, seconds, rng, turns if condition.jaw else ())
        if look
        else None,
        recording(turns, seconds, acoustics, ambience, rng) if acoustics else None,
    )


def camera_for(
    look: Look,
    plot: Plot,
    faces: Sequence[FaceSet],
    seconds: float,
    rng: np.random.Generator,
    turns: Turns = (),
) -> Camera:
    """Place the figures of a plot. The visitor's jaw moves with `turns`."""
    size = rng.uniform(*look.sizes)

    def figure(
        who: int, span: tuple[float, float], places: tuple[float, float], scale: float = 1.0
    ) -> Figure:
        real_light = faces[who].side_lit if look.side_light else ()
        portraits = real_light or faces[who].even
        portrait = portraits[rng.integers(len(portraits))]
        shade = look.side_light and not real_light
        acting = talking(portrait, turns) if turns and not who else None
        return Figure(portrait, size * scale, *span, places, shade, acting)

    whole, (spot,) = (0.0, seconds), rng.uniform(0.35, 0.65, 1)
    left, right = rng.permutation([0.25, 0.75])
    match plot:
        case "alone":
            figures = [figure(0, whole, (spot, spot))]
        case "swap":
            figures = [
                figure(1, (0, SWAP_AT), (spot, spot)),
                figure(0, (SWAP_AT, seconds), (spot, spot)),
            ]
        case "crossing":
            figures = [figure(0, whole, (left, right)), figure(1, whole, (right, left))]
        case "bystander":
            figures = [figure(0, whole, (left, left)), figure(1, whole, (right, right), 1.2)]
        case "off_camera":
            figures = [figure(1, whole, (spot, spot))]
    return Camera(figures, look, rng)


def turns_of(
    acoustics: Acoustics,
    plot: Plot,
    voices: Sequence[VoiceSet],
    seconds: float,
    rng: np.random.Generator,
) -> Turns:
    """Fill the visit with the user's turns; before a swap, they are the other's."""
    turns, start = [], FIRST_TURN
    while start + (length := rng.uniform(*acoustics.turn)) <= seconds - _LAST_PAUSE:
        speaker = voices[plot == "swap" and start < SWAP_AT]
        turns.append((start, excerpt(speaker.test, length, rng)))
        start += length + _PAUSE
    return turns
