"""Errors of position, for real faces that are filmed at known places through simulated lenses."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from personid_ros.evaluation.simulation.corpus import centre_of, cut_out, files_in, people_in
from personid_ros.evaluation.simulation.placement import LENSES, Card, film
from personid_ros.face import search
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.position import Locator
from personid_ros.face.tracker import Tracker
from personid_ros.media.images import read_photo
from personid_ros.values import CameraInfo, Depth, Frame

HEADER = (
    *("Back end", "Lens", "Faces", "Bearing, median / worst (°)"),
    *("Range from size, median / within 15%", "Range from depth, median / worst"),
)
_FACES = Path(__file__).resolve().parents[2] / "shared" / "data" / "faces" / "caltech"
_PUPILS = (0.063, 0.0035)  # metres between them: the adult mean and standard deviation
_PHOTOS, _FRAMES = 2, 4
_REACH = {"plain": (22, 2.5), "barrel": (33, 2.0), "fisheye": (42, 1.6)}  # degrees, and metres


def rows() -> Iterator[list[str]]:
    """One row for each back end and lens."""
    rng, errors = np.random.default_rng(0), defaultdict(list)
    options = {name: FaceOptions(face_backend=name) for name in ("neural", "classic")}
    backends = {name: load_face_encoder(one) for name, one in options.items()}
    for person in people_in([_FACES]):
        pupils = rng.normal(*_PUPILS)
        for path, (name, lens) in product(files_in(person, "photo")[-_PHOTOS:], LENSES.items()):
            pixels, neural = read_photo(path), backends["neural"]
            face = search.confirmed(neural, pixels, search.quick(neural, pixels), [])[0]
            head = cut_out(path, pixels, *centre_of(face.box(pixels), pixels))
            between = np.linalg.norm(face.landmarks[1] - face.landmarks[0]) * head.size / face.size
            widest, farthest = _REACH[name]
            across, down = np.tan(np.radians(rng.uniform(-1, 1, 2) * (widest, widest / 2)))
            place = np.array([across, down, 1]) / math.hypot(across, down, 1)
            card = Card(head, pupils / between, tuple(place * rng.uniform(0.6, farthest)))
            shots = [film([card], lens, rng) for _ in range(_FRAMES)]
            for backend, detector in backends.items():
                locator = Locator(Tracker(detector, options[backend]), options[backend])
                errors[backend, name] += _errors(locator, lens, shots, np.array(card.place))
    for key, found in sorted(errors.items(), reverse=True):
        bearing, size, depth = np.abs(found).T
        yield [
            *(*key, str(len(found))),
            f"{np.median(bearing):.2f} / {bearing.max():.2f}",
            f"{np.median(size):.1%} / {np.mean(size <= 0.15):.0%}",
            f"{np.median(depth):.2%} / {depth.max():.2%}",
        ]


def _errors(locator: Locator, lens: CameraInfo, shots: list, truth: np.ndarray) -> list[tuple]:
    """The errors of the last frame but one, and of the last, which has depth. Empty if unseen."""
    locator.calibrate(lens)
    places = []
    for number, (pixels, depths) in enumerate(shots):
        if number == len(shots) - 1:
            locator.add_depth(Depth(number / 3, depths.copy))
        faces = locator.see(Frame(number / 3, pixels.copy)).tracks.faces
        places.append([one.position for one in faces if one.visible])
    if len(places[-2]) != 1 or len(places[-1]) != 1:
        return []
    (by_size,), (by_depth,), distance = places[-2], places[-1], np.linalg.norm(truth)
    cosine = truth @ (by_size.x, by_size.y, by_size.z) / distance / by_size.distance
    ranges = (one.distance / distance - 1 for one in (by_size, by_depth))
    return [(math.degrees(math.acos(min(cosine, 1.0))), *ranges)]
