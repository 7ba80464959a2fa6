"""Ends the robot's speech when the program that announced it has gone."""

import time
from collections.abc import Callable

from personid_ros import topics
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.topics import Message
from personid_ros.values import RobotSpeech

# All in seconds since the last `true`.
_DISCOVERY = 1.0  # a message can arrive before DDS has reported its publisher
_SENTENCE = 10.0  # after this, losing any one of several publishers ends the speech
_MONOLOGUE = 60.0  # after this, the node warns


class SpeakingWatchdog:
    """Passes `robot_speaking` on, and adds the `false` that a dead publisher cannot send."""

    def __init__(self, node: ManagedNode, handle: Callable[[Message], None]) -> None:
        """Subscribe, while `node` is active."""
        self._node, self._handle = node, handle
        self._name = node.resolve_topic_name(topics.ROBOT_SPEAKING.name)
        self._said_at: float | None = None
        self._possible: set[bytes] = set()
        node.listen(topics.ROBOT_SPEAKING, self._receive)
        node.add_chore(self._poll)
        # A `false` that is sent while the node is inactive never arrives.
        node.while_active.callback(self._end)

    def _receive(self, message: Message) -> None:
        self._said_at = time.monotonic() if message.value.speaking else None
        self._possible = self._publishers()
        self._handle(message)

    def _poll(self) -> None:
        if self._said_at is None or (waited := time.monotonic() - self._said_at) < _DISCOVERY:
            return
        present = self._publishers()
        self._possible = self._possible or present
        # A message does not say which of several publishers sent it.
        left = self._possible & present
        if not left or (left != self._possible and waited > _SENTENCE):
            self._end()
            text = f"a publisher of {self._name} left it true and has gone; listening again"
            self._node.health.warn("robot_speaking", text)
        elif waited > _MONOLOGUE:
            text = f"nothing is heard, as {self._name} has been true for {waited:.0f} s"
            self._node.health.warn("robot_speaking", text)

    def _end(self) -> None:
        if self._said_at is not None:
            self._said_at = None
            self._handle(topics.ROBOT_SPEAKING(RobotSpeech(self._node.now(), speaking=False)))

    def _publishers(self) -> set[bytes]:
        found = self._node.get_publishers_info_by_topic(self._name)
        return {bytes(publisher.endpoint_gid) for publisher in found}
