"""The people whom visits are staged with, and how they are kept apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from personid_ros.core.encoder import Encoder
from personid_ros.core.progress import Progress, quietly
from personid_ros.errors import InputError
from personid_ros.evaluation.simulation import corpus
from personid_ros.evaluation.simulation.corpus import FaceSet, VoiceSet

_FEWEST = 3  # a visitor, a second person, and someone else in the store


@dataclass(frozen=True)
class Dataset:
    """Faces and voices, paired at random for each visit. `extras` only fill the store."""

    faces: tuple[FaceSet, ...]
    voices: tuple[VoiceSet, ...]
    extras: tuple[VoiceSet, ...] = ()

    def __post_init__(self) -> None:
        """Refuse a dataset that is too small to stage with."""
        if min(len(self.faces), len(self.voices)) < _FEWEST:
            raise InputError(
                f"staging needs {_FEWEST} people with {corpus.ENROLLED_PHOTOS + 1} photos and "
                f"{_FEWEST} with {corpus.ENROLLED_SECONDS + 5} s of speech, twice that to "
                f"cross-validate; there are {len(self.faces)} and {len(self.voices)}"
            )

    def for_fitting(self, half: int | None = None) -> "Dataset":
        """Half of the people, or all, with the half of the extras that fitting may use."""
        return self._part(half, self.extras[::2])

    def for_scoring(self, half: int | None = None) -> "Dataset":
        """Half of the people, or all, with the extras that no fitting sees."""
        return self._part(half, self.extras[1::2])

    def _part(self, half: int | None, extras: tuple[VoiceSet, ...]) -> "Dataset":
        part = slice(None) if half is None else slice(half, None, 2)
        return Dataset(self.faces[part], self.voices[part], extras)


def read_dataset(
    faces: Sequence[Path],
    voices: Sequence[Path],
    background: Path | None,
    encoder: Encoder,
    progress: Progress = quietly,
) -> Dataset:
    """Read folders with a sub-folder for each person. Those with too little are left out."""
    photos = (corpus.read_faces(p, encoder) for p in progress(corpus.people_in(faces), "Photos"))
    speech = (corpus.read_voice(p) for p in progress(corpus.people_in(voices), "Recordings"))
    extras = corpus.read_background(background) if background else ()
    return Dataset(tuple(filter(None, photos)), tuple(filter(None, speech)), tuple(extras))
