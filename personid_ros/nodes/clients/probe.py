"""Looks at the running graph and at the sensors' topics, for `personid doctor`."""

from collections.abc import Mapping
from dataclasses import dataclass

from rclpy.qos import QoSCompatibility, ReliabilityPolicy, qos_check_compatible

from personid_ros import topics
from personid_ros.media.messages import AUDIO_TYPES, IMAGE_TYPES
from personid_ros.nodes.clients.client import Client
from personid_ros.nodes.clients.graph_status import NodeStatus


@dataclass(frozen=True)
class SensorTopic:
    """A topic with a publisher of images or audio. `kind` is `image` or `audio`."""

    name: str
    kind: str
    message_type: str
    reliable: bool


@dataclass(frozen=True)
class Mismatch:
    """A publisher and a subscriber, by node name, whose types or QoS are incompatible."""

    topic: str
    publisher: str
    subscriber: str
    reason: str


@dataclass(frozen=True)
class ProbeResult:
    """`unready` names the needed nodes that are missing or not ready; with no graph, all."""

    nodes: Mapping[str, NodeStatus]
    unready: tuple[str, ...]
    sensors: tuple[SensorTopic, ...]
    mismatches: tuple[Mismatch, ...]


def probe(client: Client, seconds: float = 2.5) -> ProbeResult:
    """Listen for `seconds`, and report what is there."""
    client.wait(seconds)
    node = client.node
    kinds = dict.fromkeys(IMAGE_TYPES, "image") | dict.fromkeys(AUDIO_TYPES, "audio")
    drawn = node.resolve_topic_name(topics.DEBUG_IMAGE.name)
    sensors, mismatches = set(), []
    for name, _ in node.get_topic_names_and_types():
        for writer in node.get_publishers_info_by_topic(name):
            if writer.topic_type in kinds and name != drawn:
                reliable = writer.qos_profile.reliability == ReliabilityPolicy.RELIABLE
                sensors.add(
                    SensorTopic(name, kinds[writer.topic_type], writer.topic_type, reliable)
                )
            for reader in node.get_subscriptions_info_by_topic(name):
                if node.get_namespace() not in (writer.node_namespace, reader.node_namespace):
                    continue
                verdict, reason = qos_check_compatible(writer.qos_profile, reader.qos_profile)
                if writer.topic_type != reader.topic_type:
                    reason = f"one has the type {writer.topic_type}, the other {reader.topic_type}"
                elif verdict != QoSCompatibility.ERROR:
                    continue
                reason = reason.removeprefix("ERROR: ").rstrip(";")
                mismatches.append(Mismatch(name, writer.node_name, reader.node_name, reason))
    return ProbeResult(
        client.status.nodes,
        tuple(client.status.unready()),
        tuple(sorted(sensors, key=lambda sensor: sensor.name)),
        tuple(mismatches),
    )
