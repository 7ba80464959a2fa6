"""Reads the WAV files that FFmpeg refuses or misreads: big-endian, or of over 32-bit integers."""

import struct
import warnings
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from personid_ros.errors import InputError
from personid_ros.media.files import reading
from personid_ros.media.limits import MAX_UNUSUAL_WAV_BYTES, check_audio, check_length

_INTEGER, _EXTENSIBLE = 1, 0xFFFE
_HEADER_BYTES = 4096


def is_unusual_wav(path: Path | str) -> bool:
    """Whether the file is one of those."""
    with reading(path), Path(path).open("rb") as file:
        head = file.read(_HEADER_BYTES)
    if head[8:12] != b"WAVE" or (start := head.find(b"fmt ")) < 0:
        return False
    fields = head[start + 8 :].ljust(26, b"\0")
    tag, bits, inner_tag = struct.unpack_from("<H12xH8xH", fields)
    integer = (inner_tag if tag == _EXTENSIBLE else tag) == _INTEGER
    return head.startswith(b"RIFX") or (integer and bits > 32)


def read_unusual_wav(path: Path | str) -> tuple[int, NDArray[Any]]:
    """Return the rate, and the samples with a column for each channel."""
    from scipy.io import wavfile

    with reading(path):
        if Path(path).stat().st_size > MAX_UNUSUAL_WAV_BYTES:
            limit = MAX_UNUSUAL_WAV_BYTES >> 20
            raise InputError(f"it is over the limit of {limit} MB for this kind of WAV")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about chunks of metadata, and a wrong length
                rate, samples = wavfile.read(path)
        except Exception as error:  # SciPy lets many kinds through on a damaged header
            raise InputError("this kind of WAV is not supported, or it is damaged") from error
        if not samples.size:
            raise InputError("its audio is empty or damaged")
        rows = samples.reshape(len(samples), -1)
        check_audio(rate, rows.shape[1])
        check_length(len(rows) / rate)
        return rate, rows
