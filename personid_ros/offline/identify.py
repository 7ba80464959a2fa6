"""Says who is in a photo, a recording or a video."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.graph.pipeline import Pipeline
from personid_ros.graph.wiring import MULTIMODAL_FUSION
from personid_ros.media.files import kind_of, reading
from personid_ros.media.images import read_photo
from personid_ros.offline.replay import replay
from personid_ros.topics import Message
from personid_ros.values import Frame, Reset, UserId

if TYPE_CHECKING:
    from personid_ros.fusion.multimodal import MultimodalFusion

_USER_BONUS = 0.1  # extra weight of the user's time, to break a tie between two silent faces


class Identifier:
    """Runs files through one pipeline. No evidence carries over from one file to the next."""

    def __init__(self, pipeline: Pipeline) -> None:
        """Use a pipeline that has its gallery."""
        self._pipeline = pipeline
        self._now = 0.0

    def identify(self, path: Path | str) -> UserId:
        """Return the belief about a photo's largest face, or another file's main person."""
        kind = kind_of(path)
        if kind is None:
            with reading(path):
                raise InputError("not a photo, recording or video, going by its extension")
        self._pipeline.send(topics.RESET(Reset(self._now)))
        cast("MultimodalFusion", self._pipeline.stages[MULTIMODAL_FUSION.name]).av_offset.forget()
        # Each file starts at the same phase of the ticks. A photo needs no time to pass.
        self._now = start = float(math.ceil(self._now))
        self._pipeline.advance(start)
        if kind != "photo":
            return main_person(replay(self._play(path, start), self._pipeline))
        pixels = read_photo(path)
        published = self._pipeline.send(topics.IMAGE(Frame(start, lambda: pixels)))
        everyone = [value.people for topic, value in published if topic is topics.PEOPLE]
        return max(everyone[-1] if everyone else (), key=_face_area, default=UserId(start))

    def _play(self, path: Path | str, start: float) -> Iterator[tuple[float, Message]]:
        from personid_ros.media.audio import read_sounds
        from personid_ros.media.container import streams_in
        from personid_ros.media.video import read_frames

        streams = streams_in(path)
        frames = map(topics.IMAGE, read_frames(path) if streams.pictures else ())
        sounds = map(topics.AUDIO, read_sounds(path) if streams != (True, False) else ())
        for topic, value in heapq.merge(frames, sounds, key=lambda message: message.value.stamp):
            self._now = start + value.stamp
            yield self._now, topic(replace(value, stamp=self._now))


def main_person(published: Iterable[Message]) -> UserId:
    """Return the last belief about whoever was seen and heard for longest."""
    latest: dict[str, UserId] = {}
    seconds: dict[str, float] = defaultdict(float)  # by face track and by voice track
    user, previous, heard = "", None, -math.inf
    for topic, value in published:
        if topic is topics.SCENE:
            user = value.user
        elif topic is topics.VOICE_TRACKS and value.track and value.stamp > heard:
            heard = value.stamp  # the latest turn is repeated now and then
            seconds[value.track] += value.stamp - value.start
        elif topic is topics.PEOPLE:
            elapsed, previous = value.stamp - (previous or value.stamp), value.stamp
            for person in value.people:
                track = person.presence.track
                latest[track] = person
                if person.presence.visible:
                    seconds[track] += elapsed * (1 + _USER_BONUS * (track == user))

    def time_of(person: UserId) -> float:
        return sum(seconds[track] for track in {person.presence.track, person.presence.voice_track})

    # Someone who leaves and comes back has several tracks.
    visits: dict[str, list[UserId]] = defaultdict(list)
    for person in latest.values():
        visits[person.person_id or person.status].append(person)
    longest = max(visits.values(), key=lambda group: sum(map(time_of, group)), default=[])
    return max(longest, key=time_of, default=UserId(0.0))


def _face_area(person: UserId) -> float:
    return person.presence.box.width * person.presence.box.height
