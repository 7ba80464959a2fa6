"""Ensures that only one instance of each node runs, as two would answer and enrol twice."""

import errno
import hashlib
import os
import socket
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from datetime import datetime, timezone
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from personid_ros.errors import PersonIdError
from personid_ros.nodes.base.health import DIAGNOSTICS, DIAGNOSTICS_DEPTH
from personid_ros.nodes.base.managed import ManagedNode

# Seconds to wait for a name. The nodes of a killed launcher take a moment to exit.
_HANDOVER = 2.0
_STARTED = "started"


def claim(names: Iterable[str]) -> ExitStack:
    """Hold these full node names on this computer, until the result is closed or the process dies.

    An abstract socket is seen by every user, is private to a network namespace as DDS is, and
    leaves nothing behind.
    """
    domain = os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0")
    deadline = time.monotonic() + _HANDOVER
    with ExitStack() as held:
        for name in names:
            digest = hashlib.sha256(f"{domain}{name}".encode()).hexdigest()
            lock = held.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_STREAM))
            while not _bind(lock, f"\0personid-{digest}"):
                if time.monotonic() > deadline:
                    raise _running_already(name, "this computer")
                time.sleep(0.1)
        return held.pop_all()


class DuplicateNodeCheck:
    """Detects duplicates of these nodes on other computers. The one that started later exits.

    The check never ends, since discovery can take any time and a link may come up later.
    """

    def __init__(self, nodes: Sequence[ManagedNode]) -> None:
        """Have the nodes report when they started."""
        self.refusal: PersonIdError | None = None
        self._nodes = {node.get_fully_qualified_name(): node for node in nodes}
        self._node = nodes[0]
        self._started = datetime.now(timezone.utc).isoformat(timespec="microseconds")
        self._subscription: Any = None
        for node in nodes:
            node.health.facts[_STARTED] = self._started

    def poll(self) -> None:
        """Read diagnostics while a name is listed twice. A killed node stays listed for a time."""
        listed = Counter(self._node.get_node_names_and_namespaces())
        twice = any(
            listed[each.get_name(), each.get_namespace()] > 1 for each in self._nodes.values()
        )
        if twice and not self._subscription:
            self._subscription = self._node.create_subscription(
                DiagnosticArray, DIAGNOSTICS, self._receive, DIAGNOSTICS_DEPTH
            )
        elif self._subscription and not twice:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _receive(self, message: Any) -> None:
        for status in message.status:
            earlier = (
                each.key == _STARTED and each.value < self._started for each in status.values
            )
            if status.name in self._nodes and any(earlier):
                self.refusal = _running_already(status.name, "another computer")


def _bind(lock: socket.socket, address: str) -> bool:
    try:
        lock.bind(address)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return False
    return True


def _running_already(name: str, place: str) -> PersonIdError:
    return PersonIdError(
        f"{name} is already running on {place}: stop it, or give this graph another namespace:=NAME"
    )
