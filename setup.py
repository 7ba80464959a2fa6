"""Builds the messages for pip, with the same CMakeLists.txt that colcon uses."""

import os
import shutil
import sys
import sysconfig
import tempfile
import xml.etree.ElementTree as ET
from importlib.util import find_spec
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
VERSION = ET.parse(ROOT / "package.xml").findtext("version")  # noqa: S314 - our own file
AMENT = find_spec("ament_package")


class WithInterfaces(Distribution):
    """Has binaries and data files, though neither can be listed before the build."""

    def has_ext_modules(self) -> bool:
        """Say yes."""
        return True

    # An editable install asks `has_data`.
    has_data = has_data_files = has_ext_modules


class BuildInterfaces(build_ext):
    """Adds `personid.msg`, its type support libraries and share/personid to the wheel."""

    def run(self) -> None:
        """Install into a staging prefix, then hand its files to setuptools."""
        prefix = Path(self.build_temp, "prefix").resolve()
        shutil.rmtree(prefix, ignore_errors=True)
        self._cmake(prefix)
        modules = next(prefix.glob("**/personid/msg/__init__.py")).parents[1]
        # pip compiles and describes the package itself.
        for leftover in [*prefix.rglob("__pycache__"), *prefix.rglob("*.egg-info")]:
            shutil.rmtree(leftover)
        if self.editable_mode:
            # An editable wheel drops build_lib, and keeps data files.
            site = Path(sysconfig.get_path("platlib")).relative_to(sys.prefix)
            destination = prefix / site / "personid"
            for linked_by_make in ("config", "examples", "launch"):
                shutil.rmtree(prefix / "share" / "personid" / linked_by_make, ignore_errors=True)
        else:
            destination = Path(self.build_lib, "personid")
            shutil.rmtree(destination, ignore_errors=True)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(modules, destination)
        self.distribution.get_command_obj("install_data").data_files = [
            (str(path.parent.relative_to(prefix)), [str(path)])
            for path in sorted(prefix.rglob("*"))
            if path.is_file()
        ]

    def _cmake(self, prefix: Path) -> None:
        # ament_package is in PREFIX/lib/pythonX.Y/site-packages, also in an isolated build.
        ros = str(Path(AMENT.origin).parents[4])
        os.environ.update(AMENT_PREFIX_PATH=ros, CMAKE_PREFIX_PATH=ros)
        os.environ["PATH"] = os.pathsep.join([f"{ros}/bin", os.environ["PATH"]])
        settings = {
            "BUILD_TESTING": "OFF",
            "CMAKE_INSTALL_PREFIX": prefix,
            "PERSONID_INSTALL_PYTHON": "OFF",
            "Python3_EXECUTABLE": sys.executable,
        }
        definitions = [f"-D{name}={value}" for name, value in settings.items()]
        with tempfile.TemporaryDirectory() as temporary:
            # A developer's next build is incremental.
            build = f"{sys.prefix}/build" if self.editable_mode else temporary
            self.spawn(["cmake", "-S", str(ROOT), "-B", build, *definitions])
            self.spawn(["cmake", "--build", build, "--parallel", str(os.cpu_count() or 1)])
            self.spawn(["cmake", "--install", build, "--strip"])


if AMENT and shutil.which(os.environ.get("CXX", "c++").split()[0]):
    setup(version=VERSION, distclass=WithInterfaces, cmdclass={"build_ext": BuildInterfaces})
else:
    sys.stderr.write("No ROS wheels or no C++ compiler: building the library without messages.\n")
    setup(version=VERSION)
