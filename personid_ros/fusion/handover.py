"""Lets someone who was heard off camera keep their track when their face comes into view."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from personid_ros import topics
from personid_ros.fusion.inference import Inference
from personid_ros.fusion.scene_state import SceneState
from personid_ros.topics import Message
from personid_ros.values import TRACK_MEMORY, FaceTracks, Reset, Scene

_LIST_WAIT = 0.3  # seconds; a face's list takes one more hop than the face


@dataclass
class _Alias:
    voice: str
    seen: float


class Handover:
    """Publishes such a face under the voice's track. Inside fusion, each keeps its own."""

    def __init__(self) -> None:
        """Start with nobody present."""
        self._aliases: dict[str, _Alias] = {}  # by face track
        self._waiting: dict[str, float] = {}
        self._published: set[str] = set()
        self._expected: set[str] = set()  # the voices whose track a new face may take

    def admitted(self, tracks: FaceTracks, scene: SceneState) -> FaceTracks:
        """Hold back a new face until its list has come, which may show it to be someone else's."""
        known = scene.faces.keys() | scene.lists.keys()
        new = [one.track for one in tracks.faces if one.track not in known]
        self._waiting = {track: self._waiting.get(track, tracks.stamp) for track in new}
        held = [
            track for track, since in self._waiting.items() if tracks.stamp - since < _LIST_WAIT
        ]
        if not (held and self._expected):
            return tracks
        return replace(tracks, faces=tuple(one for one in tracks.faces if one.track not in held))

    def inner(self, track: str) -> str:
        """Fusion's own name for a published track."""
        return next((face for face, one in self._aliases.items() if one.voice == track), track)

    def publish(self, messages: list[Message], inference: Inference, now: float) -> list[Message]:
        """Rename the tracks in what fusion has to say."""
        ended = [one for one in self._revise(inference, now) if one not in inference.voices]
        for topic, value in messages:
            if topic is topics.SCENE:
                self._follow(value, now)
        renamed = [new for one in messages for new in self._renamed(one)]
        return renamed + [topics.RESET(Reset(now, tuple(ended)))] * bool(ended)

    def _revise(self, inference: Inference, now: float) -> list[str]:
        """End the aliases of faces that have left, or that the voice turns out not to have."""
        over = [
            face
            for face, one in self._aliases.items()
            if not math.isclose(one.seen, now, rel_tol=0, abs_tol=TRACK_MEMORY)
            or (one.voice in inference.voices and inference.owner(one.voice)[0] != face)
        ]
        return [self._aliases.pop(face).voice for face in over]

    def _follow(self, scene: Scene, now: float) -> None:
        for one in scene.people:
            arrives = one.face_track and one.track not in self._published
            if one.track in self._aliases:
                self._aliases[one.track].seen = now
            elif arrives and one.voice_track in self._expected:
                self._aliases[one.track] = _Alias(one.voice_track, now)
        self._published = {one.track for one in scene.people}
        self._expected = {p.track for p in scene.people if not p.face_track and p.position.known}
        # A fast turn of the camera can break the track of a face that has only just come in.
        self._expected |= {one.voice for one in self._aliases.values()}

    def _renamed(self, message: Message) -> Iterator[Message]:
        topic, value = message
        if not self._aliases:
            yield message
        elif topic is topics.RESET:
            # The end of the voice would be taken for the end of the person, so it waits for that.
            if tracks := tuple(track for track in value.tracks if self.inner(track) == track):
                yield topic(replace(value, tracks=tracks))
        elif topic is topics.SCENE:
            people = tuple(replace(one, track=self._outer(one.track)) for one in value.people)
            yield topic(replace(value, people=people, user=self._outer(value.user)))
        else:
            yield topic(replace(value, track=self._outer(value.track)))

    def _outer(self, track: str) -> str:
        return self._aliases[track].voice if track in self._aliases else track
