"""Finds the files that are installed beside the Python package."""

from pathlib import Path

from personid_ros.errors import InputError


def config_path(name: str) -> Path:
    """Return a file of config/, in a checkout, a pip environment or a colcon workspace."""
    parents = Path(__file__).resolve().parents
    folders = [parents[1], *(parent / "share" / "personid" for parent in parents)]
    for folder in folders:
        if (path := folder / "config" / name).is_file():
            return path
    raise InputError(f"config/{name} is not installed with personid")
