"""Plays recorded inputs into the running graph, in real time."""

import logging
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from personid_ros import topics
from personid_ros.errors import InputError, PersonIdError
from personid_ros.graph.nodes import CORE, NODES
from personid_ros.graph.wiring import FACE_ID, VOICE_ID
from personid_ros.nodes.clients.client import Client
from personid_ros.topics import Message, Topic
from personid_ros.values import JUMP_BACK, SAMPLE_RATE, Reset, Sound

_SENSORS: dict[Topic[Any], str] = {topics.IMAGE: FACE_ID.name, topics.AUDIO: VOICE_ID.name}
_INPUTS = (*_SENSORS, topics.DIALOGUE, topics.ROBOT_SPEAKING, topics.RESET)
# Most bags have none of these, so each is advertised only when its first message comes.
_OPTIONAL: dict[Topic[Any], str] = {
    topics.CAMERA_INFO: FACE_ID.name,
    topics.DEPTH: FACE_ID.name,
    topics.DIRECTION: VOICE_ID.name,
}
_MATCHING = 15.0  # seconds to wait for DDS to match every subscriber
_SETTLING = 0.25  # seconds more, for the subscribers to see the match too

_logger = logging.getLogger(__name__)


class Player:
    """Publishes where the ID nodes listen, once the whole graph is ready, so nothing is lost.

    >>> with connect("replay") as client:  # doctest: +SKIP
    ...     for topic, user in Player(client).play(messages):
    ...         print(user.stamp, user.status)
    """

    def __init__(self, client: Client, listen: Collection[Topic[Any]] = (topics.USER,)) -> None:
        """Wait for the graph. `listen` names the topics whose values `play` yields."""
        self._client = client
        self._heard: deque[Message] = deque()
        self._offset, self._optional = 0.0, dict(_OPTIONAL)
        subscriptions = [client.subscribe(topic, self._heard.append) for topic in listen]
        client.wait_until_ready()
        for topic in _INPUTS:
            report = client.status.nodes[_SENSORS[topic]].values if topic in _SENSORS else {}
            client.advertise(topic, report.get(f"{topic.name} topic", ""))
            if float(report.get(f"{topic.name} rate (Hz)", 0)):
                device = "camera" if topic is topics.IMAGE else "microphone"
                _logger.warning("The %s is live too: launch with %s:=none", device, device)
        if not client.wait(_MATCHING, lambda: self._matched(subscriptions)):
            raise PersonIdError("the graph is ready, but does not subscribe to the player")
        # A reader learns of a match a little after the writer does.
        client.wait(_SETTLING)

    def play(self, messages: Iterable[Message], *, linger: float = 0.5) -> Iterator[Message]:
        """Publish `messages` at the pace of their stamps, and yield what the graph answers.

        Stamps are moved to the present on the way in, and back on the way out. After the last
        message it listens for `linger` seconds more.
        """
        client = self._client
        # By topic, because a camera's stamps may be a second from the microphone's.
        latest: dict[Topic[Any], float] = {}
        for topic, value in messages:
            if node := self._optional.pop(topic, None):
                self._connect(topic, node)
            # Audio can be sent only once all of it has been heard.
            due = value.stamp + (
                len(value.samples) / SAMPLE_RATE if isinstance(value, Sound) else 0
            )
            if not latest or due < latest.get(topic, due) - JUMP_BACK:
                if latest:
                    client.publish(topics.RESET(Reset(client.now())))
                self._heard.clear()
                self._offset, latest = client.now() - value.stamp, {}
            latest[topic] = max(latest.get(topic, due), due)
            yield from self._listen(due + self._offset - client.now())
            try:
                client.publish(topic(replace(value, stamp=value.stamp + self._offset)))
            except InputError as error:
                _logger.warning("Skipped %s at %.2f s: %s", topic.name, value.stamp, error)
        yield from self._listen(linger)

    def _connect(self, topic: Topic[Any], node: str) -> None:
        client, start = self._client, self._client.now()
        name = client.status.nodes[node].values.get(f"{topic.name} topic", "")
        if not client.wait(_MATCHING, client.advertise(topic, name).get_subscription_count):
            raise PersonIdError(f"the graph does not subscribe to the player's {topic.name}")
        client.wait(_SETTLING)
        self._offset += client.now() - start

    def _listen(self, seconds: float) -> Iterator[Message]:
        end = self._client.now() + seconds
        while self._client.wait(end - self._client.now(), lambda: self._heard):
            topic, value = self._heard.popleft()
            times = {"stamp", "start"} & vars(value).keys()  # a turn has both
            moved = {name: getattr(value, name) - self._offset for name in times}
            yield topic(replace(value, **moved))

    def _matched(self, subscriptions: list[Any]) -> bool:
        readers = {topic: sum(topic in NODES[name].inputs for name in CORE) for topic in _INPUTS}
        advertise, count_publishers = self._client.advertise, self._client.node.count_publishers
        return all(
            advertise(topic).get_subscription_count() >= count for topic, count in readers.items()
        ) and all(count_publishers(each.topic_name) for each in subscriptions)
