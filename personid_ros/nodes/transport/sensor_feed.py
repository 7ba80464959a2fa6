"""Subscribes to a camera or a microphone, whatever its message type and reliability."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from personid_ros import topics
from personid_ros.core.parameter import Options
from personid_ros.errors import InputError
from personid_ros.graph.timeline import Timeline
from personid_ros.media import messages
from personid_ros.media.options import AudioOptions
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.endpoints import message_class, qos_of
from personid_ros.nodes.transport.frame_gate import PAUSE, FrameGate
from personid_ros.nodes.transport.network import best_effort_remedy
from personid_ros.topics import Message, Topic
from personid_ros.values import JUMP_BACK, SAMPLE_RATE, Frame, Reset, Sound

_SILENCE = 5.0
_LOOK_PERIOD = 1.0
_MANY_LOST = 5
_STARVED = 0.6  # seconds without a `poll`
_PACKET_DEPTH = 60  # a lost packet spoils every frame until the next key frame


class SensorFeed:
    """Follows the publishers of `IMAGE` or `AUDIO`, and hands on their values and any `RESET`.

    A reliable reader gets nothing from a best-effort publisher, and a best-effort reader loses
    most large images, so the subscription is made to match and made anew when they change.
    """

    def __init__(
        self,
        node: ManagedNode,
        topic: Topic[Any],
        handle: Callable[[Message], None],
        options: Options | None = None,
    ) -> None:
        """Stay unsubscribed until `poll` finds a publisher. `options` are those of the stage."""
        self._audio_options = options if isinstance(options, AudioOptions) else None
        self._node, self._topic, self._handle = node, topic, handle
        self._types = messages.IMAGE_TYPES if topic is topics.IMAGE else messages.AUDIO_TYPES
        self._name: str = node.resolve_topic_name(topic.name)
        self._subscriptions: list[Any] = []
        self._matched: tuple[str, bool] | None = None
        self._flowing = False  # whether the present subscription has had a message
        self._timeline = Timeline()
        self._decoder, self._images = messages.AudioDecoder(), messages.ImageDecoder()
        self._heard_at = self._looked_at = self._polled_at = time.monotonic()
        self._gate = FrameGate(qos_of(topic).depth)
        self._received = self._lost_chunks = self._reported_lost = 0
        self._stamp = self._sound_end = 0.0
        node.health.facts[f"{topic.name} topic"] = self._name

    def poll(self) -> None:
        """Match the topic's publishers, and warn if it is silent."""
        now = self._polled_at = time.monotonic()
        self._report()
        if self._flowing and now - self._heard_at < _LOOK_PERIOD:
            return
        self._match()
        if now - self._heard_at > _SILENCE and now - self._looked_at > _LOOK_PERIOD:
            self._looked_at = now
            self._warn_of_silence()

    def close(self) -> None:
        """Unsubscribe, until the next `poll`."""
        while self._subscriptions:
            self._node.destroy_subscription(self._subscriptions.pop())
        self._matched, self._flowing = None, False
        self._heard_at = time.monotonic()

    def _match(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._name)
        usable = [each for each in publishers if each.topic_type in self._types]
        if publishers and not usable:
            accepted = ", ".join(self._types)
            raise InputError(f"{self._name} is {publishers[0].topic_type}, not one of {accepted}")
        if not usable:
            return
        kind = usable[-1].topic_type
        reliable = all(
            each.qos_profile.reliability == ReliabilityPolicy.RELIABLE
            for each in usable
            if each.topic_type == kind
        )
        if self._matched is None:
            self._subscribe(kind, reliable=reliable)
        elif self._matched != (kind, reliable):
            # The executor lets go of a subscription later, and until then its type is fixed.
            self.close()

    def _subscribe(self, kind: str, *, reliable: bool) -> None:
        self.close()
        self._decoder = messages.AudioDecoder(self._audio_options)
        self._images = messages.ImageDecoder()
        self._gate.depth = (
            _PACKET_DEPTH if kind == messages.PACKET_TYPE else qos_of(self._topic).depth
        )
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=self._gate.depth, reliability=policy)
        subscribe, receive = self._node.create_subscription, self._receive
        self._subscriptions.append(subscribe(message_class(kind), self._topic.name, receive, qos))
        if kind.startswith("audio_common_msgs/msg/AudioData"):
            # audio_capture describes its bytes on `audio_info`, beside the audio.
            beside = f"{self._name.rpartition('/')[0]}/audio_info"
            info = message_class(messages.AUDIO_INFO_TYPE)
            self._subscriptions.append(subscribe(info, beside, self._describe, qos))
        self._matched = (kind, reliable)

    def _describe(self, info: Any) -> None:
        with self._node.surviving("audio_info"):
            self._decoder.describe(info)

    def _receive(self, message: Any) -> None:
        self._heard_at = time.monotonic()
        self._received += 1
        self._flowing = True
        self._node.health.count(self._topic.name)
        stamp, now = messages.stamp_of(message), self._node.now()
        if self._node.precedes_jump(stamp, now):
            return
        previous, self._stamp = self._stamp, stamp or self._stamp
        with self._node.surviving(self._topic.name):
            if self._stamp < previous - JUMP_BACK:
                # A bag has started again, so the tracks of its last moments do not go on.
                self._handle(topics.RESET(Reset(now)))
            if self._topic is topics.AUDIO:
                samples = self._decoder.decode(message)
                self._hear(self._timeline.place_sound(samples, stamp, now, self._decoder.channels))
            else:
                for frame in self._images.decode(message):
                    self._see(frame, now)

    def _see(self, frame: Frame, now: float) -> None:
        if self._heard_at - self._polled_at > _STARVED:
            # The executor serves in order of arrival, so all else is stuck behind the frames.
            self._gate.drop(frame.stamp)
        elif self._gate.admits(frame.stamp, now):
            self._handle(self._topic(replace(frame, stamp=self._timeline.place(frame.stamp, now))))

    def _hear(self, sound: Sound) -> None:
        duration = sound.samples.size / SAMPLE_RATE
        gap, self._sound_end = sound.stamp - self._sound_end, sound.stamp + duration
        if duration:
            self._lost_chunks += round(gap / duration) if 0 < gap < PAUSE else 0
            self._handle(self._topic(sound))

    def _report(self) -> None:
        health, lost = self._node.health, self._gate.lost + self._lost_chunks
        health.facts[f"{self._topic.name} received"] = self._received
        health.facts[f"{self._topic.name} lost"] = lost
        if lost - self._reported_lost >= _MANY_LOST:
            text = f"{lost} messages on {self._name} were lost or too old so far"
            health.warn("lost", text + self._remedy())
        self._reported_lost = lost

    def _remedy(self) -> str:
        if self._matched != (messages.IMAGE_TYPES[0], False):
            return ""
        return f". {best_effort_remedy()}"

    def _warn_of_silence(self) -> None:
        ours = self._node.resolve_topic_name(topics.DEBUG_IMAGE.name)
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if name not in (self._name, ours) and set(types) & set(self._types)
        ]
        kind = self._topic.name
        text = (
            f"nothing arrives on {self._name}; other {kind} topics: {', '.join(others) or 'none'}. "
            f"Choose one with {kind}_topic:=NAME; one on another computer needs network:=subnet"
        )
        # With no such sensor on the robot, and none asked for, silence is no news for the log.
        asked_for = self._name != self._node.resolve_topic_name(kind, only_expand=True)
        self._node.health.warn("silence", text + self._remedy(), log=asked_for or bool(others))
