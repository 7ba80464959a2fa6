"""Enrols someone who is present through the running graph."""

from collections.abc import Callable, Collection

from personid.action import Enroll
from rclpy.action import ActionClient

from personid_ros.errors import PersonIdError
from personid_ros.nodes.clients.client import Client
from personid_ros.nodes.transport.convert import from_message
from personid_ros.nodes.transport.endpoints import ENROLL
from personid_ros.values import MODALITIES, Modality, Person

_TIMEOUT = 10.0  # seconds to wait for each response of the action server


def enroll(  # noqa: PLR0913
    client: Client,
    first_name: str,
    last_name: str = "",
    *,
    consent: Collection[Modality] = MODALITIES,
    typed: bool = True,
    timeout: float = 30.0,
    track: str = "",
    advise: Callable[[str], object] = lambda _: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Person:
    """Return the person, or raise `PersonIdError`. Ctrl-C cancels the enrolment.

    `advise` gets a sentence on what is still missing, whenever that changes, and at the end one
    on what could not be learned, if anything. Once `cancelled` holds, so is the enrolment.
    """
    goal = Enroll.Goal(first_name=first_name, last_name=last_name, typed=typed, track=track)
    goal.face, goal.voice, goal.timeout = "face" in consent, "voice" in consent, float(timeout)
    action = ActionClient(client.node, Enroll, ENROLL)
    try:
        if not client.wait(_TIMEOUT, action.server_is_ready):
            raise PersonIdError("the `people` node is not running: start `personid bringup`")
        sent = action.send_goal_async(goal, lambda news: advise(news.feedback.message))
        if not client.wait(_TIMEOUT, sent.done):
            raise PersonIdError("the `people` node did not answer")
        outcome = sent.result().get_result_async()
        try:
            client.wait(timeout + _TIMEOUT, lambda: outcome.done() or cancelled())
        finally:
            if not outcome.done():
                client.wait(1.0, sent.result().cancel_goal_async().done)
        if cancelled():  # The person may have been stored just before.
            client.wait(_TIMEOUT, outcome.done)
    finally:
        action.destroy()
    if not outcome.done():
        raise PersonIdError("the `people` node stopped answering")
    if not (result := outcome.result().result).success:
        raise PersonIdError(result.message)
    if result.message:
        advise(result.message)
    return from_message(result.person, Person)
