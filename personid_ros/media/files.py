"""Tells photos, recordings and videos apart, and names the file in every error."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias

from personid_ros.errors import InputError

Kind: TypeAlias = Literal["photo", "recording", "video"]

_SUFFIXES: dict[Kind, str] = {
    "photo": "jpg jpeg jpe jfif png webp heic heif hif avif bmp dib gif tif tiff jp2 "
    "pbm pgm ppm pnm pxm pam pfm sr ras hdr pic",
    "recording": "wav wave flac mp3 opus ogg oga m4a aac aif aiff aifc au caf amr wma mka weba",
    "video": "mp4 m4v mov mkv webm avi mpg mpeg 3gp 3g2 mts m2ts ts wmv flv ogv",
}
_KINDS = {f".{suffix}": kind for kind, listed in _SUFFIXES.items() for suffix in listed.split()}


def kind_of(path: Path | str) -> Kind | None:
    """Return what a file holds, going by its name, or None for a stray file.

    A `video` may turn out to lack either pictures or sound: see `media.container.streams_in`.
    """
    path = Path(path)
    # macOS leaves a `._NAME.jpg` of metadata beside each file that it copies.
    return None if path.name.startswith("._") else _KINDS.get(path.suffix.lower())


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Check that `path` is a file with something in it, and name it in any error of the block."""
    try:
        _check(Path(path))
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _check(path: Path) -> None:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        os.scandir(path).close()  # one that may not be listed says so
    if not stat.S_ISREG(status.st_mode):
        raise InputError("not a file")
    if not status.st_size:
        raise InputError("the file is empty")
