"""The `transcript` node: a speech recogniser's sentences as dialogue events."""

import math
from typing import Any

from personid_ros import topics
from personid_ros.graph.timeline import place_event
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.convert import from_header
from personid_ros.nodes.transport.matched_subscription import MatchedSubscription
from personid_ros.nodes.transport.speaking_watchdog import SpeakingWatchdog
from personid_ros.topics import Message
from personid_ros.values import DialogueEvent

_TYPES = "std_msgs/msg/String", "hri_msgs/msg/LiveSpeech"
_DEPTH = 100
# Seconds in which nobody can answer and be transcribed: a sentence so soon is the robot's own.
_SOONEST_ANSWER = 1.0


class TranscriptNode(ManagedNode):
    """Publishes each sentence on `dialogue`, where bags record it."""

    def activate(self) -> None:
        """Look out for the recogniser, whose message type and reliability are its own."""
        self._name: str = self.resolve_topic_name(self.spec.name)
        self.health.facts["transcript topic"] = self._name
        self._feed = MatchedSubscription(self, self._name, _TYPES, self._receive, depth=_DEPTH)
        self.add_chore(self._report)
        self._robot_from = self._robot_until = -math.inf
        SpeakingWatchdog(self, self._on_robot_speech)

    def _on_robot_speech(self, message: Message) -> None:
        speech = message.value
        if speech.speaking and self._robot_until < math.inf:
            self._robot_from, self._robot_until = speech.stamp, math.inf
        elif not speech.speaking:
            self._robot_until = min(self._robot_until, speech.stamp)

    def _is_robots_own(self, stamp: float) -> bool:
        """A sentence that comes just after the robot began is still the one that it answers."""
        start = self._robot_from + _SOONEST_ANSWER
        return start < self._robot_until and start < stamp < self._robot_until + _SOONEST_ANSWER

    def _report(self) -> None:
        if not self._feed.found:
            self.health.warn("silence", f"nothing publishes {self._name}", log=False)

    def _receive(self, message: Any) -> None:
        event = _said(message, self.now())
        if event.text and not self._is_robots_own(event.stamp):
            self.send([topics.DIALOGUE(event)])


def _said(message: Any, now: float) -> DialogueEvent:
    if hasattr(message, "data"):
        return DialogueEvent(now, "said", text=message.data.strip())
    stamp = place_event(from_header(message.header), now)
    # A confidence on some other scale is no reason to lose the sentence.
    confidence = message.confidence if 0 <= message.confidence <= 1 else 0.0
    return DialogueEvent(stamp, "said", confidence=confidence, text=message.final.strip())
