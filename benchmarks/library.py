"""The `Recognizer` in a conversation: the mean processor time of each kind of call."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import company
from personid_ros import Recognizer, topics
from personid_ros.evaluation.simulation import visits
from personid_ros.evaluation.simulation.conditions import Condition

HEADER = ("Seconds", "Call", "Calls", "ms", "Slowest, ms")
_SECONDS = (6.0, 60.0)


def rows() -> Iterator[tuple[object, ...]]:
    """One person talks to a 10 Hz camera. A sentence is reported after each utterance."""
    for seconds in _SECONDS:
        with tempfile.TemporaryDirectory() as folder:
            store = company.store(Path(folder, "people.db"))
            for call, costs in _conversation(store.path, seconds).items():
                times = (f"{1000 * one:.2f}" for one in (mean(costs), max(costs)))
                yield f"{seconds:g}", call, len(costs), *times


def _conversation(store: Path, seconds: float) -> dict[str, list[float]]:
    costs: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timed(call: str) -> Iterator[None]:
        start = time.process_time()
        yield
        costs[call].append(time.process_time() - start)

    (face, voice), ambience = company.people()[0], company.feature_cache().ambience
    rng = np.random.default_rng(0)
    visit = visits.stage(Condition(seconds=seconds), [face], [voice], ambience, rng)
    with timed("Recognizer()"):
        robot = Recognizer(store)
    for topic, value in visit.messages():
        if topic is topics.IMAGE:
            pixels = value.decode()
            with timed("see"):
                robot.see(pixels, value.stamp)
            continue
        known = len(robot.utterances)
        with timed("hear"):
            robot.hear(value.samples, value.stamp)
        if len(robot.utterances) > known:
            costs["hear, when it gives an utterance"].append(costs["hear"].pop())
            with timed("tell"):
                robot.tell("said", stamp=value.stamp, text="Could you show me the way?")
    return costs
