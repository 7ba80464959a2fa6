"""Times enrolment and the store, small and large.

Enrolment runs the real models on real photos and speech. The large stores repeat one made-up
person's samples, since the store's cost does not depend on what they show.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.company import DATA
from personid_ros.core.encoder import unit
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.people.enrollment import Enroller
from personid_ros.people.folders import person_folders
from personid_ros.people.store import Store
from personid_ros.people.transfer import export_people, import_people
from personid_ros.values import SAMPLE_RATE, Sample
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions

HEADER = ("Job", "People", "Processor, ms", "Wall, ms")

Timing = tuple[str, int, tuple[float, float]]


def rows(
    sizes: tuple[int, ...] = (25, 1000, 10_000),
    folders: tuple[int, ...] = (100, 1000),
    data: Path = DATA,
) -> list[tuple[object, ...]]:
    """Time each job. The wall time includes waits for the disk. 10,000 people need 3 GB."""
    timings: list[Timing] = []
    for backend in ("neural", "classic"):
        timings += _enrollment(backend, folders, data)
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            timings += _store_jobs(Path(scratch), size)
    return [(job, size, f"{cpu:.1f}", f"{wall:.1f}") for job, size, (cpu, wall) in timings]


def _enrollment(backend: str, sizes: tuple[int, ...], data: Path) -> Iterator[Timing]:
    encoders = {
        "face": load_face_encoder(FaceOptions(face_backend=backend)),
        "voice": load_voice_encoder(VoiceOptions(voice_backend=backend)),
    }
    photos = [min(folder.iterdir()) for folder in sorted(data.glob("faces/caltech/*"))]
    one = [*sorted(photos[0].parent.iterdir())[:3], min(data.glob("voices/background/*"))]
    with tempfile.TemporaryDirectory() as scratch:
        enroller = Enroller(Store(Path(scratch, "one.db")), encoders.__getitem__, new=True)
        job = f"enrol 3 photos and 8 s of speech, {backend}"
        yield job, 1, _timed(lambda: enroller.from_files("Jane Miller", one), repeats=3)
        for size in sizes:
            root = Path(scratch, str(size))
            for number in range(size):
                (folder := root / f"Person {number}").mkdir(parents=True)
                (folder / "photo.jpg").symlink_to(photos[number % len(photos)])
            store = Store(root / "people.db")
            cost = _timed(partial(_enroll_folder, store, root, _Scrambled(encoders["face"])))
            yield f"enrol a folder, a photo each, {backend}", store.count(), cost


def _enroll_folder(store: Store, root: Path, encoder: "_Scrambled") -> None:
    for _ in Enroller(store, lambda _: encoder).from_folders(person_folders(root)):
        encoder.seed += 1


class _Scrambled:
    """A real encoder whose vectors change sign at random, so that one face is many people."""

    def __init__(self, encoder: object) -> None:
        self._encoder, self.seed = encoder, 0

    def __getattr__(self, name: str) -> object:
        return getattr(self._encoder, name)

    def assess(self, crop: np.ndarray) -> tuple[np.ndarray, float]:
        vector, faint = self._encoder.assess(crop)
        signs = np.random.default_rng(self.seed).choice(np.float32([-1, 1]), len(vector))
        return vector * signs, faint


def _store_jobs(scratch: Path, size: int) -> Iterator[Timing]:
    draw = np.random.default_rng(0)
    crops, speech = draw.integers(0, 256, (3, 112, 112, 3), np.uint8), draw.random(SAMPLE_RATE)
    samples = [Sample("face", crop, "face", unit(draw.normal(size=128))) for crop in crops]
    samples.append(Sample("voice", np.float32(speech), "voice", unit(draw.normal(size=192))))
    store = Store(scratch / "people.db")
    for number in range(size):
        store.add("Person", str(number), samples)
    people, export = list(store.people()), scratch / "export.db"
    command = [sys.executable, "-m", "personid_ros.cli", "people", "list", "--store", store.path]
    jobs = {
        "add one": lambda: store.add("Jane", "Miller", samples),
        "poll the revision": store.revision,
        "load the gallery": lambda: store.read_gallery(["face", "voice"]),
        "`personid people list`": lambda: subprocess.check_output(command),
        "forget one": lambda: store.forget(people.pop().person_id),
    }
    for job, run in jobs.items():
        yield job, size, _timed(run, repeats=5)
    yield "export", size, _timed(lambda: export_people(store, export, store.people()))
    store.path.unlink()
    yield "import", size, _timed(lambda: import_people(store, export))


def _timed(job: Callable[[], object], repeats: int = 1) -> tuple[float, float]:
    costs = []
    for _ in range(repeats):
        began = _clocks()
        job()
        costs.append(_clocks() - began)
    return tuple(1000 * np.median(costs, axis=0))


def _clocks() -> np.ndarray:
    children = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return np.array([time.process_time() + children, time.perf_counter()])
