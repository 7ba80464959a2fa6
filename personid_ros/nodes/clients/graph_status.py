"""Reads from `/diagnostics` which of the graph's nodes are running, and how they are."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from personid_ros.graph.nodes import CORE
from personid_ros.nodes.base.health import DIAGNOSTICS, DIAGNOSTICS_DEPTH, REPORT_PERIOD

_GONE_AFTER = 3 * REPORT_PERIOD


@dataclass(frozen=True)
class NodeStatus:
    """A node's latest report. `values` has keys such as `backend` and `image rate (Hz)`."""

    ok: bool
    message: str
    values: Mapping[str, str]
    received: float

    @property
    def ready(self) -> bool:
        """Whether it is active, has the gallery, and is heard by the nodes that follow it."""
        return self.values.get("ready") == "true"


class GraphStatus:
    """Follows the reports of the nodes in `node`'s own namespace."""

    def __init__(self, node: Any) -> None:
        """Subscribe."""
        self._prefix = f"{node.get_namespace()}/"
        self._nodes: dict[str, NodeStatus] = {}
        self._node = node
        self._subscription = node.create_subscription(
            DiagnosticArray, DIAGNOSTICS, self._receive, DIAGNOSTICS_DEPTH
        )

    @property
    def nodes(self) -> dict[str, NodeStatus]:
        """The status of each node that has reported lately, by name."""
        oldest = time.monotonic() - _GONE_AFTER
        return {name: each for name, each in self._nodes.copy().items() if each.received > oldest}

    def unready(self) -> list[str]:
        """Name the nodes that an answer needs, and that are missing or not ready."""
        nodes = self.nodes
        return [name for name in CORE if name not in nodes or not nodes[name].ready]

    def close(self) -> None:
        """Unsubscribe, if that has not been done."""
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = None

    def _receive(self, message: Any) -> None:
        for status in message.status:
            if status.name.startswith(self._prefix):
                self._nodes[status.name.removeprefix(self._prefix)] = NodeStatus(
                    status.level == DiagnosticStatus.OK,
                    status.message,
                    {each.key: each.value for each in status.values},
                    time.monotonic(),
                )
