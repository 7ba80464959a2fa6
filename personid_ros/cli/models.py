"""List the neural models, or download them for a robot that will be offline.

Example:
  personid models --download
  personid models --download usb/models    # then set PERSONID_MODEL_DIR on the robot
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from personid_ros.cli import arguments
from personid_ros.cli.output import print_error, print_json, printable
from personid_ros.errors import ModelError
from personid_ros.models.catalog import MODELS, Model
from personid_ros.models.download import download, download_folder, find_model, has_published_hash


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "--download",
        nargs="?",
        type=arguments.path,
        const=download_folder(),
        metavar="FOLDER",
        help="fetch those that are missing or damaged in FOLDER (default: %(const)s)",
    )
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    """Describe each model. Only a failed download is an error."""
    status = 0
    for model in MODELS:
        try:
            path = download(model, args.download) if args.download else find_model(model)
        except ModelError as error:
            print_error(str(error))
            path, status = None, 1
        _describe(model, path, as_json=args.json)
    return status


def _describe(model: Model, path: Path | None, *, as_json: bool) -> None:
    published = path is not None and has_published_hash(model, path)
    if as_json:
        print_json({**vars(model), "path": str(path or ""), "verified": published})
        return
    state = "has that hash" if published else "has another hash"
    print(f"{model.name} {model.purpose} ({model.licence})")
    print(f"  from    https://huggingface.co/{model.repository}/blob/main/{model.filename}")
    print(f"  sha256  {model.sha256}")
    print(f"  file    {printable(f'{path} {state}') if path else 'not on this computer'}")
