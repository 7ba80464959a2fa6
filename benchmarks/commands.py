"""Whole processes, from start to exit."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import company
from personid_ros.evaluation.simulation import visits
from personid_ros.evaluation.simulation.conditions import Condition
from personid_ros.models.catalog import SFACE, YUNET
from personid_ros.models.download import model_path
from personid_ros.offline.bags import write_bag
from personid_ros.topics import Message

HEADER = ("Command", "Seconds", "Peer", "Ratio")
_VISITS = 30


def rows() -> Iterator[tuple[object, ...]]:
    """Wall time. The bag is three minutes of visits with speech, as JPEG at 640x480 and 10 Hz."""
    personid = Path(sys.executable).with_name("personid")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store = company.store(folder / "people.db")
        write_bag(folder / "bag", _messages())
        np.savez(folder / "job.npz", **company.peer_enrolment())
        on_store = "--store", store.path

        yield "personid --help", f"{_time(personid, '--help', repeats=5):.2f}", "", ""
        listing = _time(personid, "people", "list", *on_store, repeats=5)
        yield "personid people list", f"{listing:.2f}", "", ""
        yield from _on_files(personid, folder, store.path)
        own = _time(personid, "replay", folder / "bag", "--json", *on_store)
        files = folder / "bag", folder / "job.npz", model_path(YUNET), model_path(SFACE)
        peer = _time(sys.executable, company.PEERS / "bag.py", *files)
        yield "personid replay", f"{own:.1f}", f"{peer:.1f}", f"{peer / own:.1f}x"
        classic = _time(personid, "replay", folder / "bag", "--backend", "classic", *on_store)
        yield "personid replay --backend classic", f"{classic:.1f}", "", ""
        staging = "--faces", company.DATA / "faces/caltech", "--condition", "clean"
        staging += "--voices", company.DATA / "voices/librispeech"
        for count in (32, 320):
            seconds = _time(personid, "evaluate", *staging, "--visits", str(count))
            yield f"personid evaluate, {count} visits", f"{seconds:.1f}", "", ""


def _on_files(personid: Path, folder: Path, store: Path) -> Iterator[tuple[object, ...]]:
    photos = sorted(company.DATA.glob("faces/caltech/p01/*"))
    for count in (2, 20):
        new = "--name", "Jane Miller", "--store", folder / f"{count}.db"
        seconds = _time(personid, "enroll", *photos[:count], *new)
        yield f"personid enroll, {len(photos[:count])} photos", f"{seconds:.1f}", "", ""
    kinds = {
        "photos": "faces/caltech/*/*",
        "recordings": "voices/librispeech/*/*",
        "videos": "audiovisual/grid/*",
    }
    for kind, pattern in kinds.items():
        for count in (1, 10):
            files = sorted(company.DATA.glob(pattern))[:count]
            seconds = _time(personid, "identify", *files, "--store", store)
            yield f"personid identify, {kind}: {len(files)}", f"{seconds:.1f}", "", ""


def _messages() -> Iterator[Message]:
    rng, people, condition = np.random.default_rng(0), company.people(), Condition()
    for number in range(_VISITS):
        face, voice = people[5 * number % len(people)]
        visit = visits.stage(condition, [face], [voice], company.feature_cache().ambience, rng)
        yield from visit.messages(1000 + number * condition.seconds)


def _time(*command: object, repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return float(np.median(times))
