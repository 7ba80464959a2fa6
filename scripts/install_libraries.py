"""Installs the libraries that a robot lacks, and keeps the versions that it has.

A plain `pip install` would bring NumPy 2, which breaks cv_bridge: pgmpy asks for it, though the
part that personid uses does not need it. It would also hide the system's OpenCV. Any arguments go
to pip.

Example:
  python3 scripts/install_libraries.py --user --break-system-packages
"""

import os
import subprocess
import sys
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

if sys.version_info >= (3, 11):
    import tomllib
else:
    import toml as tomllib  # rosdep has no key for tomli

# Modules built against an older NumPy 1, such as cv_bridge, load with this one.
LAST_NUMPY_1 = "1.26.4"
OVERRIDE = "--break-system-packages"


def needed(lines: Iterable[str]) -> dict[str, Requirement]:
    """Read requirements, without those for other platforms and for extras."""
    return {
        each.name: each
        for each in map(Requirement, lines)
        if not each.marker or each.marker.evaluate({"extra": ""})
    }


def installed(name: str) -> str:
    """Return a library's version, or nothing."""
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""


def held(requirement: Requirement) -> str:
    """Pin a library to its installed version, if that will do. NumPy keeps its major version."""
    version = installed(requirement.name)
    if version and version in requirement.specifier:
        return f"{requirement.name}=={version}"
    if version and requirement.name == "numpy":
        return f"numpy=={max(version, LAST_NUMPY_1, key=Version)}"
    return f"{requirement.name}{requirement.specifier}"


def compatibility_pins() -> list[str]:
    """Keep working those of Ubuntu 22.04's packages that the new libraries would break."""

    def older(name: str, than: str) -> bool:
        return bool(version := installed(name)) and Version(version) < Version(than)

    pins = []
    if older("transforms3d", "0.4.1"):
        pins.append("transforms3d>=0.4.1")  # tf_transformations needs it, and NumPy 1.24 broke it
    if older("pytest", "7"):
        pins.append("anyio<4.12")  # a later one's plugin stops pytest, and so `colcon test`
    return pins


def pip(*arguments: str) -> None:
    """Install, or stop with pip's own message."""
    command = [sys.executable, "-m", "pip", "install", "--no-warn-conflicts"]
    command += [word for word in sys.argv[1:] if word != OVERRIDE]
    # pip 22 refuses the option, and ignores the variable.
    override = {"PIP_BREAK_SYSTEM_PACKAGES": "1"} if OVERRIDE in sys.argv else {}
    if status := subprocess.call([*command, *arguments], env=os.environ | override):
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
    pip(*map(held, (needed(lines) | ours).values()), *compatibility_pins())


if __name__ == "__main__":
    main()
