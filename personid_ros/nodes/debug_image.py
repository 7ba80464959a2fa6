"""The `debug_image` node."""

import time

from personid_ros import topics
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.sensor_feed import SensorFeed
from personid_ros.nodes.transport.sensor_messages import image_message
from personid_ros.topics import Message
from personid_ros.values import UserId, Utterance

# Beliefs come ten times a second while a face is in view; older ones are from a node that died.
_STALE = 1.5
_SPEAKER_SHOWN = 4.0


class DebugImageNode(ManagedNode):
    """With no subscriber it receives nothing, draws nothing and has not loaded OpenCV."""

    def activate(self) -> None:
        """Look out for subscribers."""
        self._frames = SensorFeed(self, topics.IMAGE, self._draw)
        self._following: list[object] = []
        self._people: tuple[UserId, ...] = ()
        self._user, self._heard_at = "", 0.0
        self._utterance: Utterance | None = None
        self.while_active.callback(self._rest)
        self.add_chore(self._follow_demand)

    def _follow_demand(self) -> None:
        if not self.outputs[topics.DEBUG_IMAGE].get_subscription_count():
            self._rest()
            return
        if not self._following:
            beliefs = (topics.PEOPLE, topics.USER, topics.UTTERANCES)
            self._following = [self.subscribe(topic, self._believe) for topic in beliefs]
        self._frames.poll()

    def _rest(self) -> None:
        self._frames.close()
        self._people, self._utterance = (), None
        while self._following:
            self.destroy_subscription(self._following.pop())

    def _believe(self, message: Message) -> None:
        if message.topic is topics.USER:
            self._user = message.value.presence.track
        elif message.topic is topics.UTTERANCES:
            if not self._utterance or message.value.stamp >= self._utterance.stamp:
                self._utterance = message.value
        else:
            self._people, self._heard_at = message.value.people, time.monotonic()

    def _draw(self, message: Message) -> None:
        if message.topic is not topics.IMAGE:
            return
        from personid_ros.media.overlay import draw_beliefs

        people = self._people if time.monotonic() - self._heard_at < _STALE else ()
        if self._utterance and abs(self.now() - self._utterance.stamp) > _SPEAKER_SHOWN:
            self._utterance = None
        picture = draw_beliefs(message.value.decode(), people, self._user, self._utterance)
        self.outputs[topics.DEBUG_IMAGE].publish(image_message(message.value.stamp, picture))
        self.health.count(topics.DEBUG_IMAGE.name)
