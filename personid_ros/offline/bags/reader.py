"""Turns a bag's messages into the graph's inputs, as the nodes would on receiving them."""

from __future__ import annotations

import logging
import struct
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rosbags.serde import SerdeError

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.graph.spatial_inputs import SPATIAL_TYPES, SpatialInputs
from personid_ros.graph.timeline import Timeline, place_event
from personid_ros.media.messages import AudioDecoder, ImageDecoder, frame_of, stamp_of
from personid_ros.media.options import AudioOptions
from personid_ros.offline.bags.definitions import DIALOGUE_TYPE, RELEASED_DIALOGUE_TYPE, typestore
from personid_ros.offline.bags.parts import open_parts
from personid_ros.offline.bags.selection import audio_info_for, select, select_spatial
from personid_ros.offline.bags.storage import LARGEST_RECORD, Channel, Record, Storage, zstd
from personid_ros.offline.skipped_messages import Skipped
from personid_ros.topics import Message, Topic
from personid_ros.values import JUMP_BACK, DialogueEvent, Frame, Reset, RobotSpeech

_LOG = logging.getLogger(__name__)
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# What a sensor gives, and why it may give none though no message was refused.
_NOTHING: dict[Topic[Any], tuple[str, str]] = {
    topics.IMAGE: ("frame", "its video has no H.264 or H.265 key frame"),
    topics.AUDIO: ("audio", "it is empty, or is raw and needs --audio-format"),
}
_UNREADABLE = (
    *(SerdeError, zstd.ZstdError, struct.error),
    *(ValueError, IndexError, AssertionError, MemoryError),
)


@contextmanager
def open_bag(
    path: Path | str,
    *,
    image_topic: str = "",
    audio_topic: str = "",
    audio: AudioOptions | None = None,
    camera_info_topic: str = "",
    depth_topic: str = "",
    direction_topic: str = "",
) -> Iterator[Bag]:
    """Open a bag's folder or one of its files. A topic is found if not named; `none` omits it."""
    names: dict[Topic[Any], str] = {
        topics.IMAGE: image_topic,
        topics.AUDIO: audio_topic,
        topics.CAMERA_INFO: camera_info_topic,
        topics.DEPTH: depth_topic,
        topics.DIRECTION: direction_topic,
    }
    with ExitStack() as cleanup:
        yield Bag(Path(path), open_parts(Path(path), cleanup), names, audio)


def read_bag(
    path: Path | str, *, audio: AudioOptions | None = None, **names: str
) -> Iterator[tuple[float, Message]]:
    """Yield each input of the graph, with the time at which the bag recorded it.

    `names` choose topics, such as `image_topic`, as for `open_bag`.
    """
    with open_bag(path, audio=audio, **names) as bag:
        yield from bag


class Bag:
    """An open bag. Iterating streams it, and gives what `read_bag` gives."""

    def __init__(
        self,
        path: Path,
        parts: list[tuple[Path, Storage]],
        names: Mapping[Topic[Any], str],
        audio: AudioOptions | None,
    ) -> None:
        """Choose the topics. Use `open_bag` to get one."""
        self._path, self._parts, self._audio = path, parts, audio
        self._counts = sum((part.survey.counts for _, part in parts), Counter[Channel]())
        try:
            self.inputs = select(self._counts, names[topics.IMAGE], names[topics.AUDIO])
            self._camera = next(iter(self._feeding(topics.IMAGE)), None)
            if self.inputs:
                self.inputs |= select_spatial(self._counts, self._camera, names, self._frame_of)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        if not self.inputs and any(part.survey.damaged for _, part in parts):
            raise InputError(f"{path}: not a ROS 2 bag, or damaged before its first message")
        if not self.inputs:
            listed = ", ".join(sorted(channel.topic for channel in self._counts)) or "none"
            raise InputError(f"{path}: no images, audio or dialogue; its topics: {listed}")

    def __len__(self) -> int:
        """Count the messages on the chosen topics."""
        return sum(self._counts[channel] for channel in self.inputs)

    def __iter__(self) -> Iterator[tuple[float, Message]]:
        """Yield each input with its time. A bad message is skipped with a warning.

        If nothing of a sensor could be decoded, `InputError` follows the other inputs.
        """
        converter = _Converter(self._audio, self._camera.topic if self._camera else "")
        skipped, read = Skipped(), set[Topic[Any]]()
        infos = [info for channel in self.inputs for info in audio_info_for(channel, self._counts)]
        # The driver describes its audio only every 5 s, so the first description is read ahead.
        converter.audio.describe(self._first(infos))
        # So is the calibration, which may be recorded just after the first frame.
        calibration = self._first(self._feeding(topics.CAMERA_INFO))
        for record in self._records([*self.inputs, *infos], warn=True):
            now = record.time / 1e9
            if calibration is not None:
                with suppress(InputError):
                    ahead = converter.convert(topics.CAMERA_INFO, calibration, now)
                    yield from ((now, value) for value in ahead)
                calibration = None
            try:
                message = _deserialize(record)
                if record.channel in infos:
                    converter.audio.describe(message)
                    continue
                converted = converter.convert(self.inputs[record.channel], message, now)
            except InputError as error:
                skipped.note(record.channel.topic, error)
                continue
            self._check_channels(converted)
            read.update(message.topic for message in converted)
            yield from ((now, value) for value in converted)
        for channel, topic in self.inputs.items():
            if topic in _NOTHING and topic not in read:
                what, cause = _NOTHING[topic]
                cause = skipped.reasons.get(channel.topic, cause)
                raise InputError(
                    f"{self._path}: no {what} on {channel.topic} could be decoded: {cause}"
                )
        if not read:
            raise InputError(f"{self._path}: none of its messages could be read")

    def _check_channels(self, messages: list[Message]) -> None:
        """Stop at once: the answers would be those of other settings than were asked for."""
        for topic, value in messages:
            if topic is topics.AUDIO and self._audio:
                self._audio.check_channels(value.channel_count)

    def _feeding(self, topic: Topic[Any]) -> list[Channel]:
        return [channel for channel, fed in self.inputs.items() if fed is topic]

    def _first(self, channels: Collection[Channel]) -> Any:
        """The first message of these topics; None if there is none, or it is damaged."""
        with suppress(InputError):
            return next(map(_deserialize, self._records(channels)), None)
        return None

    def _frame_of(self, channel: Channel) -> str:
        return frame_of(self._first([channel]))

    def _records(self, channels: Collection[Channel], *, warn: bool = False) -> Iterator[Record]:
        for path, part in self._parts if channels else ():
            yield from part.records(channels)
            if warn and part.survey.damaged:
                _LOG.warning("%s is cut short or damaged: it was read up to the damage", path)


class _Converter:
    """The state that one pass over a bag needs."""

    def __init__(self, audio: AudioOptions | None, image_topic: str) -> None:
        self._spatial = SpatialInputs(image_topic)
        self.audio, self._images = AudioDecoder(audio), ImageDecoder()
        self._has_decoded = False
        self._frames, self._sounds = Timeline(), Timeline()
        self._stamps: dict[Topic[Any], float] = {}
        self._jumped_at: dict[Topic[Any], float] = {}

    def convert(self, topic: Topic[Any], message: Any, now: float) -> list[Message]:
        if topic in SPATIAL_TYPES:
            return self._spatial.convert(topic, message, now)
        stamp = stamp_of(message)
        if topic is topics.ROBOT_SPEAKING:
            return [topic(RobotSpeech(now, bool(message.data)))]
        if topic is topics.DIALOGUE:
            said = message.kind, message.first_name, message.last_name, message.confidence
            stamp = place_event(stamp, now, self._frames.offset, self._sounds.offset)
            added = getattr(message, "track", ""), getattr(message, "text", "")
            return [topic(DialogueEvent(stamp, *said, message.person_id, *added))]
        if topic is topics.IMAGE:
            values = [topic(self._placed(frame, now)) for frame in self._images.decode(message)]
        else:
            samples = self.audio.decode(message)
            sound = self._sounds.place_sound(samples, stamp, now, self.audio.channels)
            values = [topic(sound)] if sound.samples.size else []
        reset = [topics.RESET(Reset(now))] if self._has_looped(topic, stamp, now) else []
        return reset + values

    def _placed(self, frame: Frame, now: float) -> Frame:
        if not self._has_decoded:  # frames are decoded on demand, so a fault would go unseen here
            frame.decode()
            self._has_decoded = True
        return replace(frame, stamp=self._frames.place(frame.stamp, now))

    def _has_looped(self, topic: Topic[Any], stamp: float, now: float) -> bool:
        """Whether every sensor's stamps just jumped back, as in a recording of a looping bag."""
        if stamp <= 0:
            return False
        previous, self._stamps[topic] = self._stamps.get(topic, stamp), stamp
        if stamp > previous - JUMP_BACK:
            return False
        self._jumped_at[topic] = now
        recent = [at for at in self._jumped_at.values() if abs(now - at) < JUMP_BACK]
        return len(recent) == len(self._stamps)


def _deserialize(record: Record) -> Any:
    try:
        data = record.data
        if data.startswith(_ZSTD_MAGIC):  # a serialised message starts with a zero
            data = zstd.ZstdDecompressor().decompress(data, LARGEST_RECORD)
        if record.channel.type == DIALOGUE_TYPE:
            with suppress(*_UNREADABLE):  # it refuses the longer message of today
                return typestore().deserialize_cdr(data, RELEASED_DIALOGUE_TYPE)
        return typestore().deserialize_cdr(data, record.channel.type)
    except _UNREADABLE as error:
        raise InputError(f"it is damaged, or not a {record.channel.type}") from error
