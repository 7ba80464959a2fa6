"""Times the user model beside pgmpy on the full network."""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from benchmarks.full_network import full_posterior
from personid_ros.belief.belief import Prior
from personid_ros.belief.options import UserModelOptions
from personid_ros.belief.roster import Roster
from personid_ros.belief.stage import UserModel
from personid_ros.values import (
    Box,
    DialogueEvent,
    Gallery,
    Hypothesis,
    NBest,
    Person,
    Presence,
    Reset,
    Scene,
)

HEADER = ("People", "Job", "ms", "Full network, ms", "Ratio")
# The full network's tables grow with the square of the store: 10,000 people need several GB.
_LARGEST_FULL = 1000
_REPEATS = 40


def rows(sizes: tuple[int, ...] = (25, 1000, 10_000)) -> list[tuple[object, ...]]:
    """Give the median processor time of each job. Nearly every enrolled name is distinct."""
    found: list[tuple[object, ...]] = []
    for size in sizes:
        people = _people(size)
        times, full = _time_stage(people), _time_full(people) if size <= _LARGEST_FULL else None
        for job, cost in times.items():
            beside = full and job in ("a whole name", "a new list")
            peer = (f"{full:.1f}", f"{full / cost:.0f}x") if beside else ("", "")
            found.append((size, job, f"{cost:.3f}", *peer))
    return [*found, ("", "importing the stage", f"{_time_import():.0f}", "", "")]


def _people(size: int) -> tuple[Person, ...]:
    draw = random.Random(0).choice

    def name() -> str:
        syllables = (draw("bdfgjklmnprstvw") + draw("aeiou") for _ in range(3))
        return "".join(syllables).title() + draw(["", "n", "r", "s"])

    return tuple(
        Person(
            f"p{number}", name(), name(), number % 4 > 0, has_face=True, has_voice=number % 3 > 0
        )
        for number in range(size)
    )


def _list(lead: float) -> NBest:
    hypotheses = tuple(Hypothesis(f"p{rank}", 0.1, lead - rank) for rank in range(10))
    return NBest(0.0, "face", hypotheses, 0.5, face_rest=-9.0)


def _said(person: Person, kind: str = "spoken") -> DialogueEvent:
    return DialogueEvent(0.0, kind, person.first_name, person.last_name)


def _milliseconds(job: Callable[[], object]) -> float:
    start = time.thread_time()
    job()
    return 1000 * (time.thread_time() - start)


def _time_stage(people: tuple[Person, ...]) -> dict[str, float]:
    model = UserModel(UserModelOptions())
    loading = _milliseconds(partial(model.on_gallery, Gallery(1, people)))
    here, moved = (Scene(0.0, (Presence("face", box=Box(x)),), "face") for x in (0.1, 0.2))
    times: dict[str, list[float]] = {}
    for number in range(_REPEATS):
        person, other = people[number % len(people)], people[-1 - number % len(people)]
        model.on_reset(Reset(0.0))
        model.on_scene(here)
        jobs = {
            "a list, before any name": partial(model.on_list, _list(2.0)),
            "a whole name": partial(model.on_dialogue, _said(person)),
            "a new list": partial(model.on_list, _list(3.0)),
            "a second whole name": partial(model.on_dialogue, _said(other, "spelled")),
            "a rejection": partial(model.on_dialogue, _said(person, "rejected")),
            "a scene": partial(model.on_scene, moved),
            "a tick": partial(model.tick, 0.0),
        }
        for name, job in jobs.items():
            times.setdefault(name, []).append(_milliseconds(job))
    return {**{name: median(costs) for name, costs in times.items()}, "a new gallery": loading}


def _time_full(people: tuple[Person, ...]) -> float:
    options = UserModelOptions()
    evidence = Prior(Roster(people), options).dialogue([_said(people[0])])
    job = partial(full_posterior, evidence, _list(3.0), options)
    return median(_milliseconds(job) for _ in range(5))


def _time_import() -> float:
    code = "import time, personid_ros.belief.stage; print(time.process_time())"
    return 1000 * float(subprocess.check_output([sys.executable, "-c", code]))
