"""The arguments that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from personid_ros.models.options import BACKENDS
from personid_ros.parameter import Options


def path(text: str) -> Path:
    """Read a path. The shell leaves the `~` in `--store=~/people.db` to us."""
    return Path(text).expanduser()


def add_store(parser: ArgumentParser) -> None:
    """Add `--store`; `args.store` is always a path."""
    from personid_ros.people.store import default_path

    parser.add_argument(
        "--store",
        type=path,
        default=default_path(),
        metavar="FILE",
        help="the store of known people (default: %(default)s)",
    )


def add_json(parser: ArgumentParser) -> None:
    """Add `--json`."""
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def add_backend(parser: ArgumentParser) -> None:
    """Add `--backend`; `args.backend` is None unless it is given."""
    parser.add_argument(
        "--backend",
        choices=BACKENDS,
        help="for both face and voice (default: auto, which is neural if its models can be had)",
    )


def add_params_file(parser: ArgumentParser) -> None:
    """Add `--params-file`."""
    parser.add_argument(
        "--params-file", type=path, metavar="FILE", help="the nodes' parameters, as ROS 2 YAML"
    )


def options_from(args: Namespace) -> dict[str, Options]:
    """Return each node's options: its defaults, then `--params-file`, then `--backend`."""
    from personid_ros.graph.configuration import load_options

    backend = getattr(args, "backend", None)
    overrides = {"face_backend": backend, "voice_backend": backend} if backend else {}
    return load_options(getattr(args, "params_file", None), overrides)
