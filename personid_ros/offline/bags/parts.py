"""Finds and opens the files that make up a bag."""

import logging
import re
from contextlib import ExitStack
from pathlib import Path

import yaml

from personid_ros.core.scratch_folder import scratch_folder
from personid_ros.errors import InputError
from personid_ros.media.files import reading
from personid_ros.offline.bags.mcap_file import McapFile
from personid_ros.offline.bags.sqlite_file import SqliteFile
from personid_ros.offline.bags.storage import Storage, zstd

_LOG = logging.getLogger(__name__)
_FORMATS: dict[str, type[McapFile | SqliteFile]] = {".mcap": McapFile, ".db3": SqliteFile}


def open_parts(bag: Path, cleanup: ExitStack) -> list[tuple[Path, Storage]]:
    """Open a bag's folder, its `metadata.yaml` or one bare file, and return its files in order."""
    if not bag.exists():
        raise InputError(f"{bag}: No such file or directory")
    folder = bag.parent if bag.name == "metadata.yaml" else bag
    paths = _listed(folder) or _present(folder) if folder.is_dir() else [bag]
    if not paths or not all(map(_format_of, paths)):
        advice = "; convert a ROS 1 bag with rosbags-convert" if bag.suffix == ".bag" else ""
        raise InputError(f"{bag}: not a ROS 2 bag: expected .mcap or .db3 files{advice}")
    return [(path, _open(path, cleanup)) for path in paths]


def _format_of(path: Path) -> type[McapFile | SqliteFile] | None:
    return _FORMATS.get(Path(path.name.removesuffix(".zstd")).suffix)


def _listed(folder: Path) -> list[Path]:
    # The recorder writes this file last, so after a crash it is missing or incomplete.
    try:
        metadata = yaml.safe_load((folder / "metadata.yaml").read_bytes())
        names = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        paths = [folder / Path(name).name for name in names]
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return []
    for path in paths:
        if not path.is_file():
            _LOG.warning("%s is missing from the bag", path)
    return [path for path in paths if path.is_file()]


def _present(folder: Path) -> list[Path]:
    paths = {path for path in folder.iterdir() if _format_of(path) and path.name[0] != "."}
    # Where both exist, the recorder stopped while it was compressing.
    paths -= {path.with_name(f"{path.name}.zstd") for path in paths}
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(9), path.name))


def _open(path: Path, cleanup: ExitStack) -> Storage:
    kind = _format_of(path) or McapFile
    if not path.stat().st_size:
        return kind(path)
    with reading(path):
        if path.suffix != ".zstd":
            path.open("rb").close()  # SQLite would call a file that it may not read damaged
            return kind(path)
        plain = cleanup.enter_context(scratch_folder("personid-")) / path.stem
        with zstd.open(path, "rb") as source, plain.open("wb") as target:
            try:
                while block := source.read1(2**16):
                    target.write(block)
            except (EOFError, zstd.ZstdError):
                pass  # the reader finds what is left cut short, and says so
        return kind(plain)
