"""Gives a recorded dialogue event the track that its person has in the replay."""

from dataclasses import replace

from personid_ros import topics
from personid_ros.core.track_names import seconds_apart
from personid_ros.topics import Message

# Seconds. The two runs skip different frames, and search each in detail only once a second.
_SAME_START = 1.5


class RecordedTracks:
    """Pairs a live run's track with the only one of the replay that began at about that time."""

    def __init__(self) -> None:
        """Start with no tracks."""
        self._replayed: set[str] = set()

    def note(self, published: list[Message]) -> list[Message]:
        """Collect the replay's tracks from `published`, and return it."""
        for topic, value in published:
            if topic is topics.SCENE:
                self._replayed.update(person.track for person in value.people)
        return published

    def translated(self, message: Message) -> Message:
        """Return an input with the replay's track, or as it is if there is any doubt."""
        topic, event = message
        if topic is not topics.DIALOGUE or not event.track:
            return message
        near = [one for one in self._replayed if seconds_apart(one, event.track) <= _SAME_START]
        return topic(replace(event, track=near[0])) if len(near) == 1 else message
