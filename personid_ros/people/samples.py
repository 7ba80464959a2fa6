"""A person's stored faces and speech, to look at, listen to and remove one by one."""

import io
import os
import wave
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.people import packing
from personid_ros.people.store import Store
from personid_ros.values import SAMPLE_RATE, Modality, Pixels

_SAMPLES = "SELECT sample_id, modality, added_at, data, checksum FROM samples WHERE person_id = ?"
_FIRST_FACE = "AND modality = 'face' ORDER BY sample_id LIMIT 1"
_NO_SUCH_SAMPLE = "that person has no such sample"
_LARGEST_ID = 2**63 - 1


class StoredSample(NamedTuple):
    """An aligned face or a piece of speech. `added_at` is in UTC."""

    sample_id: int
    modality: Modality
    added_at: str
    data: NDArray[Any]

    @property
    def seconds(self) -> float:
        """How long it lasts; 0 for a face."""
        return len(self.data) / SAMPLE_RATE if self.modality == "voice" else 0.0

    @property
    def filename(self) -> str:
        """The name for `as_file`'s bytes."""
        return f"{self.modality}-{self.sample_id}.{'png' if self.modality == 'face' else 'wav'}"

    def as_file(self) -> bytes:
        """Return it as a PNG or a 16-bit WAV file."""
        buffer = io.BytesIO()
        if self.modality == "face":
            from PIL import Image

            Image.fromarray(self.data[:, :, ::-1]).save(buffer, "PNG", compress_level=0)
        else:
            with wave.open(buffer, "wb") as file:
                file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
                file.writeframes((np.clip(self.data, -1, 1) * 32767).astype(np.int16).tobytes())
        return buffer.getvalue()

    def save(self, folder: Path) -> Path:
        """Write it to a new file in `folder`, which only its owner can read."""
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = folder / self.filename
        try:
            descriptor = os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600)
        except FileExistsError:
            raise InputError(f"{path}: already exists, and is never overwritten") from None
        with os.fdopen(descriptor, "wb") as file:
            file.write(self.as_file())
        return path


def samples_of(store: Store, person_id: str) -> list[StoredSample]:
    """Return a person's faces and then their speech, the earliest first."""
    return _read(store, "ORDER BY modality, sample_id", person_id)


def sample_of(store: Store, person_id: str, sample_id: int | None = None) -> StoredSample:
    """Return one of a person's samples, by default their first face, or raise `InputError`."""
    if sample_id is None:
        found = _read(store, _FIRST_FACE, person_id)
    else:
        fits = 0 < sample_id <= _LARGEST_ID
        found = _read(store, "AND sample_id = ?", person_id, sample_id) if fits else []
    if not found:
        raise InputError(_NO_SUCH_SAMPLE)
    return found[0]


def first_faces(store: Store, person_ids: Sequence[str]) -> dict[str, Pixels]:
    """Return the first face of each of these people who has one."""
    with store.database.reading() as connection:
        found = (
            (person_id, connection.execute(f"{_SAMPLES} {_FIRST_FACE}", (person_id,)).fetchone())
            for person_id in person_ids
        )
        return {owner: packing.unpack_sample("face", *row[3:]) for owner, row in found if row}


def remove_sample(store: Store, person_id: str, sample_id: int) -> StoredSample:
    """Erase one of a person's samples, with its templates, and return it."""
    with store.database.writing() as connection:
        sample = sample_of(store, person_id, sample_id)
        connection.execute("DELETE FROM samples WHERE sample_id = ?", (sample_id,))
        return sample


def _read(store: Store, clause: str, *values: object) -> list[StoredSample]:
    with store.database.reading() as connection:
        found = connection.execute(f"{_SAMPLES} {clause}", values)
        return [
            StoredSample(sample_id, modality, added_at, packing.unpack_sample(modality, *stored))
            for sample_id, modality, added_at, *stored in found
        ]
