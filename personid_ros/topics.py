"""The graph's topics, named relative to its namespace."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from personid_ros import values

T = TypeVar("T")


class Message(NamedTuple):
    """A value on its way over a topic."""

    topic: Topic[Any]
    value: Any


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    """A named stream of one type of value. Calling it addresses a value to it."""

    name: str
    kind: type[T]
    description: str
    latched: bool = False

    def __call__(self, value: T) -> Message:
        """Address `value` to this topic."""
        return Message(self, value)


IMAGE = Topic("image", values.Frame, "Camera frames.")
CAMERA_INFO = Topic(
    "camera_info", values.CameraInfo, "The camera's calibration, by default beside `image`."
)
DEPTH = Topic("depth", values.Depth, "Depth images that are aligned to the frames.")
DIRECTION = Topic("direction", values.Bearing, "A driver's estimate of where sound comes from.")
AUDIO = Topic("audio", values.Sound, "Microphone audio.")
ROBOT_SPEAKING = Topic("robot_speaking", values.RobotSpeech, "True while the robot talks.")
DIALOGUE = Topic("dialogue", values.DialogueEvent, "Names, confirmations and rejections.")

FACE_SINGLE = Topic("face/single", values.NBest, "The best matches for one face image.")
FACE_SEQUENCE = Topic("face/sequence", values.NBest, "The best matches for a face track.")
FACE_TRACKS = Topic("face/tracks", values.FaceTracks, "Each face's place and mouth motion.")
VOICE_SINGLE = Topic("voice/single", values.NBest, "The best matches for one speech segment.")
VOICE_TURN = Topic("voice/turn", values.NBest, "The best matches for a speaker's recent speech.")
VOICE_SEQUENCE = Topic("voice/sequence", values.NBest, "The best matches for a voice track.")
VOICE_TRACKS = Topic("voice/tracks", values.Turn, "Each turn's start, end and voice track.")
MULTIMODAL = Topic("multimodal", values.NBest, "Face and voice fused, for each person present.")
SCENE = Topic("scene", values.Scene, "Who is present, and which of them is the user.")
SOURCES = Topic("sources", values.Attribution, "Which track each turn of speech came from.")

USER = Topic("user", values.UserId, "Who the robot is talking to.", latched=True)
PEOPLE = Topic("people", values.People, "The identity of everyone present.", latched=True)
UTTERANCES = Topic("utterances", values.Utterance, "Who said each turn of speech.")
ADDRESSED = Topic(
    "dialogue/addressed",
    values.DialogueEvent,
    "Dialogue events with their speaker's track. An empty track withdraws an earlier event.",
)
EVENTS = Topic("events", values.PersonEvent, "Arrivals, identifications and departures.")
USER_POSE = Topic("user_pose", values.UserId, "Where the user is, whenever that is known.")
MARKERS = Topic("markers", values.People, "A head and a name for each person, for RViz.")
DEBUG_IMAGE = Topic("debug_image", values.Frame, "The frames with boxes and names drawn in.")

GALLERY = Topic("gallery", values.Gallery, "The revision of the store.", latched=True)
SAMPLE_REQUEST = Topic("samples/request", values.SampleRequest, "Asks for a track's samples.")
SAMPLES = Topic("samples", values.Samples, "A track's samples, for enrolment.")
RESET = Topic("reset", values.Reset, "Ends an encounter, or single tracks.")
