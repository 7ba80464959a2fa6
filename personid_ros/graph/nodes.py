"""Every node, declared once: the stages, and those that touch devices, the store or other tools."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from personid_ros import topics
from personid_ros.core.parameter import Options, parameter
from personid_ros.graph.wiring import FACE_ID, LEARNER_INPUTS, STAGES, VOICE_ID
from personid_ros.media.limits import MAX_CHANNELS
from personid_ros.topics import Topic

DEFAULT_DEVICE = "default"
NETWORKS = ("local", "subnet")
# The exit status of a node that the user must mend something for: restarting it cannot help.
REFUSED = 78


@dataclass(frozen=True)
class SourceOptions(Options):
    """What `camera` and `microphone` share."""

    loop: bool = parameter(default=False, description="Play a media file again when it ends.")


@dataclass(frozen=True)
class CameraOptions(SourceOptions):
    """Parameters of `camera`."""

    camera: str = parameter(
        DEFAULT_DEVICE, "A camera's number or device path, a video, a photo, or `none`."
    )
    width: int = parameter(640, "The frame width to request, in pixels.", within=(160, 4096))
    height: int = parameter(480, "The frame height to request, in pixels.", within=(120, 4096))
    rate: float = parameter(
        15.0,
        "The frame rate to request from a device, or at which to repeat a photo.",
        within=(1.0, 120.0),
    )


@dataclass(frozen=True)
class MicrophoneOptions(SourceOptions):
    """Parameters of `microphone`."""

    microphone: str = parameter(
        DEFAULT_DEVICE, "A microphone's number or part of its name, a media file, or `none`."
    )
    channels: int = parameter(
        0,
        "How many channels to open. 0 opens all of a sound card's, or two on a sound server.",
        within=(0, MAX_CHANNELS),
    )


@dataclass(frozen=True)
class PeopleOptions(Options):
    """Parameters of `people`."""

    store: str = parameter(
        "", "The SQLite file of enrolled people. If empty, it is in the user's data folder."
    )
    forget_after_days: int = parameter(
        0,
        "Erase people who have not been recognised for more than so many days; 0 is never.",
        within=(0, 36_500),
    )


@dataclass(frozen=True)
class NodeSpec:
    """One node. `factory` names its class, which takes this spec."""

    name: str
    description: str
    factory: str
    options: type[Options]
    inputs: tuple[Topic[Any], ...]
    outputs: tuple[Topic[Any], ...]


CAMERA = NodeSpec(
    "camera",
    "Publishes a camera's frames, or those of a file.",
    "personid_ros.nodes.camera:CameraNode",
    CameraOptions,
    (),
    (topics.IMAGE,),
)
MICROPHONE = NodeSpec(
    "microphone",
    "Publishes a microphone's audio, or that of a file.",
    "personid_ros.nodes.microphone:MicrophoneNode",
    MicrophoneOptions,
    (),
    (topics.AUDIO,),
)
PEOPLE = NodeSpec(
    "people",
    "Owns the store, sends the gallery to the other nodes, and enrols people.",
    "personid_ros.nodes.people:PeopleNode",
    PeopleOptions,
    tuple(LEARNER_INPUTS),
    (topics.GALLERY, topics.SAMPLE_REQUEST, topics.EVENTS, topics.RESET),
)
DEBUG_IMAGE = NodeSpec(
    "debug_image",
    "Draws boxes and names on the camera's frames, while the topic has a subscriber.",
    "personid_ros.nodes.debug_image:DebugImageNode",
    Options,
    (topics.IMAGE, topics.PEOPLE, topics.USER, topics.UTTERANCES),
    (topics.DEBUG_IMAGE,),
)
ROS4HRI = NodeSpec(
    "ros4hri",
    "Publishes faces, voices and their matches to persons under `/humans`. Needs `hri_msgs`.",
    "personid_ros.nodes.ros4hri:Ros4HriNode",
    Options,
    (topics.PEOPLE,),
    (),
)
TRANSCRIPT = NodeSpec(
    "transcript",
    "Publishes the sentences on `transcript_topic` as `said` events.",
    "personid_ros.nodes.transcript:TranscriptNode",
    Options,
    (topics.ROBOT_SPEAKING,),
    (topics.DIALOGUE,),
)
_STAGE_NODES = [
    NodeSpec(
        stage.name,
        stage.description,
        "personid_ros.nodes.stage_node:StageNode",
        stage.options,
        tuple(stage.inputs),
        stage.outputs + (topics.USER_POSE, topics.MARKERS) * (topics.USER in stage.outputs),
    )
    for stage in STAGES
]

NODES: Mapping[str, NodeSpec] = {
    spec.name: spec
    for spec in (CAMERA, MICROPHONE, *_STAGE_NODES, PEOPLE, DEBUG_IMAGE, TRANSCRIPT, ROS4HRI)
}
# The nodes without which there is no answer.
CORE = (*(stage.name for stage in STAGES), PEOPLE.name)
# The nodes that handle raw images and audio, and so belong on the computer with the sensors.
PERCEPTION = (CAMERA.name, MICROPHONE.name, FACE_ID.name, VOICE_ID.name, DEBUG_IMAGE.name)


def namespace_of(namespace: str) -> str:
    """Return the full namespace of a graph that was launched with this `namespace` argument."""
    return "/".join(["", *filter(None, [namespace.strip("/"), "personid"])])
