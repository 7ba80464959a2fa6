"""What the running graph has lately said. It is fed values, and needs no ROS."""

import time
from typing import NamedTuple

from personid_ros import topics
from personid_ros.topics import Message
from personid_ros.values import Frame, People, UserId, Utterance
from personid_ros.web.pictures import jpeg

TOPICS = (topics.USER, topics.PEOPLE, topics.UTTERANCES, topics.RESET)
_STALE = 3.0  # seconds; `user` is published at least once a second
_UTTERANCES_SHOWN = 8


class Snapshot(NamedTuple):
    """`user` is the user's track, and the latest of `utterances` comes first."""

    running: bool = False
    has_picture: bool = False
    people: tuple[UserId, ...] = ()
    user: str = ""
    utterances: tuple[Utterance, ...] = ()


class LiveView:
    """One thread feeds it and others read it, so each value is replaced and never changed."""

    def __init__(self) -> None:
        """Start with nothing heard."""
        self._people, self._user = People(0.0), ""
        self._utterances: tuple[Utterance, ...] = ()
        self._frame: Frame | None = None
        self._heard_at = self._seen_at = -_STALE

    def take(self, message: Message) -> None:
        """Note a value of one of `TOPICS`, or a frame of the debug image."""
        topic, value = message
        if topic is topics.USER:
            self._user, self._heard_at = value.presence.track, time.monotonic()
        elif topic is topics.PEOPLE:
            self._people = value
        elif topic is topics.DEBUG_IMAGE:
            self._frame, self._seen_at = value, time.monotonic()
        elif topic is topics.UTTERANCES:
            others = (one for one in self._utterances if one.id != value.id)
            latest = sorted([*others, value], key=lambda one: -one.stamp)
            self._utterances = tuple(latest[:_UTTERANCES_SHOWN])
        elif topic is topics.RESET and not value.tracks:  # as when someone is forgotten
            self._utterances = ()

    def snapshot(self) -> Snapshot:
        """Return the present state. Nothing is shown of a graph that has fallen silent."""
        now = time.monotonic()
        if now - self._heard_at >= _STALE:
            return Snapshot()
        # A fixed order keeps a person's card from moving under the finger.
        people = tuple(sorted(self._people.people, key=lambda one: one.presence.track))
        has_picture = now - self._seen_at < _STALE
        return Snapshot(True, has_picture, people, self._user, self._utterances)  # noqa: FBT003

    def picture(self) -> bytes:
        """Return the latest frame as a JPEG, or nothing if there is no recent one."""
        if not self._frame or time.monotonic() - self._seen_at >= _STALE:
            return b""
        return jpeg(self._frame.decode())
