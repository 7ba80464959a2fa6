"""Joins the running graph while someone watches, and leaves it when they stop."""

import logging
import threading
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from personid_ros.errors import InputError, PersonIdError
from personid_ros.graph.nodes import PEOPLE
from personid_ros.people.names import split_name
from personid_ros.values import Modality
from personid_ros.web.live_view import TOPICS, LiveView

if TYPE_CHECKING:
    from personid_ros.nodes.clients.client import Client

# Long enough to get from one live page to the other.
_LINGER = 5.0
_STEP = 0.1
_RETRY_PERIOD = 5.0

_log = logging.getLogger(__name__)


@dataclass
class LiveEnrollment:
    """One request to learn someone who is present. It ends with a `person_id` or an `error`."""

    name: tuple[str, str]
    consent: Collection[Modality]
    track: str
    advice: str = ""
    person_id: str = ""
    error: str = ""
    cancelled: bool = False

    @property
    def done(self) -> bool:
        """Whether it has succeeded or failed."""
        return bool(self.person_id or self.error)


class GraphLink:
    """Between visits this process is no part of the graph, and holds nothing of it."""

    def __init__(self, namespace: str, network: str) -> None:
        """Reach the graph that was launched with these two arguments."""
        self.error = ""
        self.enrollment: LiveEnrollment | None = None
        self.store_facts: Mapping[str, str] = {}
        self._namespace, self._network = namespace, network
        self._view, self._lock = LiveView(), threading.Lock()
        self._thread: threading.Thread | None = None
        self._wanted_until = 0.0
        self._closed = threading.Event()

    def watch(self) -> LiveView:
        """Return the view, and keep it fed for the next few seconds."""
        with self._lock:
            self._wanted_until = time.monotonic() + _LINGER
            if not (self._closed.is_set() or (self._thread and self._thread.is_alive())):
                self._thread = threading.Thread(target=self._run, daemon=True)
                self._thread.start()
        return self._view

    def enroll(self, name: str, consent: Collection[Modality], track: str) -> None:
        """Start to learn the person on `track`. `enrollment` tells how it goes."""
        asked = LiveEnrollment(split_name(name), consent, track)
        if not any(one.presence.has(track) for one in self.watch().snapshot().people):
            raise InputError("pick someone who is in front of the robot")
        with self._lock:
            if self.enrollment and not self.enrollment.done:
                raise InputError("another enrolment is under way")
            self.enrollment = asked

    def cancel(self) -> None:
        """Give up the enrolment that is under way, if any."""
        if self.enrollment:
            self.enrollment.cancelled = True

    def close(self) -> None:
        """Cancel any enrolment, and leave the graph for good."""
        with self._lock:
            self._closed.set()
        if self._thread:
            self._thread.join()

    def _run(self) -> None:
        try:
            self._follow()
        except PersonIdError as error:
            self.error = str(error)
        except ImportError as error:
            self.error = f"this needs ROS 2, and {error.name} is missing"
        except Exception:  # noqa: BLE001 - rclpy has error classes of its own
            _log.exception("the link to the graph failed")
            self.error = "the link to it failed; the log of `personid web` says why"
        finally:
            self._view, self.store_facts = LiveView(), {}
            if self.enrollment and not self.enrollment.done:
                self.enrollment.error = "the link to the robot was lost"
        if self.error:
            self._closed.wait(_RETRY_PERIOD)

    def _follow(self) -> None:
        from personid_ros.nodes.clients.client import connect
        from personid_ros.nodes.clients.debug_frames import subscribe_to_debug_image

        with connect("web", namespace=self._namespace, network=self._network) as client:
            self.error = ""
            for topic in TOPICS:
                client.subscribe(topic, self._view.take)
            subscribe_to_debug_image(client, self._view.take)
            while not self._closed.is_set() and time.monotonic() < self._wanted_until:
                client.wait(_STEP)
                owner = client.status.nodes.get(PEOPLE.name)
                self.store_facts = owner.values if owner else {}
                if self.enrollment and not self.enrollment.done:
                    self._enroll(client, self.enrollment)

    def _enroll(self, client: "Client", asked: LiveEnrollment) -> None:
        from personid_ros.nodes.clients.enroll import enroll

        def advise(sentence: str) -> None:
            asked.advice = sentence

        try:
            person = enroll(
                client,
                *asked.name,
                consent=asked.consent,
                track=asked.track,
                advise=advise,
                cancelled=lambda: asked.cancelled or self._closed.is_set(),
            )
            asked.person_id = person.person_id
        except PersonIdError as error:
            asked.error = str(error)
        asked.name = "", ""  # It must not outlive a `forget`.
