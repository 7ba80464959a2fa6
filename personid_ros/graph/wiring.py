"""The graph, declared once. The launch file, the nodes, replay and the reference derive from it.

Stages are named, not imported, so that each process loads only the libraries that it needs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from personid_ros import topics
from personid_ros.belief.options import UserModelOptions
from personid_ros.core.parameter import Options
from personid_ros.core.stage import Stage
from personid_ros.face.options import FaceOptions
from personid_ros.fusion.options import FaceSequenceOptions, MultimodalOptions, VoiceSequenceOptions
from personid_ros.topics import Topic
from personid_ros.voice.options import VoiceOptions


@dataclass(frozen=True)
class StageSpec:
    """One box of the graph. `inputs` gives the stage's method for each topic."""

    name: str
    description: str
    factory: str
    options: type[Options]
    inputs: Mapping[Topic[Any], str]
    outputs: tuple[Topic[Any], ...]
    tick_period: float = 0.5

    def build(self, options: Options) -> Stage:
        """Import the stage and make one."""
        stage: Stage = resolve_name(self.factory)(options)
        return stage


_RESET: dict[Topic[Any], str] = {topics.RESET: "on_reset"}
_GALLERY: dict[Topic[Any], str] = {topics.GALLERY: "on_gallery", **_RESET}
_SAMPLES: dict[Topic[Any], str] = {topics.SAMPLE_REQUEST: "on_sample_request", **_GALLERY}

FACE_ID = StageSpec(
    "face_id",
    "Detects and tracks faces, and ranks the enrolled people for each.",
    "personid_ros.face.stage:build",
    FaceOptions,
    {
        topics.IMAGE: "on_frame",
        topics.CAMERA_INFO: "on_camera_info",
        topics.DEPTH: "on_depth",
        **_SAMPLES,
    },
    (topics.FACE_SINGLE, topics.FACE_TRACKS, topics.SAMPLES),
)
VOICE_ID = StageSpec(
    "voice_id",
    "Detects speech (VAD), groups it by speaker (diarisation), and ranks the enrolled people.",
    "personid_ros.voice.stage:build",
    VoiceOptions,
    {
        topics.AUDIO: "on_sound",
        topics.DIRECTION: "on_bearing",
        topics.ROBOT_SPEAKING: "on_robot_speech",
        **_SAMPLES,
    },
    (topics.VOICE_SINGLE, topics.VOICE_TURN, topics.VOICE_TRACKS, topics.SAMPLES),
)
FACE_SEQUENCE = StageSpec(
    "face_sequence",
    "Fuses the n-best lists of each face track over time.",
    "personid_ros.fusion.sequence:for_faces",
    FaceSequenceOptions,
    {topics.FACE_SINGLE: "on_list", **_RESET},
    (topics.FACE_SEQUENCE,),
    tick_period=1.0,
)
VOICE_SEQUENCE = StageSpec(
    "voice_sequence",
    "Fuses the n-best lists of each voice track over time.",
    "personid_ros.fusion.sequence:for_voices",
    VoiceSequenceOptions,
    {topics.VOICE_TURN: "on_list", **_RESET},
    (topics.VOICE_SEQUENCE,),
    tick_period=1.0,
)
MULTIMODAL_FUSION = StageSpec(
    "multimodal_fusion",
    "Infers who is present and who spoke each turn, and picks the user.",
    "personid_ros.fusion.multimodal:build",
    MultimodalOptions,
    {
        topics.FACE_SEQUENCE: "on_list",
        topics.VOICE_SEQUENCE: "on_list",
        topics.FACE_TRACKS: "on_face_tracks",
        topics.VOICE_TRACKS: "on_turn",
        topics.ROBOT_SPEAKING: "on_robot_speech",
        topics.DIALOGUE: "on_dialogue",
        **_GALLERY,
    },
    (topics.MULTIMODAL, topics.SCENE, topics.SOURCES, topics.RESET),
    tick_period=0.25,
)
USER_MODEL = StageSpec(
    "user_model",
    "Combines face and voice with names from the dialogue, and publishes the answer.",
    "personid_ros.belief.stage:UserModel",
    UserModelOptions,
    {
        topics.MULTIMODAL: "on_list",
        topics.SCENE: "on_scene",
        topics.VOICE_TRACKS: "on_turn",
        topics.SOURCES: "on_attribution",
        topics.DIALOGUE: "on_dialogue",
        **_GALLERY,
    },
    (topics.USER, topics.PEOPLE, topics.UTTERANCES, topics.ADDRESSED, topics.EVENTS, topics.RESET),
    tick_period=0.1,
)
# The learner in `people` writes to the store, so it is no stage, but it is wired like one.
LEARNER_INPUTS: Mapping[Topic[Any], str] = {
    topics.PEOPLE: "on_people",
    topics.UTTERANCES: "on_utterance",
    topics.ADDRESSED: "on_dialogue",
    topics.SAMPLES: "on_samples",
    **_RESET,
}

STAGES = (FACE_ID, VOICE_ID, FACE_SEQUENCE, VOICE_SEQUENCE, MULTIMODAL_FUSION, USER_MODEL)
