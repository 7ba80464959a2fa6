"""The faces and the speech that one file offers for enrolment."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from personid_ros.core.encoder import Encoder
from personid_ros.errors import InputError
from personid_ros.media.files import Kind, kind_of, reading
from personid_ros.values import MODALITIES, SAMPLE_RATE, Floats, Modality, Pixels, Sample

# Gives a modality's encoder, so that a model is loaded only if some file needs it.
EncoderFor: TypeAlias = Callable[[Modality], Encoder]

_MODALITIES_OF: dict[Kind, tuple[Modality, ...]] = {
    "photo": ("face",),
    "recording": ("voice",),
    "video": MODALITIES,
}
# A second face narrower than this share of the first is a passer-by or a poster.
_COMPANION = 0.5
_FRAME_STEP = 0.4
_MOST_FRAMES = 24
_SPEECH_WINDOW = 60 * SAMPLE_RATE
_MOST_PIECES = 24
_LEAST_SHARE = 0.05
_GOOD_PIECE = 2 * SAMPLE_RATE

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class InMemory:
    """A frame, or mono audio at `SAMPLE_RATE`, in place of a file."""

    label: str
    data: NDArray[Any]

    def __str__(self) -> str:
        """What messages call it."""
        return self.label


Source: TypeAlias = Path | InMemory


@dataclass(frozen=True, eq=False)
class ExtractedSample:
    """A sample from a file. `quality_score` is about 1 for a flawless one, and lower otherwise."""

    path: Source
    sample: Sample
    quality_score: float


class NothingToLearnError(InputError):
    """A file that could be read, but that shows no one person and holds no speech."""


def extract_samples(
    path: Source, encoder_for: EncoderFor, consent: Collection[Modality]
) -> list[ExtractedSample]:
    """Return what a file offers in the modalities agreed to. Any `InputError` names the file."""
    if isinstance(path, InMemory):
        kind: Kind | None = "photo" if path.data.ndim > 1 else "recording"
    elif (kind := kind_of(path)) is None:
        with reading(path):
            raise InputError("its name is not that of a photo, a recording or a video")
    assert kind  # noqa: S101 - refused above
    wanted = [modality for modality in _MODALITIES_OF[kind] if modality in consent]
    if not wanted:
        raise NothingToLearnError(f"{path}: no {_MODALITIES_OF[kind][0]} is to be kept")
    views = list(islice(_views(path, encoder_for), _MOST_FRAMES)) if "face" in wanted else []
    found = [faces[0] for faces in views if len(faces) == 1]
    if 2 * len(found) < len(views):
        raise NothingToLearnError(f"{path}: it is a group {kind}, with more than one face")
    if "voice" in wanted and (
        kind == "recording" or (isinstance(path, Path) and _has(path, "sound"))
    ):
        found += _speech(path, encoder_for)
    if not found:
        lacking = " or ".join("face" if modality == "face" else "speech" for modality in wanted)
        raise NothingToLearnError(f"{path}: no {lacking} was found in it")
    return found


def _views(path: Source, encoder_for: EncoderFor) -> Iterator[list[ExtractedSample]]:
    from personid_ros.face.photo import faces_in
    from personid_ros.media.images import read_photo

    if isinstance(path, InMemory):
        pictures: Iterable[Pixels] = [path.data]
    else:
        pictures = [read_photo(path)] if kind_of(path) == "photo" else _stills(path)
    said = {0}
    for pixels in pictures:
        if faces := faces_in(encoder_for("face"), pixels, limit=2):
            if (rotation := faces[0].rotation) not in said:
                said.add(rotation)
                _log.info("%r is not upright; turning it %d degrees clockwise", str(path), rotation)
            yield [
                ExtractedSample(path, face.sample, face.quality_score)
                for face in faces
                if face.box.width >= _COMPANION * faces[0].box.width
            ]


def _stills(path: Path) -> Iterator[Pixels]:
    from personid_ros.media.video import read_frames

    due = 0.0
    for frame in read_frames(path) if _has(path, "pictures") else ():
        if frame.stamp >= due:
            due = frame.stamp + _FRAME_STEP
            yield frame.decode()


def _speech(path: Source, encoder_for: EncoderFor) -> list[ExtractedSample]:
    from personid_ros.media.audio import read_recording
    from personid_ros.voice.recording import speech_in

    sound: Floats = path.data if isinstance(path, InMemory) else read_recording(path)
    encoder = encoder_for("voice")
    pieces = (
        ExtractedSample(path, piece, min(len(piece.data) / _GOOD_PIECE, 1.0))
        for start in range(0, len(sound), _SPEECH_WINDOW)
        for piece in speech_in(encoder, sound[start : start + _SPEECH_WINDOW])
    )
    found = list(islice(pieces, _MOST_PIECES))
    # Minutes of noise fool the detector for a moment.
    heard = sum(len(extract.sample.data) for extract in found)
    return found if heard >= min(_GOOD_PIECE, _LEAST_SHARE * len(sound)) else []


def _has(video: Path, stream: str) -> bool:
    from personid_ros.media.container import streams_in

    return bool(getattr(streams_in(video), stream))
