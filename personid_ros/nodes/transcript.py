"""The `transcript` node: a speech recogniser's sentences as dialogue events."""

from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.graph.timeline import place_event
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.convert import from_header
from personid_ros.nodes.transport.endpoints import message_class
from personid_ros.values import DialogueEvent

_TYPES = "std_msgs/msg/String", "hri_msgs/msg/LiveSpeech"
_DEPTH = 100


class TranscriptNode(ManagedNode):
    """Publishes each sentence on `dialogue`, where bags record it."""

    def activate(self) -> None:
        """Look out for the recogniser, whose message type and reliability are its own."""
        self._name: str = self.resolve_topic_name(self.spec.name)
        self._subscription: Any = None
        self._matched: tuple[str, bool] | None = None
        self.health.facts["transcript topic"] = self._name
        self.while_active.callback(self._close)
        self.add_chore(self._match)

    def _match(self) -> None:
        publishers = self.get_publishers_info_by_topic(self._name)
        if not publishers:
            self.health.warn("silence", f"nothing publishes {self._name}", log=False)
            return
        usable = [one for one in publishers if one.topic_type in _TYPES]
        if not usable:
            found = publishers[0].topic_type
            raise InputError(f"{self._name} is {found}, not one of {', '.join(_TYPES)}")
        kind = usable[-1].topic_type
        reliable = all(one.qos_profile.reliability == ReliabilityPolicy.RELIABLE for one in usable)
        if self._matched is None:
            policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
            qos = QoSProfile(depth=_DEPTH, reliability=policy)
            self._subscription = self.create_subscription(
                message_class(kind), self._name, self._receive, qos
            )
            self._matched = kind, reliable
        elif self._matched != (kind, reliable):
            # The executor lets go of a subscription later, and until then its type is fixed.
            self._close()

    def _close(self) -> None:
        if self._subscription:
            self.destroy_subscription(self._subscription)
        self._subscription = self._matched = None

    def _receive(self, message: Any) -> None:
        with self.surviving(self.spec.name):
            if (event := _said(message, self.now())).text:
                self.send([topics.DIALOGUE(event)])


def _said(message: Any, now: float) -> DialogueEvent:
    if hasattr(message, "data"):
        return DialogueEvent(now, "said", text=message.data.strip())
    stamp = place_event(from_header(message.header), now)
    # A confidence on some other scale is no reason to lose the sentence.
    confidence = message.confidence if 0 <= message.confidence <= 1 else 0.0
    return DialogueEvent(stamp, "said", confidence=confidence, text=message.final.strip())
