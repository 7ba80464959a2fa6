"""Say who is in photos, recordings or videos.

In a photo, it identifies the largest face. In a recording or video, it identifies the person
who is seen and heard for longest. A file that cannot be read is reported and skipped.

Example:
  personid identify visitor.jpg greeting.wav --json
"""

from argparse import ArgumentParser, Namespace

from personid_ros.cli import arguments
from personid_ros.cli.output import print_error, print_json, printable, progress
from personid_ros.errors import InputError

_NOBODY = {"photo": "no face", "recording": "no speech", "video": "no face or speech"}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="photos, recordings or videos")
    arguments.add_store(parser)
    arguments.add_backend(parser)
    arguments.add_params_file(parser)
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    """Print one line for each file."""
    from personid_ros.cli.answers import in_words, summarize
    from personid_ros.media.files import kind_of
    from personid_ros.offline.identify import Identifier
    from personid_ros.offline.replay import load_pipeline
    from personid_ros.people.store import Store

    pipeline = load_pipeline(Store(args.store), arguments.options_from(args), progress)
    identifier, status = Identifier(pipeline), 0
    for file in progress(args.files, "Identifying"):
        try:
            user = identifier.identify(file)
        except InputError as error:
            print_error(str(error))
            status = 1
            continue
        if user.status == "nobody":
            print_error(f"{file}: {_NOBODY[kind_of(file) or 'video']} was found")
        if args.json:
            print_json({"file": file, **summarize(user)})
        else:
            print(f"{printable(file)}: {in_words(user)}", flush=True)
    return status
