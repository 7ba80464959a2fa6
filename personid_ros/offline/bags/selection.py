"""Chooses which of a bag's topics feed the graph."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.graph.spatial_inputs import SPATIAL_TYPES
from personid_ros.media.camera_info import camera_info_beside
from personid_ros.media.messages import AUDIO_INFO_TYPE, AUDIO_TYPES, IMAGE_TYPES, TRANSPORTS
from personid_ros.offline.bags.definitions import BOOL_TYPE, DIALOGUE_TYPE
from personid_ros.offline.bags.storage import Channel
from personid_ros.topics import Topic

_NOT_A_CAMERA = re.compile(
    r"/(debug_image|depth|depth_registered|aligned_depth_to_\w+|compressedDepth)(/|$)"
)
_DEPTH = re.compile(r"/(depth|depth_registered|aligned_depth_to_\w+|stereo)/(?!.*/zstd$)")
_ALIGNED = re.compile(r"/(depth_registered|aligned_depth_to_color)/")
# RealSense's and DepthAI's streams. DepthAI's `stereo` is depth.
_COLOUR = re.compile(r"(.*)/(?:color|rgb)/.+")
_BESIDE_COLOUR = re.compile(r"(.*)/(?:infra\d?|ir|confidence|stereo|tof|left|right|nn)/.+")
# What image_proc and DepthAI make from `image_raw`.
_DERIVED = re.compile(r"(.*)/(?:image_(?:rect|color|mono|rect_color)|preview/image_raw)")
# What ReSpeaker's drivers publish beside `audio`.
_PART_OF_AUDIO = re.compile(r"(.*)/(?:audio/channel\d+|speech_audio)")


def select(
    recorded: Collection[Channel], image_topic: str, audio_topic: str
) -> dict[Channel, Topic[Any]]:
    """Map recorded topics to the graph's. An empty name means the only one; `none` means none."""
    chosen: dict[Channel, Topic[Any]] = {}
    for topic, types, name in (
        (topics.IMAGE, IMAGE_TYPES, image_topic),
        (topics.AUDIO, AUDIO_TYPES, audio_topic),
    ):
        candidates = sorted(channel for channel in recorded if channel.type in types)
        chosen |= dict.fromkeys(_sensor(topic.name, candidates, name), topic)
    dialogues = [channel for channel in recorded if channel.type == DIALOGUE_TYPE]
    speaking = [
        channel
        for channel in recorded
        if channel.type == BOOL_TYPE and _parts(channel)[-1] == topics.ROBOT_SPEAKING.name
    ]
    sensors = list(chosen)
    chosen |= dict.fromkeys(_nearest(dialogues, sensors), topics.DIALOGUE)
    return chosen | dict.fromkeys(_nearest(speaking, sensors), topics.ROBOT_SPEAKING)


def select_spatial(
    recorded: Collection[Channel],
    camera: Channel | None,
    names: Mapping[Topic[Any], str],
    frame_of: Callable[[Channel], str],
) -> dict[Channel, Topic[Any]]:
    """Choose the camera info, depth and direction topics, unless `names` does.

    A driver's direction is never guessed at, since nothing in a bag says how it was mounted.
    """
    chosen: dict[Channel, Topic[Any]] = {}
    for topic, types in SPATIAL_TYPES.items():
        found = sorted(one for one in recorded if one.type in types and one != camera)
        if name := names.get(topic):
            found = _sensor(topic.name, found, name)
        elif topic is topics.DIRECTION:
            found = [one for one in found if one.topic.endswith(f"/personid/{topic.name}")]
        elif camera is None:
            found = []
        elif topic is topics.CAMERA_INFO:
            found = [one for one in found if one.topic == camera_info_beside(camera.topic)]
        else:
            depths = [one for one in found if _DEPTH.search(one.topic)]
            found = _aligned(depths, camera, frame_of) if depths else []
        chosen |= dict.fromkeys(found[:1], topic)
    return chosen


def _aligned(
    depths: list[Channel], camera: Channel, frame_of: Callable[[Channel], str]
) -> list[Channel]:
    """Depth that is in the camera's frame, or else is the camera's own and named as aligned."""
    frame, robot = frame_of(camera), "/".join(_parts(camera)[:2]) + "/"
    return _nearest(
        [one for one in depths if frame and frame_of(one) == frame]
        or [one for one in depths if _ALIGNED.search(one.topic) and one.topic.startswith(robot)],
        [camera],
    )


def audio_info_for(audio: Channel, recorded: Collection[Channel]) -> list[Channel]:
    """Return the topic that describes the bytes of `audio`, if it needs one and there is one."""
    infos = [channel for channel in recorded if channel.type == AUDIO_INFO_TYPE]
    return _nearest(infos, [audio])[:1] if "/AudioData" in audio.type else []


def _sensor(kind: str, candidates: list[Channel], name: str) -> list[Channel]:
    if name == "none":
        return []
    listed = ", ".join(channel.topic for channel in candidates) or "none"
    if name:
        for wanted in (f"{name.strip('/')}{transport}" for transport in TRANSPORTS):
            if named := [channel for channel in candidates if channel.topic.strip("/") == wanted]:
                return named[:1]
        raise InputError(f"it has no {kind} on {name}; its {kind} topics: {listed}")
    found = _cameras(candidates) if kind == topics.IMAGE.name else _microphones(candidates)
    if len(found) > 1:
        raise InputError(f"it has several {kind} topics; choose with --{kind}-topic: {listed}")
    return found


def _cameras(candidates: list[Channel]) -> list[Channel]:
    """Keep one topic of each camera, out of the many that `record --all` gives."""
    streams: dict[str, Channel] = {}
    for transport in TRANSPORTS:
        for channel in candidates:
            if _transport(channel) == transport and not _NOT_A_CAMERA.search(channel.topic):
                streams.setdefault(channel.topic.removesuffix(transport), channel)
    colour = {match[1] for name in streams if (match := _COLOUR.fullmatch(name))}
    return [
        channel
        for name, channel in streams.items()
        if not ((match := _BESIDE_COLOUR.fullmatch(name)) and match[1] in colour)
        and not ((match := _DERIVED.fullmatch(name)) and f"{match[1]}/image_raw" in streams)
    ]


def _transport(channel: Channel) -> str:
    return last if (last := f"/{_parts(channel)[-1]}") in TRANSPORTS else ""


def _microphones(candidates: list[Channel]) -> list[Channel]:
    """Leave out the unstamped copy of a topic, and the pieces of one."""
    names = {channel.topic for channel in candidates}
    stamped = {(channel.type, *_parts(channel)[:-1]) for channel in candidates}
    return [
        channel
        for channel in candidates
        if (f"{channel.type}Stamped", *_parts(channel)[:-1]) not in stamped
        and not (
            (match := _PART_OF_AUDIO.fullmatch(channel.topic)) and f"{match[1]}/audio" in names
        )
    ]


def _nearest(candidates: list[Channel], sensors: list[Channel]) -> list[Channel]:
    """Keep those in the sensors' own namespace, in case the bag holds several robots."""

    def shared(channel: Channel) -> int:
        return sum(
            channel.topic.startswith("/".join(_parts(sensor)[:depth]) + "/")
            for sensor in sensors
            for depth in range(2, len(_parts(sensor)))
        )

    most = max(map(shared, candidates), default=0)
    return sorted(channel for channel in candidates if shared(channel) == most)


def _parts(channel: Channel) -> list[str]:
    return channel.topic.split("/")
