"""The server of the `Enroll` action."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from personid.action import Enroll
from rclpy.action import ActionServer, CancelResponse

from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.convert import to_message
from personid_ros.nodes.transport.endpoints import ENROLL
from personid_ros.people.learning import Learner
from personid_ros.people.sample_collection import ADVICE
from personid_ros.people.visit import Enrollment
from personid_ros.values import MODALITIES

_INACTIVE = "the `people` node is not active"
_LONGEST_TIMEOUT = 600.0  # seconds, as Enroll.action states
# Seconds. A result contains a name, so it must not stay available long after a `forget`.
_RESULT_KEPT = 5


@dataclass
class _Goal:
    handle: Any
    enrollment: Enrollment
    advice: tuple[str, ...] = ()


class EnrollServer:
    """Hands goals to the learner. No callback waits.

    It outlasts a deactivation, so that a goal that was under way still gets its result.
    """

    def __init__(self, node: ManagedNode, announce: Callable[[], None]) -> None:
        """Offer the action. `announce` tells the graph of a change to the store."""
        self._node, self._announce = node, announce
        self._learner: Learner | None = None
        self._goals: list[_Goal] = []
        self._server = ActionServer(
            node,
            Enroll,
            ENROLL,
            lambda _handle: Enroll.Result(),
            handle_accepted_callback=self._begin,
            cancel_callback=lambda _handle: CancelResponse.ACCEPT,
            result_timeout=_RESULT_KEPT,
        )

    def use(self, learner: Learner | None) -> None:
        """Enrol through `learner` from now on. With None, every goal is aborted."""
        if self._learner:
            self._learner.cancel(_INACTIVE)
            self.follow()
        self._learner = learner

    def follow(self) -> None:
        """Pass on new advice, a request to cancel, and the outcome."""
        for goal in list(self._goals):
            enrollment = goal.enrollment
            if self._learner and goal.handle.is_cancel_requested and not enrollment.done:
                self._learner.cancel()
            if enrollment.done:
                self._goals.remove(goal)
                if enrollment.person:
                    self._announce()
                goal.handle.execute(partial(_result, enrollment))
            elif enrollment.advice[:1] not in ((), goal.advice):
                goal.advice = enrollment.advice[:1]
                sentence = ADVICE[enrollment.advice[0]]
                feedback = Enroll.Feedback(advice=list(enrollment.advice), message=sentence)
                goal.handle.publish_feedback(feedback)

    def _begin(self, handle: Any) -> None:
        request = handle.request
        consent = [modality for modality in MODALITIES if getattr(request, modality)]
        enrollment = Enrollment(
            request.first_name,
            request.last_name,
            request.typed,
            consent,
            request.timeout,
            request.track.strip(),
        )
        self._goals.append(_Goal(handle, enrollment))
        with self._node.surviving(ENROLL):
            if not self._learner:
                enrollment.error = _INACTIVE
            elif 0 <= request.timeout <= _LONGEST_TIMEOUT:
                self._node.send(self._learner.enroll(enrollment, self._node.now()))
            else:
                enrollment.error = f"timeout must be from 0 to {_LONGEST_TIMEOUT:.0f} s"
            self.follow()


def _result(enrollment: Enrollment, handle: Any) -> Any:
    if enrollment.person:
        handle.succeed()
        return Enroll.Result(
            success=True, message=enrollment.note, person=to_message(enrollment.person)
        )
    if handle.is_cancel_requested:
        handle.canceled()
    else:
        handle.abort()
    return Enroll.Result(message=enrollment.error)
