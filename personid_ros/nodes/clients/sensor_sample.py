"""Collects a few seconds of a sensor's topic, for `personid doctor`."""

from collections.abc import Iterable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from personid_ros.errors import InputError
from personid_ros.nodes.clients.client import Client
from personid_ros.nodes.clients.probe import SensorTopic
from personid_ros.nodes.transport.endpoints import message_class

_DEPTH = 10
_DISCOVERY = 3.0  # seconds to wait for the first message


def sample(
    client: Client, sensors: Iterable[SensorTopic], seconds: float
) -> dict[SensorTopic, list[Any]]:
    """Return the messages of about `seconds`. A topic whose type is not installed is left out."""
    heard: dict[SensorTopic, list[Any]] = {}
    subscriptions = []
    for sensor in sensors:
        try:
            kind = message_class(sensor.message_type)
        except InputError:
            continue
        policy = ReliabilityPolicy.RELIABLE if sensor.reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=_DEPTH, reliability=policy)
        keep = heard.setdefault(sensor, []).append
        subscriptions.append(client.node.create_subscription(kind, sensor.name, keep, qos))
    if heard:
        client.wait(_DISCOVERY, lambda: all(heard.values()))
        client.wait(seconds)
    for subscription in subscriptions:
        client.node.destroy_subscription(subscription)
    return heard
