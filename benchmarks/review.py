"""Counts what `personid people check` flags on real people, rightly and wrongly.

Each person is stored with three samples. The faults are then planted, one kind at a time. The
limits on blur and darkness were chosen on Caltech, and those on similarity are enrolment's.
"""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2

from benchmarks.company import DATA
from personid_ros.core.encoder import Encoder
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.photo import faces_in
from personid_ros.media.audio import read_recording
from personid_ros.media.images import read_photo
from personid_ros.people.review import Reviewer
from personid_ros.people.samples import samples_of
from personid_ros.people.store import Store
from personid_ros.values import Sample
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.recording import speech_in

HEADER = (
    "Back end",
    "Data",
    "Sound enrolment flagged",
    "Duplicate found",
    "Someone else's sample found",
    "Blurred enrolment found",
)
_SETS = {"Caltech": "faces/caltech", "Yale B": "faces/yaleb", "LibriSpeech": "voices/librispeech"}
_EACH = 3
_BLUR = 6.0  # pixels of the aligned crop


def rows(backends: tuple[str, ...] = ("neural", "classic")) -> Iterator[tuple[object, ...]]:
    """Try each back end on each set."""
    for backend in backends:
        face = load_face_encoder(FaceOptions(face_backend=backend))
        voice = load_voice_encoder(VoiceOptions(voice_backend=backend))
        for label, folder in _SETS.items():
            encoder = face if folder.startswith("faces") else voice
            read = (_samples(encoder, one) for one in sorted((DATA / folder).iterdir()))
            found = (list(islice(samples, 2 * _EACH)) for samples in read)
            yield backend, label, *_trials(encoder, [one for one in found if len(one) > _EACH])


def _samples(encoder: Encoder, folder: Path) -> Iterator[Sample]:
    files = sorted(folder.iterdir())
    for file in files[:: max(len(files) // 8, 1)]:  # from all of a person's sittings
        if encoder.modality == "face":
            yield from (face.sample for face in faces_in(encoder, read_photo(file), limit=1))
        else:
            yield from speech_in(encoder, read_recording(file))[:2]


def _trials(encoder: Encoder, people: list[list[Sample]]) -> Iterator[str]:
    count, sound = len(people), [own[:_EACH] for own in people]
    yield f"{len({person for _, person, _ in _flags(encoder, sound)})}/{count}"
    flags = _flags(encoder, sound + [own[_EACH:] for own in people])
    yield f"{sum(('duplicate', n, n + count) in flags for n in range(count))}/{count}"
    mixed = [[*own, people[n - 1][_EACH]] for n, own in enumerate(sound)]
    flags = _flags(encoder, mixed)
    yield f"{sum(('mismatch', n, _EACH) in flags for n in range(count))}/{count}"
    if encoder.modality == "voice":
        yield ""
        return
    crops = (cv2.GaussianBlur(own[0].data, (0, 0), _BLUR) for own in people)
    blurred = [[replace(people[0][0], data=crop, vector=encoder.encode(crop))] for crop in crops]
    yield f"{sum(kind == 'poor' for kind, _, _ in _flags(encoder, blurred))}/{count}"


def _flags(encoder: Encoder, records: Sequence[list[Sample]]) -> set[tuple[str, int, int | None]]:
    """Each concern's kind, its record, and the other record or the sample's place in its own."""
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(Path(scratch, "people.db"))
        with store.transaction():
            ids = [store.add("Person", str(n), own).person_id for n, own in enumerate(records)]
        index = {one: n for n, one in enumerate(ids)}
        first = {one: min(kept.sample_id for kept in samples_of(store, one)) for one in ids}
        return {
            (
                one.kind,
                index[one.person_id],
                one.sample_id - first[one.person_id] if one.sample_id else index.get(one.other_id),
            )
            for one in Reviewer(store, lambda _: encoder).review()
        }
