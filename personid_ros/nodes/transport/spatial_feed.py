"""Subscribes to camera info, depth images or a driver's directions."""

from collections.abc import Callable
from typing import Any

from personid_ros import topics
from personid_ros.graph.spatial_inputs import SPATIAL_TYPES, SpatialInputs
from personid_ros.media.camera_info import camera_info_beside
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.matched_subscription import MatchedSubscription
from personid_ros.topics import Message, Topic

_DIRECTIONS = 20  # two seconds of a ReSpeaker's; of the others, only the latest is of use


def follow(node: ManagedNode, topic: Topic[Any], handle: Callable[[Message], None]) -> None:
    """Hand on the values of one of `SPATIAL_TYPES`, while `node` is active."""
    name, image = (node.resolve_topic_name(one.name) for one in (topic, topics.IMAGE))
    asked_for = name != node.resolve_topic_name(topic.name, only_expand=True)
    if topic is topics.CAMERA_INFO and not asked_for:
        name = camera_info_beside(image)
    inputs = SpatialInputs(image)

    def receive(message: Any) -> None:
        node.health.count(topic.name)
        for value in inputs.convert(topic, message, node.now()):
            handle(value)

    def report() -> None:
        if asked_for and not subscription.found:
            node.health.warn(topic.name, f"nothing publishes {name}", log=False)

    node.health.facts[f"{topic.name} topic"] = name
    depth = _DIRECTIONS if topic is topics.DIRECTION else 1
    subscription = MatchedSubscription(
        node, name, SPATIAL_TYPES[topic], receive, depth=depth, latest=True
    )
    node.add_chore(report)
