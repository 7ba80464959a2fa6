"""Scores a labelled bag, and stages one to keep."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from personid_ros import topics
from personid_ros.core.parameter import Options
from personid_ros.errors import InputError
from personid_ros.evaluation.dataset import Dataset
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.labels import Label, write_labels
from personid_ros.evaluation.outcomes import Outcome, Truth, outcomes
from personid_ros.evaluation.simulation import visits
from personid_ros.evaluation.simulation.conditions import Condition
from personid_ros.evaluation.staged import truth_of
from personid_ros.graph.pipeline import Pipeline
from personid_ros.offline.bags import write_bag
from personid_ros.offline.replay import replay
from personid_ros.people.names import split_name
from personid_ros.people.store import Store
from personid_ros.topics import Message, Topic
from personid_ros.values import DialogueEvent, UserId

_EPOCH = 1_700_000_000.0
_BETWEEN_VISITS = 1.0
_ROUNDING = 1e-3  # of a label's times
_CLOCK = Topic("clock", float, "Lets time pass. No stage reads it.")


def score_bag(
    inputs: Iterable[tuple[float, Message]],
    labels: Sequence[Label],
    pipeline: Pipeline,
    options: Mapping[str, Options],
) -> Iterator[Mapping[str, Outcome]]:
    """Replay a bag, and judge what each layer said during each labelled visit."""
    edges = [edge - 2 * _ROUNDING for label in labels for edge in (label.start, label.end)]
    published = _timed_replay(inputs, edges, pipeline)
    user, latest = topics.USER(UserId(0.0)), -math.inf
    pending = next(published, None)
    for label in labels:
        during = []
        while pending and pending[0] < label.end - _ROUNDING:
            latest, message = pending
            user = message if message.topic is topics.USER else user
            if latest >= label.start - _ROUNDING:
                during.append(pending)
            pending = next(published, None)
        if pending is None and latest <= label.start:
            raise InputError(f"the bag ends before the visit from {label.start:g} s")
        if not any(message.topic is topics.USER for _, message in during):
            during.append((label.start, user))  # The last answer still holds.
        yield outcomes(during, Truth(label.person_id, label.start), options)


def _timed_replay(
    inputs: Iterable[tuple[float, Message]], edges: Iterable[float], pipeline: Pipeline
) -> Iterator[tuple[float, Message]]:
    """Yield what is published, with its time from the bag's start, and a `_CLOCK` at the end.

    The clock stops at each edge, so what is said in a pause counts on the right side of it.
    """
    ahead, elapsed = deque(edges), 0.0

    def stopping() -> Iterator[tuple[float, Message]]:
        nonlocal elapsed
        start = None
        for now, message in inputs:
            start = now if start is None else start
            while ahead and ahead[0] < now - start:
                if ahead[0] > elapsed:
                    elapsed = ahead[0]
                    yield start + elapsed, _CLOCK(elapsed)
                ahead.popleft()
            elapsed = now - start
            yield now, message

    for message in replay(stopping(), pipeline):
        yield elapsed, message
    yield elapsed, _CLOCK(elapsed)


def keep_bag(
    folder: Path, cache: FeatureCache, dataset: Dataset, conditions: Sequence[Condition], count: int
) -> None:
    """Write `bag`, `labels.csv` and `people.db`, which enrols every other person, into `folder`."""
    if folder.exists():
        raise InputError(f"{folder} exists already, and is left as it is")
    folder.mkdir(mode=0o700, parents=True)
    faces = [face for face in dataset.faces if not face.tight] or dataset.faces
    people = list(zip(faces, dataset.voices, strict=False))
    names = [f"Person {index}" if index % 2 else "" for index in range(1, len(people) + 1)]
    store = Store(folder / "people.db")
    for name, (face, voice) in zip(names, people, strict=True):
        if name:
            store.add(*split_name(name), cache.enrolment(face) + cache.enrolment(voice))
    rows: list[tuple[float, float, str]] = []

    def messages() -> Iterator[Message]:
        rng, start = np.random.default_rng(cache.seed), 0.0
        for condition, repeat in product(conditions, range(count)):
            pair = [people[(repeat + step) % len(people)] for step in (0, 1)]
            cast_faces, cast_voices = [one[0] for one in pair], [one[1] for one in pair]
            visit = visits.stage(condition, cast_faces, cast_voices, cache.ambience, rng)
            yield from visit.messages(_EPOCH + start)
            truth = truth_of(condition, *(names[(repeat + step) % len(people)] for step in (0, 1)))
            end = start + visit.seconds
            rows.append((start + max(truth.settled, 0.0), end, truth.person_id))
            yield topics.DIALOGUE(DialogueEvent(_EPOCH + end, "end"))
            start = end + _BETWEEN_VISITS

    write_bag(folder / "bag", messages())
    write_labels(folder / "labels.csv", rows)
