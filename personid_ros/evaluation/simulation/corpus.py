"""The faces and voices that visits are staged from, split into enrolment and test material."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from personid_ros.core.encoder import Encoder
from personid_ros.errors import InputError
from personid_ros.face.photo import faces_in
from personid_ros.media.audio import read_recording
from personid_ros.media.files import kind_of
from personid_ros.media.images import read_photo
from personid_ros.values import SAMPLE_RATE, Box, Floats, Pixels, Sound
from personid_ros.voice.turns import TurnFinder

ENROLLED_PHOTOS = 3
ENROLLED_SECONDS = 10
_SIDE_LIT = 0.45
_WHOLE_HEAD = 1.1
_SHORTEST_TEST = 2 * SAMPLE_RATE
_HEAD = 0.85  # face sizes from a face's centre to the edge of its cut-out


@dataclass(frozen=True, eq=False)
class Portrait:
    """A head cut out of a photo, with its face's centre and size in the cut-out."""

    path: Path
    pixels: Pixels
    x: float
    y: float
    size: float


@dataclass(frozen=True, eq=False)
class FaceSet:
    """One person's photos. `side_lit` may be empty."""

    name: str
    enrolled: tuple[Portrait, ...]
    even: tuple[Portrait, ...]
    side_lit: tuple[Portrait, ...]

    @property
    def tight(self) -> bool:
        """Whether the photos are cropped inside the head. Made small, those look like no face."""
        return bool(np.median([len(one.pixels) / one.size for one in self.even]) < _WHOLE_HEAD)


@dataclass(frozen=True, eq=False)
class VoiceSet:
    """One person's speech. `test` has no pauses, and is empty for a background voice."""

    name: str
    enrolled: Floats
    test: Floats


def read_faces(folder: Path, encoder: Encoder, *, most: int = 24) -> FaceSet | None:
    """Read up to `most` of one person's photos; None if too few show an evenly lit face."""
    paths = files_in(folder, "photo")
    even: list[Portrait] = []
    side_lit: list[Portrait] = []
    for path in paths[:: -(-len(paths) // most) or 1]:
        pixels = read_photo(path)
        for face in faces_in(encoder, pixels, limit=1):
            portrait = cut_out(path, pixels, *centre_of(face.box, pixels))
            (side_lit if face.quality["Side"] > _SIDE_LIT else even).append(portrait)
    if len(even) <= ENROLLED_PHOTOS:
        return None
    return FaceSet(
        folder.name, (*even[:ENROLLED_PHOTOS],), (*even[ENROLLED_PHOTOS:],), (*side_lit,)
    )


def read_voice(folder: Path) -> VoiceSet | None:
    """Read one person's recordings; None if there is too little speech to test on.

    Files named `SPEAKER-CHAPTER-N` are enrolled on one chapter, and tested on the others.
    """
    chapters: dict[str, list[Floats]] = {}
    for path in files_in(folder, "recording"):
        chapters.setdefault(path.stem.rpartition("-")[0], []).append(read_recording(path))
    length = ENROLLED_SECONDS * SAMPLE_RATE
    repeats = sorted(
        map(np.concatenate, chapters.values()), key=lambda t: (len(t) < length, len(t))
    )
    if not repeats:
        return None
    test = _without_pauses(np.concatenate(repeats[1:] or [repeats[0][length:]]))
    return VoiceSet(folder.name, repeats[0][:length], test) if len(test) >= _SHORTEST_TEST else None


def read_background(folder: Path) -> Iterator[VoiceSet]:
    """Read a folder with one recording for each of many people."""
    for path in files_in(folder, "recording"):
        samples = read_recording(path)
        yield VoiceSet(path.stem, samples[: ENROLLED_SECONDS * SAMPLE_RATE], samples[:0])


def people_in(folders: Iterable[Path]) -> list[Path]:
    """The sub-folders, one for each person."""
    return [
        path
        for folder in folders
        for path in _listing(folder)
        if path.is_dir() and not path.name.startswith(".")
    ]


def files_in(folder: Path, kind: str) -> list[Path]:
    """The photos, recordings or videos in a folder."""
    return [path for path in _listing(folder) if kind_of(path) == kind]


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error


def centre_of(box: Box, pixels: Pixels) -> tuple[float, float, float]:
    """A face's centre and size, in pixels."""
    height, width = pixels.shape[:2]
    x, y = (box.x + box.width / 2) * width, (box.y + box.height / 2) * height
    return x, y, (box.width * width * box.height * height) ** 0.5


def cut_out(path: Path, pixels: Pixels, x: float, y: float, size: float) -> Portrait:
    """Cut out the head around a face."""
    left, top = max(round(x - _HEAD * size), 0), max(round(y - _HEAD * size), 0)
    head = pixels[top : round(y + _HEAD * size), left : round(x + _HEAD * size)]
    scale = min(256 / size, 1.0)
    head = np.asarray(cv2.resize(head, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return Portrait(path, head, (x - left) * scale, (y - top) * scale, size * scale)


def _without_pauses(samples: Floats) -> Floats:
    finder = TurnFinder(gap=0.15, longest=float("inf"))
    turns = [*finder.hear(Sound(0.0, samples)), *finder.flush()]
    return np.concatenate([samples[:0], *(turn.samples for turn in turns)])
