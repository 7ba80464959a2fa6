"""Runs recorded or staged inputs through the stages, as fast as they go."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from personid_ros import topics
from personid_ros.errors import InputError, StoreError
from personid_ros.graph.pipeline import Pipeline
from personid_ros.offline.skipped import Skipped
from personid_ros.parameter import Options
from personid_ros.people.store import Store
from personid_ros.topics import Message
from personid_ros.values import SAMPLE_RATE, Gallery, Sound, UserId

_SILENCE = np.zeros(SAMPLE_RATE // 10, np.float32)
_LONGEST_TURN_GAP = 2.0


def load_pipeline(
    store: Store,
    options: Mapping[str, Options] | None = None,
    progress: Callable[[range], Iterable[int]] = iter,
) -> tuple[Pipeline, Gallery]:
    """Build the stages and give them the store's people. The store must exist."""
    if not store.path.exists():
        raise StoreError(f"{store.path}: there is no store here; `personid enroll` makes one")
    pipeline = Pipeline(options)
    gallery = store.gallery(pipeline.encoders, progress)
    pipeline.send(topics.GALLERY(gallery))
    return pipeline, gallery


def replay(inputs: Iterable[tuple[float, Message]], pipeline: Pipeline) -> Iterator[Message]:
    """Send each input at its time, and yield all that the stages publish.

    A bad input is skipped with a warning. A turn that the end of the audio cuts off is finished.
    """
    skipped = Skipped()
    now, sound = 0.0, None
    for now, message in inputs:
        yield from pipeline.advance(now)
        try:
            yield from pipeline.send(message)
        except InputError as error:
            skipped.note(message.topic.name, error)
        if message.topic is topics.AUDIO:
            sound = message.value
    if sound is not None:
        yield from _finish_turn(pipeline, sound.stamp + sound.samples.size / SAMPLE_RATE, now)


def _finish_turn(pipeline: Pipeline, end: float, now: float) -> Iterator[Message]:
    # The clock stands still meanwhile, so that nobody is timed out after the input has ended.
    step = _SILENCE.size / SAMPLE_RATE
    if end > now - _LONGEST_TURN_GAP:
        for count in range(round(_LONGEST_TURN_GAP / step) + 1):
            yield from pipeline.send(topics.AUDIO(Sound(end + count * step, _SILENCE)))


def summarize(user: UserId) -> dict[str, Any]:
    """Return an answer as `replay` and `identify` print it."""
    best = user.hypotheses[0] if user.hypotheses else None
    return {
        "status": user.status,
        "name": f"{user.first_name} {user.last_name}".strip(),
        "best": f"{best.first_name} {best.last_name}".strip() if best else "",
        "probability": round(user.probability, 6),
        "unknown_probability": round(user.unknown_probability, 6),
        "person_id": user.person_id,
    }
