"""Installs the libraries that a robot lacks, and keeps the versions that it has.

A plain `pip install` would replace NumPy 1.26, which breaks cv_bridge: pgmpy asks for NumPy 2,
though the part that personid uses does not need it. It would also hide the system's OpenCV.
Any arguments go to pip.

Example:
  python3 scripts/install_libraries.py --user --break-system-packages
"""

import subprocess
import sys
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def needed(lines: Iterable[str]) -> dict[str, Requirement]:
    """Read requirements, without those for other platforms and for extras."""
    return {
        each.name: each
        for each in map(Requirement, lines)
        if not each.marker or each.marker.evaluate({"extra": ""})
    }


def held(requirement: Requirement) -> str:
    """Pin a library to its installed version, if that will do. NumPy is pinned regardless."""
    try:
        version = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        version = ""
    if version and (requirement.name == "numpy" or version in requirement.specifier):
        return f"{requirement.name}=={version}"
    return f"{requirement.name}{requirement.specifier}"


def pip(*arguments: str) -> None:
    """Install, or stop with pip's own message."""
    command = [sys.executable, "-m", "pip", "install", "--no-warn-conflicts"]
    if status := subprocess.call([*command, *sys.argv[1:], *arguments]):
        sys.exit(status)


def main() -> None:
    """Install pgmpy alone, and then what it and personid need."""
    project = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text("utf-8"))
    ours = needed(project["project"]["dependencies"])
    if find_spec("cv2"):
        del ours["opencv-python-headless"]
    pip("--no-deps", held(ours.pop("pgmpy")))
    # A new process, since this one may not see a user's site-packages that pip has just made.
    listing = "from importlib.metadata import requires; print(*requires('pgmpy'), sep='\\n')"
    lines = subprocess.check_output([sys.executable, "-c", listing], text=True).splitlines()
    pip(*map(held, (needed(lines) | ours).values()))


if __name__ == "__main__":
    main()
