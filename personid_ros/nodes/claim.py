"""Sees to it that each node runs once: two of a kind would answer, and enrol, twice."""

import errno
import hashlib
import os
import socket
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any

import rclpy

from personid_ros.errors import PersonIdError
from personid_ros.nodes.client import Client
from personid_ros.nodes.health import REPORT_PERIOD

# The nodes of a launcher that was killed take a moment to notice.
_HANDOVER = 2.0
_DISCOVERY = 1.0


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


def refuse_twins_elsewhere(nodes: Sequence[Any]) -> None:
    """Raise if another computer runs one of these nodes, which have not been spun yet."""
    namespace, names = nodes[0].get_namespace(), [node.get_name() for node in nodes]
    node = rclpy.create_node(
        f"claim_{os.getpid()}",
        namespace=namespace,
        use_global_arguments=False,
        start_parameter_services=False,
    )
    client = Client(node)

    def listed_twice() -> bool:
        listed = node.get_node_names_and_namespaces()
        return any(listed.count((name, namespace)) > 1 for name in names)

    def reporting() -> set[str]:
        return client.status.nodes.keys() & names

    try:
        # A node that was killed stays listed for a while, so only a report proves a twin.
        if client.wait(_DISCOVERY, listed_twice):
            client.wait(2 * REPORT_PERIOD, reporting)
        for name in sorted(reporting()):
            raise _running_already(f"{namespace}/{name}", "another computer")
    finally:
        client.executor.shutdown()
        node.destroy_node()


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
