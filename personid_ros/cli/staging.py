"""The arguments that `evaluate` and `calibrate` share: the data to simulate scenes from."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING

from personid_ros.cli import arguments
from personid_ros.cli.output import printable, progress
from personid_ros.core.parameter import Options
from personid_ros.errors import InputError

if TYPE_CHECKING:
    from personid_ros.evaluation.dataset import Dataset
    from personid_ros.evaluation.feature_cache import FeatureCache
    from personid_ros.evaluation.simulation.clips import Talker
    from personid_ros.offline.report import Table


def count(text: str) -> int:
    """Read a whole number of at least one."""
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def seed(text: str) -> int:
    """Read a whole number."""
    return 0 if text == "0" else count(text)


def add_staging(parser: ArgumentParser) -> None:
    """Add the folders and files to simulate from, and the other arguments of both commands."""
    group = parser.add_argument_group("simulation")
    for name, kind in (
        ("--faces", "photos"),
        ("--voices", "recordings"),
        ("--videos", "videos of them talking"),
    ):
        about = f"folders with a sub-folder of {kind} for each person"
        group.add_argument(name, type=arguments.path, nargs="+", metavar="DIR", help=about)
    for name, metavar, about in (
        ("--background", "DIR", "one recording for each of many other people, to fill stores"),
        ("--noise", "FILE", "a recording of noise (default: synthesised)"),
        ("--room", "FILE", "a room's impulse response (default: synthesised)"),
    ):
        group.add_argument(name, type=arguments.path, metavar=metavar, help=about)
    group.add_argument("--seed", type=seed, default=0, help="the same seed gives the same visits")
    parser.add_argument(
        "--report", type=arguments.report_path, metavar="FILE.html", help="write a page"
    )
    arguments.add_backend(parser)
    arguments.add_params_file(parser)
    arguments.add_json(parser)


def cache_from(args: Namespace, options: dict[str, Options]) -> "FeatureCache":
    """Load the back ends, the noise and the room's impulse response."""
    from personid_ros.evaluation.feature_cache import FeatureCache
    from personid_ros.evaluation.simulation.audio import read_ambience

    return FeatureCache(options, read_ambience(args.noise, args.room), args.seed)


def dataset_from(args: Namespace) -> "Dataset":
    """Read the dataset. The best available detector locates the faces, for every back end."""
    from personid_ros.evaluation.dataset import read_dataset
    from personid_ros.face.backends import load_face_encoder
    from personid_ros.face.options import FaceOptions

    if not (args.faces and args.voices):
        raise InputError("staging needs both --faces and --voices")
    finder = load_face_encoder(FaceOptions())
    return read_dataset(args.faces, args.voices, args.background, finder, progress)


def talkers_from(args: Namespace) -> "list[Talker]":
    """Read the people in the videos, in the same way."""
    from personid_ros.evaluation.simulation.clips import read_talker
    from personid_ros.evaluation.simulation.corpus import people_in
    from personid_ros.face.backends import load_face_encoder
    from personid_ros.face.options import FaceOptions

    finder, folders = load_face_encoder(FaceOptions()), people_in(args.videos)
    return [one for path in progress(folders, "Videos") if (one := read_talker(path, finder))]


def print_tables(tables: Iterable["Table"]) -> None:
    """Print tables as Markdown, which reads well in a terminal and pastes into a document."""
    for table in tables:
        rows = [[printable(str(cell)) for cell in row] for row in (table.header, *table.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        print(f"\n{table.title}\n")
        for row in rows:
            print("|", " | ".join(map(str.ljust, row, widths)), "|")
        if table.note:
            print(f"\n{table.note}")
