"""Counts the errors of enrolment's checks on real people.

The limits in `personid_ros/people/duplicate_check.py` were chosen on these same people.
"""

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks.company import DATA
from personid_ros.errors import InputError
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.people import screening
from personid_ros.people.enrollment import Enroller
from personid_ros.people.extraction import EncoderFor, ExtractedSample, extract_samples
from personid_ros.people.names import name_key
from personid_ros.people.store import Store
from personid_ros.values import MODALITIES
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions

HEADER = (
    "Back end",
    "Data",
    "People enrolled",
    "Own files left out",
    "Wrong file left out",
    "Known, new name: refused",
    "Known, own name: one record",
    "Namesake: two records",
)
_TRIALS = 6

Files = list[Path]
Reader = Callable[[Path], list[ExtractedSample] | InputError]


def rows(
    backends: tuple[str, ...] = ("neural", "classic"), data: Path = DATA
) -> list[tuple[object, ...]]:
    """Enrol everyone into one store, then try the mistakes that users make."""
    found = []
    for backend in backends:
        encoders = {
            "face": load_face_encoder(FaceOptions(face_backend=backend)),
            "voice": load_voice_encoder(VoiceOptions(voice_backend=backend)),
        }
        read = _reader(encoders.__getitem__)
        with (
            tempfile.TemporaryDirectory() as scratch,
            patch.object(screening, "extract_samples", lambda path, *_: _raising(read(path))),  # noqa: B023
        ):
            found += [(backend, *row) for row in _run(data, Path(scratch), encoders.get, read)]
    return found


def _reader(encoder_for: EncoderFor) -> Reader:
    @cache
    def read_once(path: Path) -> list[ExtractedSample] | InputError:
        try:
            return extract_samples(path, encoder_for, MODALITIES)
        except InputError as error:
            return error

    return read_once


def _raising(result: list[ExtractedSample] | InputError) -> list[ExtractedSample]:
    if isinstance(result, InputError):
        raise result
    return result


def _run(data: Path, scratch: Path, encoder_for: EncoderFor, read: Reader) -> Iterator[tuple]:
    def folders(pattern: str) -> dict[str, Files]:
        paths = sorted(data.glob(pattern))
        return {path.stem: sorted(path.iterdir()) if path.is_dir() else [path] for path in paths}

    sets = {
        "Caltech": folders("faces/caltech/*"),
        "Yale B": folders("faces/yaleb/*"),
        "GRID": folders("audiovisual/grid/*"),
        "Voices": folders("voices/*/*"),
    }
    names = {name_key(name) for people in sets.values() for name in people}
    everyone = Enroller(Store(scratch / "everyone.db"), encoder_for)
    for title, people in sets.items():
        usable = {
            name: [file for file in files if isinstance(read(file), list)]
            for name, files in people.items()
        }
        outcomes = [everyone.enroll(name, files, company=names) for name, files in people.items()]
        notes = [note for outcome in outcomes for note in outcome.notes]
        yield (
            title,
            f"{sum(outcome.status == 'enrolled' for outcome in outcomes)}/{len(people)}",
            f"{sum(': it has someone' in note for note in notes)}/{sum(map(len, usable.values()))}",
            *_mistakes(
                [files for files in usable.values() if len(files) >= 4], scratch, encoder_for
            ),
        )


def _mistakes(people: list[Files], scratch: Path, encoder_for: EncoderFor) -> list[str]:
    """Enrol up to three files of a person, then bring other files of theirs or a stranger's."""
    draw, right = random.Random(0), Counter()
    for files in people * _TRIALS:
        shuffled = draw.sample(files, len(files))
        half = min(3, len(files) // 2)
        first, later = shuffled[:half], shuffled[half : 2 * half]
        stranger = draw.sample(draw.choice([one for one in people if one is not files]), half)
        mixed = screening.screen([*shuffled[:3], stranger[0]], encoder_for, MODALITIES)
        right[0] += any(str(stranger[0]) in line for line in [*mixed.left_out, mixed.undecided])
        trials = ("B", later, ["failed"]), ("A", later, ["updated", "unchanged"])
        for column, (name, brought, hoped) in enumerate([*trials, ("A", stranger, ["enrolled"])]):
            (path := scratch / "trial.db").unlink(missing_ok=True)
            enroller = Enroller(Store(path), encoder_for)
            if enroller.enroll("A", first).person:
                right[column + 1] += enroller.enroll(name, brought).status in hoped
    return [f"{right[column]}/{len(people) * _TRIALS}" if people else "" for column in range(4)]
