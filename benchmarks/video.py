"""Processor time for each frame, beside stock pipelines that work on every frame."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks import company
from personid_ros import topics
from personid_ros.core.encoder import unit
from personid_ros.evaluation.simulation.conditions import CONDITIONS
from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.media.images import read_photo
from personid_ros.media.video import read_frames
from personid_ros.models.catalog import SFACE, YUNET
from personid_ros.models.download import model_path
from personid_ros.models.rewrite import plain_floats
from personid_ros.values import Frame, Gallery, Person, Pixels, Reset, Templates

HEADER = ("Job", "ms", "Right", "Peer", "Peer's ms", "Peer's right", "Ratio")
_VISIT = 6.0
_PEER_FRAMES = 24  # a peer's cost is the same for every frame, so it gets an even sample
_VGA, _FULL_HD = (480, 640), (1080, 1920)


@dataclass(frozen=True)
class _Shot:
    stamp: float
    draw: Callable[[], Pixels]
    known: tuple[int, ...] = ()
    alone: bool = False  # an unrelated still


def rows() -> Iterator[tuple[object, ...]]:
    """`Right` is the share of frames in which exactly the enrolled people in view are named."""
    jobs = {
        "One moving face, 640x480, 10 Hz": _visits(10, _VGA, 1),
        "One moving face, 640x480, 30 Hz": _visits(30, _VGA, 1),
        "Real video of a talking stranger, 25 Hz": _talking(),
        "One moving face, 1080p, 10 Hz": _visits(10, _FULL_HD, 1),
        "Five faces, 640x480, 10 Hz": _visits(10, _VGA, 5),
        "One far, dim face, 10 Hz": _visits(10, _VGA, 1, CONDITIONS["poor-image"].look),
        "An empty room, 10 Hz": _visits(10, _VGA, 0),
        "Unrelated stills": _stills(),
    }
    gallery = company.gallery()
    with tempfile.TemporaryDirectory() as folder:
        floats = Path(folder, "sface.onnx")
        floats.write_bytes(plain_floats(model_path(SFACE)))
        for job, shots in jobs.items():
            cost, named = _own(shots, gallery)
            step = max(len(shots) // _PEER_FRAMES, 1)
            sample = slice(step // 2, None, step)
            own = job, f"{1000 * cost:.2f}", _right(shots[sample], named[sample])
            for peer in _peers(shots[sample], Path(folder, "job.npz"), floats):
                theirs = f"{1000 * peer['seconds']:.1f}", _right(shots[sample], peer["named"])
                yield *own, peer["name"], *theirs, f"{peer['seconds'] / cost:.1f}x"
    shots = next(iter(jobs.values()))
    few, _ = _own(shots, _padded(gallery, 25))
    cost, named = _own(shots, _padded(gallery, 10_000))
    beside = "25 enrolled", f"{1000 * few:.2f}", "", f"takes {cost / few:.2f}x"
    yield "10,000 enrolled (random templates)", f"{1000 * cost:.2f}", _right(shots, named), *beside
    cost, named = _own(shots, company.gallery("classic"), "classic")
    yield "Classic back end, 10 Hz", f"{1000 * cost:.2f}", _right(shots, named), "", "", "", ""


def _visits(rate: int, shape: tuple[int, int], faces: int, look: Look | None = None) -> list[_Shot]:
    """Four visits, one after another, by known people and strangers in turn."""
    rng, people = np.random.default_rng(1), company.people()
    shots = []
    for visit, first in enumerate((0, 6, 3, 9) if faces < 2 else (0, 3)):
        figures = [
            Figure(people[first + n][0].even[0], size, 0, _VISIT, places)
            for n in range(faces)
            for size in [np.mean(look.sizes) if look else shape[0] / 3.2 if faces == 1 else 66]
            for places in [(0.35, 0.65) if faces == 1 else ((n + 0.5) / faces,) * 2]
        ]
        camera = Camera(figures, look or Look(), rng, shape=shape)
        known = tuple(n for n in range(first, first + faces) if n < company.ENROLLED)
        times = (np.arange(round(_VISIT * rate)) / rate).tolist()
        shots += [_Shot(visit * _VISIT + t, partial(camera.frame, t), known) for t in times]
    return shots


def _talking() -> list[_Shot]:
    frames = []
    for clip in sorted((company.DATA / "audiovisual/grid").iterdir())[5:]:
        forwards = [frame.decode() for frame in read_frames(clip)]
        frames += forwards + forwards[::-1]
    return [_Shot(n / 25, partial(cv2.resize, one, _VGA[::-1])) for n, one in enumerate(frames)]


def _stills() -> list[_Shot]:
    return [
        _Shot(0.0, partial(read_photo, portrait.path), (n,) * (n < company.ENROLLED), alone=True)
        for n, (face, _) in enumerate(company.people())
        for portrait in face.even[:2]
    ]


def _own(
    shots: list[_Shot], gallery: Gallery, backend: str = "neural"
) -> tuple[float, list[list[int]]]:
    pipeline = company.pipeline(gallery, backend)
    pipeline.send(topics.IMAGE(Frame(-100.0, shots[0].draw)), -100.0)
    spent, named, present = 0.0, [], ()
    for shot in shots:
        pixels = shot.draw()
        start = time.process_time()
        if shot.alone:
            pipeline.send(topics.RESET(Reset(shot.stamp)))
        frame = Frame(shot.stamp, lambda pixels=pixels: pixels)
        published = pipeline.send(topics.IMAGE(frame), shot.stamp)
        spent += time.process_time() - start
        for topic, value in published:
            present = value.people if topic is topics.PEOPLE else present
        named.append([int(one.person_id[1:]) for one in present if one.status == "known"])
    return spent / len(shots), named


def _peers(shots: list[_Shot], job: Path, floats: Path) -> Iterator[dict]:
    np.savez(job, frames=np.array([shot.draw() for shot in shots]), **company.peer_enrolment())
    # A peer's environment must not inherit the ROS libraries of this one.
    environment = {name: x for name, x in os.environ.items() if name != "LD_LIBRARY_PATH"}
    for kind in ("opencv", "dlib"):
        python = Path(sys.prefix, "peers", kind, "bin/python")
        if python.exists():
            command = [python, company.PEERS / "faces.py", kind, job, model_path(YUNET), floats]
            done = subprocess.run(command, capture_output=True, check=True, env=environment)
            yield json.loads(done.stdout)


def _right(shots: list[_Shot], named: list[list[int]]) -> str:
    right = [sorted(names) == list(shot.known) for shot, names in zip(shots, named, strict=True)]
    return f"{np.mean(right):.0%}"


def _padded(gallery: Gallery, size: int) -> Gallery:
    rng, first = np.random.default_rng(0), len(gallery.people)
    owners = np.repeat(np.arange(first, size, dtype=np.int32), 3)
    extra = (Person(f"p{n}", f"N{n}", has_face=True, has_voice=True) for n in range(first, size))
    templates = {
        key: Templates(
            np.concatenate([own.owners, owners]),
            np.vstack([own.vectors, unit(rng.normal(size=(len(owners), own.vectors.shape[1])))]),
        )
        for key, own in gallery.templates.items()
    }
    return replace(gallery, people=(*gallery.people, *extra), templates=templates)
