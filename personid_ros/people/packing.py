"""How samples and templates become bytes in the store, and come back checked."""

import io
import sqlite3
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.values import SAMPLE_RATE, Floats, Modality

_LONGEST_SPEECH = 10 * SAMPLE_RATE
_WIDEST_FACE = 256


def pack_sample(modality: Modality, data: NDArray[Any]) -> bytes:
    """Return a sample as an `.npy` file: a face exactly, and speech in half precision."""
    if not _is_sample(modality, data):
        raise InputError(f"an array of {data.dtype} and shape {data.shape} is no {modality} sample")
    buffer = io.BytesIO()
    stored = np.ascontiguousarray(data, "u1" if modality == "face" else "<f2")
    np.save(buffer, stored, allow_pickle=False)
    return buffer.getvalue()


def unpack_sample(modality: Modality, packed: bytes, checksum: int) -> NDArray[Any]:
    """Undo `pack_sample`."""
    try:
        data = np.lib.format.read_array(io.BytesIO(verified(packed, checksum)), allow_pickle=False)
    except (ValueError, MemoryError):
        raise sqlite3.DatabaseError("a sample is not an array") from None
    if not _is_sample(modality, data):
        raise sqlite3.DatabaseError("a sample has the wrong shape")
    return data if modality == "face" else data.astype(np.float32)


def pack_vector(vector: Floats) -> bytes:
    """Return a template as little-endian floats."""
    if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
        raise InputError("a template must be one row of finite numbers")
    return vector.astype("<f4").tobytes()


def unpack_vectors(packed: Sequence[bytes]) -> Floats:
    """Undo `pack_vector`, giving a row for each template."""
    if not packed:
        return np.empty((0, 0), np.float32)
    if len(set(map(len, packed))) > 1 or len(packed[0]) % 4:
        raise sqlite3.DatabaseError("one encoder's templates differ in length")
    return np.frombuffer(bytearray().join(packed), "<f4").reshape(len(packed), -1)


def name_checksum(first_name: str, last_name: str) -> int:
    """Return the checksum that is stored beside a name."""
    return zlib.crc32(f"{first_name}\n{last_name}".encode())


def verified_name(first_name: str, last_name: str, checksum: int) -> tuple[str, str]:
    """Return a name if it is as it was written."""
    verified(f"{first_name}\n{last_name}".encode(), checksum)
    return first_name, last_name


def verified(packed: bytes, checksum: int) -> bytes:
    """Return `packed` if it is as it was written."""
    if not isinstance(packed, bytes) or zlib.crc32(packed) != checksum:
        raise sqlite3.DatabaseError("a checksum does not match")
    return packed


def _is_sample(modality: Modality, data: NDArray[Any]) -> bool:
    if modality == "face":
        return data.dtype == np.uint8 and data.shape[2:] == (3,) and max(data.shape) <= _WIDEST_FACE
    fits = data.dtype.kind == "f" and data.ndim == 1 and 0 < data.size <= _LONGEST_SPEECH
    return fits and bool(np.abs(data).max() <= np.finfo(np.float16).max)
