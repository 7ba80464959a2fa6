"""Runs recorded or staged inputs through the stages, as fast as they go."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from personid_ros import topics
from personid_ros.core.parameter import Options
from personid_ros.core.progress import Progress, quietly
from personid_ros.errors import InputError, StoreError
from personid_ros.graph.pipeline import Pipeline
from personid_ros.offline.recorded_tracks import RecordedTracks
from personid_ros.offline.skipped_messages import Skipped
from personid_ros.people.read_only import gallery_of
from personid_ros.people.store import Store
from personid_ros.topics import Message
from personid_ros.values import SAMPLE_RATE, Sound

_STEP = 0.1
_LONGEST_TURN_GAP = 2.0


def load_pipeline(
    store: Store,
    options: Mapping[str, Options] | None = None,
    progress: Progress = quietly,
) -> Pipeline:
    """Build the stages and give them the store's people. It must exist, and is only read."""
    if not store.path.exists():
        raise StoreError(f"{store.path}: there is no store here; `personid enroll` makes one")
    pipeline = Pipeline(options)
    pipeline.send(topics.GALLERY(gallery_of(store, pipeline.encoders, progress)))
    return pipeline


def replay(inputs: Iterable[tuple[float, Message]], pipeline: Pipeline) -> Iterator[Message]:
    """Send each input at its time, and yield all that the stages publish.

    A bad input is skipped with a warning. A turn that the end of the audio cuts off is finished.
    """
    skipped, tracks = Skipped(), RecordedTracks()
    for now, message in then_silence(inputs, _LONGEST_TURN_GAP + _STEP):
        yield from tracks.note(pipeline.advance(now))
        try:
            yield from tracks.note(pipeline.send(tracks.translated(message)))
        except InputError as error:
            skipped.note(message.topic.name, error)


def then_silence(
    inputs: Iterable[tuple[float, Message]], seconds: float
) -> Iterator[tuple[float, Message]]:
    """Yield `inputs`, and then silence if they end with audio.

    The clock stands still meanwhile, so that nobody is timed out after the input has ended.
    """
    now, end = 0.0, -math.inf
    for now, message in inputs:
        yield now, message
        if message.topic is topics.AUDIO:
            end = message.value.stamp + message.value.samples.size / SAMPLE_RATE
    if end > now - _LONGEST_TURN_GAP:
        silence = np.zeros(round(_STEP * SAMPLE_RATE), np.float32)
        for count in range(round(seconds / _STEP)):
            yield now, topics.AUDIO(Sound(end + count * _STEP, silence))
