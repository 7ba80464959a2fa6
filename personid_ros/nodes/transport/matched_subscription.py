"""Subscribes to another program's topic with the type and QoS that its publishers have."""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from personid_ros.errors import InputError
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.endpoints import message_class


class MatchedSubscription:
    """Lasts while its node is active. `found` says whether anything publishes the topic."""

    def __init__(
        self,
        node: ManagedNode,
        name: str,
        types: Sequence[str],
        receive: Callable[[Any], None],
        *,
        depth: int = 1,
        latest: bool = False,
    ) -> None:
        """Look out for the topic with this full `name`. `latest` asks for a latched message."""
        self.found = False
        self._node, self._name, self._types, self._receive = node, name, types, receive
        self._depth, self._latest = depth, latest
        self._subscription: Any = None
        self._matched: tuple[str, bool, bool] | None = None
        node.while_active.callback(self._close)
        node.add_chore(self._match)

    def _match(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._name)
        self.found = bool(publishers)
        if not publishers:
            return
        usable = [one for one in publishers if one.topic_type in self._types]
        if not usable:
            found = publishers[0].topic_type
            raise InputError(f"{self._name} is {found}, not one of {', '.join(self._types)}")
        kind, offers = usable[-1].topic_type, [one.qos_profile for one in usable]
        reliable = all(one.reliability == ReliabilityPolicy.RELIABLE for one in offers)
        latched = all(one.durability == DurabilityPolicy.TRANSIENT_LOCAL for one in offers)
        wanted = kind, reliable, latched and self._latest
        if self._matched is None:
            qos = QoSProfile(depth=self._depth)
            if not reliable:
                qos.reliability = ReliabilityPolicy.BEST_EFFORT
            if latched and self._latest:
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            self._subscription = self._node.create_subscription(
                message_class(kind), self._name, self._guarded, qos
            )
            self._matched = wanted
        elif self._matched != wanted:
            # The executor lets go of a subscription later, and until then its type is fixed.
            self._close()

    def _guarded(self, message: Any) -> None:
        with self._node.surviving(self._name):
            self._receive(message)

    def _close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._matched = None
