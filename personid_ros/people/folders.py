"""Finds the people in a folder that has one sub-folder for each."""

import os
from collections.abc import Iterator
from pathlib import Path

from personid_ros.errors import InputError
from personid_ros.media.files import kind_of

# What Synology, macOS and Windows leave in a folder. Some hold thumbnails of its photos.
_SYSTEM_FOLDERS = {"@eaDir", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


def person_folders(folder: Path) -> list[Path]:
    """Return the sub-folders, or raise `InputError` if there are none."""
    try:
        found = sorted(path for path in folder.iterdir() if path.is_dir() and _is_wanted(path.name))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    if not found:
        raise InputError(
            f"{folder}: has no sub-folder for each person; if it is one person's, add --name"
        )
    return found


def media_in(folder: Path) -> Iterator[Path]:
    """Yield the photos, recordings and videos in a folder and below it, in order of name."""
    for parent, folders, files in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(filter(_is_wanted, folders))
        yield from (Path(parent, name) for name in sorted(files) if is_media(name))


def is_media(name: str) -> bool:
    """Whether a file of this name is meant for enrolment, and is no stray one."""
    return _is_wanted(name) and kind_of(name) is not None


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name not in _SYSTEM_FOLDERS


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")
