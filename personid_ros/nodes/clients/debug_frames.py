"""Receives the debug image, which the graph draws only while it has a subscriber."""

from collections.abc import Callable
from typing import Any

from personid_ros import topics
from personid_ros.media.messages import ImageDecoder
from personid_ros.nodes.clients.client import Client
from personid_ros.nodes.transport.endpoints import qos_of, type_of
from personid_ros.topics import Message


def subscribe_to_debug_image(client: Client, handle: Callable[[Message], object]) -> None:
    """Hand each frame to `handle`. One that nobody looks at is never decoded."""
    topic, decoder = topics.DEBUG_IMAGE, ImageDecoder()

    def receive(image: Any) -> None:
        for frame in decoder.decode(image):
            handle(topic(frame))

    client.node.create_subscription(type_of(topic), topic.name, receive, qos_of(topic))
