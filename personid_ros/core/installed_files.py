"""Finds the files that are installed beside the Python package."""

from pathlib import Path

from personid_ros.errors import PersonIdError


def installed_path(name: str) -> Path:
    """Find a file such as `config/paper.yaml`, in a checkout or under pip's or colcon's prefix."""
    parents = Path(__file__).resolve().parents
    for folder in (parents[2], *(parent / "share" / "personid" for parent in parents)):
        if (folder / "package.xml").is_file() and (folder / name).is_file():
            return folder / name
    raise PersonIdError(f"share/personid/{name} is missing: install personid again")
