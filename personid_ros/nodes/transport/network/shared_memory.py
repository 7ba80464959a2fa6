"""Keeps Fast DDS's shared-memory segments, which hold recent frames, from other users."""

import fcntl
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

import psutil

_FOLDER = Path("/dev/shm")  # noqa: S108 - Fast DDS's choice
_SEGMENT = re.compile(r"fast(rtps|dds)_[0-9a-f]{16}")
# A segment's owner holds an exclusive lock on a file of the same name with this ending.
_LOCK = "_el"
_PRIVATE = 0o600


def make_private() -> None:
    """Close this process's segments to other users. Fast DDS sets their mode past any umask."""
    for held in psutil.Process().open_files():
        segment = Path(held.path.removesuffix(_LOCK))
        if held.path.endswith(_LOCK) and _SEGMENT.fullmatch(segment.name):
            # Fast DDS also opens other programs' locks for a moment, to see if they are alive.
            with suppress(FileNotFoundError, PermissionError):
                segment.chmod(_PRIVATE)


def clear_dead() -> None:
    """Delete what killed nodes left: this user's private segments whose lock nobody holds."""
    for segment in _FOLDER.glob("fast*"):
        with suppress(OSError):
            found = segment.lstat()
            ours = (found.st_uid, stat.S_IMODE(found.st_mode)) == (os.geteuid(), _PRIVATE)
            if ours and _SEGMENT.fullmatch(segment.name):
                _delete_unless_locked(segment)


def _delete_unless_locked(segment: Path) -> None:
    lock = segment.with_name(segment.name + _LOCK)
    # A reader that finds the owner dead deletes the lock, and leaves the segment.
    with suppress(FileNotFoundError), lock.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        lock.unlink()
    segment.unlink()
