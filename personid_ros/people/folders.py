"""Finds the people in a folder: one sub-folder for each, or files that bear their names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from personid_ros.errors import InputError
from personid_ros.media.files import kind_of

# What Synology, macOS and Windows leave in a folder. Some hold thumbnails of its photos.
_SYSTEM_FOLDERS = {"@eaDir", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
_COPY = re.compile(r"([ _-]*(\(\d{1,2}\)|(?<!\d)\d{1,2}|(?<=[ _])copy))+$", re.IGNORECASE)
# What cameras, phones and people call a file that is not named after anyone.
_NO_NAME = re.compile(
    r"\d|\b(img|dsc|image|photo|picture|pic|selfie|screenshot|scan|video|clip|recording|audio"
    r"|voice|face|front|side|group|team|untitled)\b",
    re.IGNORECASE,
)
_FULL_NAME = re.compile(r"\w\W*[ ,]\W*\w|[\u3400-\u9fff\uac00-\ud7af]{2}")


def person_folders(folder: Path) -> list[Path]:
    """Return the sub-folders, or else the files that bear a name. With neither, it is an error."""
    try:
        entries = sorted(path for path in folder.iterdir() if _is_wanted(path.name))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    if found := [path for path in entries if _is_folder(path)]:
        return found
    named = [path for path in entries if is_media(path.name) and not _NO_NAME.search(owner(path))]
    # Single words alone, such as "left" and "right", are likelier to be one person's files.
    if not any(_FULL_NAME.search(owner(path)) for path in named):
        raise InputError(
            f'{folder}: has no sub-folder for each person, and no file named "First Last"; '
            "if it is one person's, add --name"
        )
    return [path for path in named if owner(path)]


def owner(path: Path) -> str:
    """Return whose folder or file this is: `Jane_Miller (2).jpg` is Jane Miller's."""
    return path.name if _is_folder(path) else _COPY.sub("", path.stem).replace("_", " ")


def media_in(path: Path) -> Iterator[Path]:
    """Yield the photos, recordings and videos at or below `path`, in order of name.

    Links are followed, but never back up the tree. A folder that cannot be listed is yielded
    itself, so that reading it gives the error and the other files still count.
    """
    above = {parent for form in (path.absolute(), _real(path)) for parent in form.parents}
    return _walk(path, set(map(_real, above)))


def is_media(name: str) -> bool:
    """Whether a file of this name is meant for enrolment, and is no stray one."""
    return _is_wanted(name) and kind_of(name) is not None


def _walk(path: Path, visited: set[Path]) -> Iterator[Path]:
    if (real := _real(path)) in visited:
        return
    visited.add(real)
    try:
        entries = sorted(entry for entry in path.iterdir() if _is_wanted(entry.name))
    except OSError:
        yield path
        return
    folders = [entry for entry in entries if _is_folder(entry)]
    yield from (entry for entry in entries if is_media(entry.name) and entry not in folders)
    for folder in folders:
        yield from _walk(folder, visited)


def _is_folder(path: Path) -> bool:
    """A link that leads nowhere counts, unless it is named as a file: it must not go unnoticed."""
    if os.path.exists(path):  # noqa: PTH110 - Path's own raise where permission is lacking
        return os.path.isdir(path)  # noqa: PTH112
    return os.path.islink(path) and not path.suffix  # noqa: PTH114


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and name not in _SYSTEM_FOLDERS
