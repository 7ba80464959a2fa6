"""What every box of the graph has in common."""

from typing import Protocol

from personid_ros.topics import Message
from personid_ros.values import Reset


class Stage(Protocol):
    """Stamped values in, stamped values out, with no ROS, no I/O and no clock of its own.

    Besides these, a stage has one `on_...` method for each input that the wiring gives it.
    Different topics may arrive in any order. If it has a `catch_up` method, that is called
    after each input's results have been sent, for work that they need not wait for.
    """

    def tick(self, now: float) -> list[Message]:
        """Let time pass, so that things expire when a sensor falls silent."""

    def on_reset(self, reset: Reset) -> list[Message]:
        """Drop evidence and samples. After a full reset, time may start again anywhere."""
