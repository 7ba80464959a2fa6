"""The values that stages exchange. Stamps are seconds on the graph's one timeline.

"Evidence" is always a natural log of a likelihood ratio: how much likelier a sample is
to come from this person than from a stranger. Zero says nothing either way.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]  # height x width x 3, BGR
Floats: TypeAlias = NDArray[np.float32]
Modality: TypeAlias = Literal["face", "voice"]
# What a fitted model may read. A list that does not carry one of these has a zero for it.
Feature: TypeAlias = Literal[
    "Image", "Dist", "Blur", "Side", "Turn", "Doubt", "Covered", "Faint",  # of a face
    "Short", "Noise", "Narrow", "Quiet",  # of speech
    "Score", "High", "Cosine", "Nuisance", "SharedFault", "RestMean", "RestSpread",  # of a match
    "Odds", "Diff0", "Diff1", "Diff2", "Ent", "Agre", "Stab",  # of a list
    "Seen", "Sync", "Frames", "Motion",  # of lips
]  # fmt: skip
Quality: TypeAlias = Mapping[Feature, float]

MODALITIES: tuple[Modality, ...] = ("face", "voice")
SAMPLE_RATE = 16_000
LIST_LENGTH = 10
MOST_VISITORS = 256  # strangers who are remembered at once
# How long a stage remembers a track that is no longer listed, in case it resumes.
TRACK_MEMORY = 3.0
# A stamp this many seconds before the last is no late message: a bag or a clock has restarted.
JUMP_BACK = 1.0
# The longest time between two frames over which the motion of a mouth is measured.
LONGEST_LIP_STEP = 0.25
# For how long after its end an utterance may be revised, and from what certainty it counts as sure.
REVISED_FOR, SURELY_SPOKE = 10.0, 0.9
# The probability from which a name or a sample may be stored as someone's.
SURELY_THEIRS = 0.99
# The name of the camera's optical frame, where nothing gives one.
CAMERA_FRAME = "camera_optical_frame"
# Stands for a name that was asked for and not given. It matches none.
NO_ANSWER = "?"
# The directions in which sound is looked for: radians from the camera's axis towards its right.
AZIMUTHS = np.linspace(0, 2 * np.pi, 72, endpoint=False)
TALKING_DISTANCE = 1.5  # metres, at which someone is taken to be who has only been heard
_SEAM = 0.1  # seconds by which the stamps of two adjoining pieces of audio may disagree


class Named:
    """Anything with a first and a last name, either of which may be empty."""

    first_name: str
    last_name: str

    @property
    def name(self) -> str:
        """The name in full."""
        return f"{self.first_name} {self.last_name}".strip()


@dataclass(frozen=True)
class Frame:
    """A camera frame. It is decoded on demand, so that a skipped frame costs nothing."""

    stamp: float
    decode: Callable[[], Pixels]
    frame_id: str = ""


@dataclass(frozen=True)
class CameraInfo:
    """The calibration of a picture of this size, in pixels, with OpenCV's distortion terms."""

    stamp: float
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False
    frame_id: str = ""


@dataclass(frozen=True)
class Depth:
    """A depth image that is aligned to the frames, as 16-bit millimetres or as float metres."""

    stamp: float
    decode: Callable[[], NDArray[np.uint16] | Floats]


@dataclass(frozen=True)
class Sound:
    """Mono audio at `SAMPLE_RATE`, in [-1, 1], stamped at its first sample.

    If it was picked from several `channels`, those are kept too, with a column for each.
    """

    stamp: float
    samples: Floats
    channels: Floats | None = None

    @property
    def channel_count(self) -> int:
        """How many channels it came with."""
        return 1 if self.channels is None else int(self.channels.shape[1])

    @property
    def all_channels(self) -> Floats:
        """A column for each channel, even if there is only one."""
        return self.samples[:, None] if self.channels is None else self.channels


@dataclass(frozen=True)
class Bearing:
    """A driver's estimate of where sound comes from, in radians to the left of straight ahead.

    One that is `held` stands until the next, since its driver reports only changes.
    """

    stamp: float
    yaw: float
    held: bool = True


@dataclass(frozen=True)
class RobotSpeech:
    """The robot started or stopped talking."""

    stamp: float
    speaking: bool


@dataclass(frozen=True)
class DialogueEvent(Named):
    """Something that the dialogue manager heard or settled."""

    stamp: float
    kind: str
    first_name: str = ""
    last_name: str = ""
    confidence: float = 0.0
    person_id: str = ""
    track: str = ""
    text: str = ""


@dataclass(frozen=True)
class Reset:
    """Drop all evidence and samples of these tracks, or of every track if none is named.

    With `keep_faces`, the faces in view keep their tracks, and are identified anew.
    """

    stamp: float
    tracks: tuple[str, ...] = ()
    keep_faces: bool = False


@dataclass(frozen=True)
class Hypothesis:
    """One enrolled person in an n-best list, with each modality's evidence for them."""

    person_id: str
    score: float
    face: float = 0.0
    voice: float = 0.0


@dataclass(frozen=True)
class NBest:
    """Up to `LIST_LENGTH` hypotheses about one track, best first.

    `confidence` is the probability that the first is right. `enrolled` counts the people who
    were compared, in gallery `revision`. Each one who is not listed has the evidence `face_rest`
    if they have a face template, plus `voice_rest` if they have a voice template.
    """

    stamp: float
    track: str
    hypotheses: tuple[Hypothesis, ...] = ()
    confidence: float = 0.0
    enrolled: int = 0
    revision: int = 0
    face_rest: float = 0.0
    voice_rest: float = 0.0
    quality: Quality = field(default_factory=dict)
    backend: str = "neural"


@dataclass(frozen=True)
class Box:
    """A rectangle, in fractions of the image's width and height."""

    x: float = 0.0
    y: float = 0.0
    width: float = 0.0
    height: float = 0.0


@dataclass(frozen=True, eq=False)
class Point:
    """Metres in the camera's optical frame: x to the right, y down and z ahead. NaN if unknown."""

    x: float = math.nan
    y: float = math.nan
    z: float = math.nan

    @property
    def known(self) -> bool:
        """Whether it is a place."""
        return math.isfinite(self.x + self.y + self.z)

    @property
    def distance(self) -> float:
        """How far it is from the camera."""
        return math.hypot(self.x, self.y, self.z)

    def __eq__(self, other: object) -> bool:
        """Two unknown points are equal, though NaN is not equal to itself."""
        return isinstance(other, Point) and self._key() == other._key()

    def __hash__(self) -> int:
        """Agree with equality."""
        return hash(self._key())

    def _key(self) -> tuple[float, ...]:
        return (self.x, self.y, self.z) if self.known else ()


@dataclass(frozen=True)
class FaceTrack:
    """A face that is in view, or was a moment ago. `mouth` is how fast it is opening."""

    track: str
    box: Box
    visible: bool = True
    mouth: float = 0.0
    position: Point = Point()
    facing: float = 1.0
    still: bool = False
    picture: bool = False


@dataclass(frozen=True)
class FaceTracks:
    """Every face that is present. A track ends by being left out.

    `pan` is the radians by which the camera has turned to its right, going by the background.
    """

    stamp: float
    faces: tuple[FaceTrack, ...] = ()
    pan: float = 0.0
    frame_id: str = ""
    visitor_memory: float = 0.0


@dataclass(frozen=True)
class Direction:
    """Where a stretch of sound came from, as heard by microphones whose centre is `origin`.

    `evidence` is the log-likelihood of each of `AZIMUTHS`. `elevation` is in radians, upwards.
    """

    start: float
    end: float
    evidence: tuple[float, ...]
    elevation: float = 0.0
    origin: Point = Point(0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Turn:
    """Speech from `start` to `stamp`, with its loudness at even steps in between.

    `track` is the speaker's, and is empty while the turn is too short to tell. `same_speaker` has
    the log odds that it is the speaker of each earlier voice track.
    """

    stamp: float
    start: float
    track: str = ""
    finished: bool = True
    loudness: tuple[float, ...] = ()
    same_speaker: Mapping[str, float] = field(default_factory=dict)
    directions: tuple[Direction, ...] = ()

    def continues(self, earlier: Turn) -> bool:
        """Whether this goes on from where a long turn was cut into pieces."""
        return not earlier.finished and abs(self.start - earlier.stamp) < _SEAM


@dataclass(frozen=True)
class Attribution:
    """The likeliest source of the speech from `start` to `stamp`. A revision has the same `id`."""

    stamp: float
    start: float
    id: str
    track: str
    certainty: float


@dataclass(frozen=True)
class Presence:
    """Someone who is present. `track` is their face's if they have one, else their voice's.

    `voice_certainty` is the probability that `voice_track` is theirs, and `facing` that they face
    the camera. Of the `position` of a voice off camera, only the direction is measured.
    """

    track: str
    face_track: str = ""
    voice_track: str = ""
    box: Box = Box()
    visible: bool = False
    speaking: bool = False
    voice_certainty: float = 0.0
    position: Point = Point()
    facing: float = 0.0
    still: bool = False

    def has(self, track: str) -> bool:
        """Whether `track` is theirs: someone who was heard first is also known by their voice's."""
        return bool(track) and track in (self.track, self.voice_track)


@dataclass(frozen=True)
class Scene:
    """Everyone who is present, and the track of the one whom the robot is talking to."""

    stamp: float
    people: tuple[Presence, ...] = ()
    user: str = ""
    frame_id: str = ""
    visitor_memory: float = 0.0


@dataclass(frozen=True)
class Candidate(Named):
    """One enrolled person in the final n-best list."""

    person_id: str
    first_name: str
    last_name: str
    probability: float


@dataclass(frozen=True)
class UserId(Named):
    """The belief about one person. The ID and names are empty unless `status` is `known`.

    `next_action` is `none`, `greet`, `confirm` (the first hypothesis), `ask_first_name`,
    `ask_last_name`, `spell_first_name`, `spell_last_name` or `offer_enrollment`. The three
    evidence fields say what each source gave the first hypothesis.
    """

    stamp: float
    status: str = "nobody"
    person_id: str = ""
    first_name: str = ""
    last_name: str = ""
    probability: float = 0.0
    unknown_probability: float = 0.0
    hypotheses: tuple[Candidate, ...] = ()
    next_action: str = "none"
    face_evidence: float = 0.0
    voice_evidence: float = 0.0
    name_evidence: float = 0.0
    presence: Presence = Presence("")
    frame_id: str = ""

    def unnamed(self) -> UserId:
        """The same belief as `unsure`, for where its status would not be safe to act on."""
        nameless = replace(self, person_id="", first_name="", last_name="")
        return replace(nameless, status="unsure", next_action="none")


@dataclass(frozen=True)
class People:
    """The belief about everyone who is present."""

    stamp: float
    people: tuple[UserId, ...] = ()
    frame_id: str = ""


@dataclass(frozen=True)
class Utterance:
    """Speech from `start` to `stamp`, and the probability that `speaker` said it.

    `speaker` is `known` only when it is safe to answer them by name. A revision has the same `id`.
    """

    stamp: float
    start: float
    id: str
    speaker: UserId
    certainty: float
    text: str = ""

    @property
    def frame_id(self) -> str:
        """The frame of the speaker's position."""
        return self.speaker.frame_id


@dataclass(frozen=True)
class PersonEvent:
    """Someone `arrived`, was `identified` or `left`, or `former_id` was `forgotten` or `merged`."""

    stamp: float
    kind: str
    person: UserId
    former_id: str = ""

    @property
    def frame_id(self) -> str:
        """The frame of the person's position."""
        return self.person.frame_id


@dataclass(frozen=True)
class Person(Named):
    """An enrolled person. `typed` is false for a name that was learned by ear."""

    person_id: str
    first_name: str
    last_name: str = ""
    typed: bool = True
    has_face: bool = False
    has_voice: bool = False


@dataclass(frozen=True)
class Templates:
    """One encoder's vectors, a row for each sample; `owners` indexes the gallery's people."""

    owners: NDArray[np.int32]
    vectors: Floats


@dataclass(frozen=True)
class Gallery:
    """The enrolled people, and their templates by encoder key."""

    revision: int = 0
    people: tuple[Person, ...] = ()
    templates: Mapping[str, Templates] = field(default_factory=dict)


@dataclass(frozen=True)
class Sample:
    """An aligned 112x112 face or a few seconds of speech, with its unit-length template."""

    modality: Modality
    data: Pixels | Floats
    encoder: str
    vector: Floats


@dataclass(frozen=True)
class SampleRequest:
    """Asks the ID stage that owns `track` for its samples.

    `spans` limits speech to some stretches of time, given as start, end, start, end and so on.
    """

    stamp: float
    track: str
    spans: tuple[float, ...] = ()


@dataclass(frozen=True)
class Samples:
    """The best recent samples of one track, best first, and advice on getting better ones.

    `advice` is empty, or one of the keys that `Enroll` gives as feedback.
    """

    stamp: float
    track: str
    samples: tuple[Sample, ...] = ()
    advice: str = ""
