"""Subscribes to the running graph's outputs, for a live view."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from personid_ros import topics
from personid_ros.errors import PersonIdError
from personid_ros.graph.wiring import STAGES
from personid_ros.nodes.clients.client import Client
from personid_ros.nodes.clients.graph_status import NodeStatus
from personid_ros.nodes.transport.convert import from_message
from personid_ros.nodes.transport.endpoints import qos_of, type_of
from personid_ros.topics import Message
from personid_ros.values import Person

_WATCHED = {topics.DIALOGUE, *(topic for stage in STAGES for topic in stage.outputs)} - {
    topics.SAMPLES
}


@dataclass(frozen=True)
class Update:
    """The values since the last update, each node's status, and the enrolled people by ID."""

    now: float
    messages: tuple[Message, ...]
    nodes: Mapping[str, NodeStatus]
    people: Mapping[str, Person]


def watch(client: Client, period: float = 0.1) -> Iterator[Update]:
    """Yield an update at each period, for ever, whether or not a graph is running."""
    heard: list[Message] = []
    revisions: list[object] = []
    people: dict[str, Person] = {}
    for topic in _WATCHED:
        client.subscribe(topic, heard.append)
    gallery = topics.GALLERY
    client.node.create_subscription(
        type_of(gallery), gallery.name, revisions.append, qos_of(gallery)
    )
    while True:
        client.wait(period)
        if revisions:
            revisions.clear()
            people = {}
            with suppress(PersonIdError):  # `people` has died, and will announce again.
                listed = client.call("list_people", timeout=3.0).people
                people = {each.person_id: from_message(each, Person) for each in listed}
        update = Update(client.now(), tuple(heard), client.status.nodes, people)
        heard.clear()
        yield update
