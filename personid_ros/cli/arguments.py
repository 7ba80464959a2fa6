"""The arguments that several commands share."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from personid_ros.core.encoder import Encoder
from personid_ros.core.parameter import Options
from personid_ros.errors import InputError
from personid_ros.models.options import BACKENDS
from personid_ros.values import Modality

if TYPE_CHECKING:
    from personid_ros.offline.bags import Bag


def path(text: str) -> Path:
    """Read a path. The shell leaves the `~` in `--store=~/people.db` to us."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path.expanduser raises on `~$draft`


def report_path(text: str) -> Path:
    """Read a report's path, and refuse a wrong one before the work and not after it."""
    report = path(text)
    if report.suffix.lower() not in {".html", ".htm"}:
        raise InputError(f"{report}: a report's name must end in .html")
    if not report.parent.is_dir():
        raise InputError(f"{report}: its folder does not exist")
    return report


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
        help="for both face and voice (default: auto, which is neural if the models are available)",
    )


def add_params_file(parser: ArgumentParser) -> None:
    """Add `--params-file`."""
    parser.add_argument(
        "--params-file", type=path, metavar="FILE", help="the nodes' parameters, as ROS 2 YAML"
    )


def add_bag_topics(parser: ArgumentParser) -> None:
    """Add the arguments that `bag_from` reads, except the bag itself."""
    for kind in ("image", "audio"):
        about = f"needed if the bag has several {kind} topics; `none` leaves them out"
        parser.add_argument(f"--{kind}-topic", default="", metavar="TOPIC", help=about)
    for kind, about in (
        ("camera-info", "the calibration (default: the topic beside the images)"),
        ("depth", "depth that is aligned to the images (default: any in their frame)"),
        ("direction", "a driver's direction of sound (default: none)"),
    ):
        parser.add_argument(f"--{kind}-topic", default="", metavar="TOPIC", help=about)
    parser.add_argument(
        "--audio-format",
        metavar="TYPE,RATE,CHANNELS",
        help="the format of raw audio without an audio_info topic, such as S16LE,16000,1",
    )
    parser.add_argument(
        "--audio-channel",
        type=int,
        metavar="N",
        help="counted from 0 (default: the one with the speech)",
    )


def add_graph(parser: ArgumentParser) -> None:
    """Add `--namespace` and `--network`, for a command that talks to the running graph."""
    from personid_ros.graph.nodes import NETWORKS

    parser.add_argument("--namespace", default="", help="the running graph's namespace:= argument")
    parser.add_argument(
        "--network",
        choices=NETWORKS,
        default="local",
        help="`subnet` reaches nodes on other computers (default: local)",
    )


def options_from(args: Namespace) -> dict[str, Options]:
    """Return each node's options: its defaults, then `--params-file`, then `--backend`."""
    from personid_ros.graph.configuration import load_options

    backend = getattr(args, "backend", None)
    overrides = {"face_backend": backend, "voice_backend": backend}
    return load_options(getattr(args, "params_file", None), overrides)


def bag_from(args: Namespace) -> "AbstractContextManager[Bag]":
    """Open `args.bag`. Its audio is read as `--params-file` says, unless an argument differs."""
    from personid_ros.offline.bags import open_bag

    given = {name: getattr(args, name) for name in ("audio_format", "audio_channel")}
    voice: Any = options_from(args)["voice_id"]
    audio = replace(voice, **{name: value for name, value in given.items() if value is not None})
    names = {name: topic for name, topic in vars(args).items() if name.endswith("_topic")}
    return open_bag(args.bag, audio=audio, **names)


def encoders_from(args: Namespace) -> Callable[[Modality], Encoder]:
    """Return a function that gives each modality's encoder, and loads it on first use."""
    return encoders_for(options_from(args))


def encoders_for(options: Mapping[str, Any]) -> Callable[[Modality], Encoder]:
    """Return the same function, given the options of `face_id` and `voice_id`."""

    @cache
    def encoder_for(modality: Modality) -> Encoder:
        load = resolve_name(f"personid_ros.{modality}.backends:load_{modality}_encoder")
        encoder: Encoder = load(options[f"{modality}_id"])
        return encoder

    return encoder_for
