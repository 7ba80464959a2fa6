"""Drives one stage, in the same way in a node and offline."""

from personid_ros.core.stage import Stage
from personid_ros.graph.wiring import StageSpec
from personid_ros.topics import Message
from personid_ros.values import Reset

_JUMP_BACK = 0.5  # seconds by which the clock must go back to count as restarted


class Runner:
    """Hands messages to a stage, and resets it when the clock jumps back."""

    def __init__(self, spec: StageSpec, stage: Stage) -> None:
        """Wrap `stage`, which was built for `spec`."""
        self.spec = spec
        self.stage = stage
        self._now = float("-inf")

    def receive(self, message: Message, now: float) -> list[Message]:
        """Deliver a message that arrived at `now`. Bad sensor data raises `InputError`."""
        handle = getattr(self.stage, self.spec.inputs[message.topic])
        return [*self._follow_clock(now), *handle(message.value)]

    def catch_up(self) -> None:
        """Let the stage do any work that it has put off until its answer was sent."""
        if work := getattr(self.stage, "catch_up", None):
            work()

    def tick(self, now: float) -> list[Message]:
        """Advance the stage's time to `now`."""
        return [*self._follow_clock(now), *self.stage.tick(now)]

    def _follow_clock(self, now: float) -> list[Message]:
        jumped, self._now = now < self._now - _JUMP_BACK, now
        return self.stage.on_reset(Reset(now)) if jumped else []
