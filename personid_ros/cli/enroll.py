"""Enrol people, from files or live.

Give a folder with one sub-folder of photos, recordings and videos for each person, named
"First Last". A flat folder of files with such names, like "Jane Miller.jpg", also works.
With --name, all the files and folders belong to that one person. With --name and no files,
the running nodes enrol the person in front of the robot, into their own store. If several
people are present, the command lists their tracks and positions. Choose one with --track.

Example:
  personid enroll people/
  personid enroll jane1.jpg jane2.jpg hello.m4a --name "Jane Miller"
  personid enroll --name "Jane Miller" --only face
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from personid_ros.cli import arguments
from personid_ros.cli.output import print_error, printable, progress
from personid_ros.cli.people import print_person
from personid_ros.errors import InputError
from personid_ros.people.enrollment import Enroller, Outcome
from personid_ros.people.folders import is_media, person_folders
from personid_ros.people.names import split_name
from personid_ros.people.store import Store
from personid_ros.values import MODALITIES

_LIVE_SECONDS = 30.0
_INVITATIONS = {
    None: "Look at the camera, and say a few sentences.",
    "face": "Look at the camera.",
    "voice": "Say a few sentences.",
}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("paths", nargs="*", type=arguments.path, metavar="FILE_OR_FOLDER")
    parser.add_argument("--name", help="the person's full name, or the ID of someone enrolled")
    parser.add_argument("--track", default="", help="whom to enrol live, if several are present")
    parser.add_argument(
        "--only", choices=(*MODALITIES, "name"), help="store only this about the person"
    )
    parser.add_argument(
        "--new",
        action="store_true",
        help="enrol files as a new person, even if someone enrolled has that face, voice or name",
    )
    arguments.add_store(parser)
    arguments.add_backend(parser)
    arguments.add_params_file(parser)
    arguments.add_graph(parser)
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    """Print a line for each person, and return 1 if anyone or any file failed."""
    if args.name is None and not args.paths:
        raise InputError("give a folder of people, or files and --name, or --name to enrol live")
    if args.track and (args.paths or args.only == "name"):
        raise InputError("--track is for learning a face or voice live, so it takes no files")
    status = 0
    for outcome in _outcomes(args):
        for line in (*outcome.notes, *outcome.errors):
            print_error(line)
        if outcome.person:
            print_person(outcome.person, as_json=args.json, status=outcome.status)
        elif not any(line.startswith(f"{outcome.name}: ") for line in outcome.errors) and (
            args.name is None or len(args.paths) > 1
        ):
            print_error(f"{outcome.name}: nothing was stored")
        status |= bool(outcome.errors)
    return status


def _outcomes(args: Namespace) -> Iterator[Outcome]:
    if args.only == "name":
        if args.paths:
            raise InputError("--only name takes --name and no files")
        yield _enroller(args).by_name(args.name)
    elif not args.paths:
        yield _enroll_live(args, split_name(args.name))
    elif args.name is not None:
        files = progress(args.paths, "Reading")
        yield _enroller(args).from_files(args.name, files)
    else:
        folders = [folder for path in args.paths for folder in _people_in(path)]
        yield from progress(_enroller(args).from_folders(folders), "Enrolling", len(folders))


def _people_in(path: Path) -> list[Path]:
    if os.path.isfile(path):  # noqa: PTH113 - Path's own raises where permission is lacking
        raise InputError(f"{path}: whose is it? Add --name")
    folders = person_folders(path)
    for file in sorted(set(path.iterdir()) - set(folders)):
        if is_media(file.name):
            flat = is_media(folders[0].name)
            cause = "its name is no person's" if flat else "it is in nobody's sub-folder"
            print_error(f"left out {file}: {cause}")
    return folders


def _enroller(args: Namespace) -> Enroller:
    return Enroller(
        Store(args.store),
        arguments.encoders_from(args),
        consent=[args.only] if args.only else MODALITIES,
        new=args.new,
        progress=progress,
    )


def _enroll_live(args: Namespace, name: tuple[str, str]) -> Outcome:
    from personid_ros import topics
    from personid_ros.nodes.clients.client import connect
    from personid_ros.nodes.clients.enroll import enroll

    consent = [args.only] if args.only else MODALITIES
    present: list[bool] = [False]

    def on_people(message: topics.Message) -> None:
        people = message.value.people
        present[0] = any(getattr(one.presence, f"{m}_track") for one in people for m in consent)

    with connect("enroll", namespace=args.namespace, network=args.network, images=False) as client:
        client.wait_until_ready()
        client.subscribe(topics.PEOPLE, on_people)
        _say(_INVITATIONS[args.only])
        client.wait(_LIVE_SECONDS, lambda: present[0] or args.track)
        person = enroll(
            client, *name, consent=consent, timeout=_LIVE_SECONDS, track=args.track, advise=_say
        )
    lacking = [modality for modality in consent if not getattr(person, f"has_{modality}")]
    notes = [f"the {modality} was not learned; enrol again to add it" for modality in lacking]
    return Outcome(person.name, "enrolled", person, notes=notes)


def _say(sentence: str) -> None:
    if sentence:
        print(printable(sentence), file=sys.stderr, flush=True)
