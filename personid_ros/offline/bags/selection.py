"""Chooses which of a bag's topics feed the graph."""

from collections.abc import Collection
from typing import Any

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.media.messages import AUDIO_INFO_TYPE, AUDIO_TYPES, IMAGE_TYPES
from personid_ros.offline.bags.definitions import BOOL_TYPE, DIALOGUE_TYPE
from personid_ros.offline.bags.storage import Channel
from personid_ros.topics import Topic

_NOT_A_CAMERA = {"debug_image", "depth", "depth_registered", "compressedDepth"}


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


def audio_info_for(audio: Channel, recorded: Collection[Channel]) -> list[Channel]:
    """Return the topic that describes the bytes of `audio`, if it needs one and there is one."""
    infos = [channel for channel in recorded if channel.type == AUDIO_INFO_TYPE]
    return _nearest(infos, [audio])[:1] if "/AudioData" in audio.type else []


def _sensor(kind: str, candidates: list[Channel], name: str) -> list[Channel]:
    if name == "none":
        return []
    listed = ", ".join(channel.topic for channel in candidates) or "none"
    if name:
        for wanted in (name.strip("/"), f"{name.strip('/')}/compressed"):
            if named := [channel for channel in candidates if channel.topic.strip("/") == wanted]:
                return named[:1]
        raise InputError(f"it has no {kind} on {name}; its {kind} topics: {listed}")
    found = [channel for channel in candidates if not _is_unwanted(channel, candidates)]
    if len(found) > 1:
        raise InputError(f"it has several {kind} topics; choose with --{kind}-topic: {listed}")
    return found


def _is_unwanted(channel: Channel, candidates: list[Channel]) -> bool:
    """Whether this is no camera, or one sensor's second topic, as `record --all` gives."""
    if channel.type in IMAGE_TYPES:
        names = {other.topic for other in candidates}
        copy = _parts(channel)[-1] == "compressed" and channel.topic.rpartition("/")[0] in names
        return copy or not _NOT_A_CAMERA.isdisjoint(_parts(channel))
    return any(
        other.type == f"{channel.type}Stamped" and _parts(other)[:-1] == _parts(channel)[:-1]
        for other in candidates
    )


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
