"""Check ROS, the models, the store, the sensors and the topics, and give each fault's remedy.

Talk while it runs, so that it can measure the microphone's level. It stores nothing. The exit
status is 1 if there is a fault; warnings alone leave it 0.

Example:
  personid doctor
  personid doctor --camera /dev/video2 --microphone none
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from personid_ros.cli import arguments
from personid_ros.cli.checkup import Check
from personid_ros.cli.output import print_json, printable


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    for device in ("camera", "microphone"):
        about = f"as in {device}:=DEVICE (default: the default device, if there is no topic)"
        parser.add_argument(f"--{device}", default="", metavar="DEVICE", help=about)
    about = "the store to check (default: the running graph's, or else the usual one)"
    parser.add_argument("--store", type=arguments.path, metavar="FILE", help=about)
    arguments.add_graph(parser)
    arguments.add_json(parser)


def run(args: Namespace) -> int:
    """Print each finding as it comes."""
    status = 0
    for check in _checks(args):
        status |= check.status == "fault"
        if args.json:
            print_json(check._asdict())
            continue
        print(printable(f"{check.status:8} {check.subject}: {check.finding}"), flush=True)
        if check.remedy:
            print(printable(f"{'':8} -> {check.remedy}"), flush=True)
    return status


def _checks(args: Namespace) -> Iterator[Check]:
    from personid_ros.cli.checkup import installation

    yield (libraries := installation.libraries())
    yield from installation.web()
    yield (ros := installation.ros())
    if libraries.status == "ok":
        yield from installation.models()
    if libraries.status == ros.status == "ok":
        from personid_ros.cli.checkup.graph import examine
        from personid_ros.cli.checkup.network import check_network

        yield from (network := list(check_network(args.network)))
        if network[0].status == "ok":
            devices = {"camera": args.camera, "microphone": args.microphone}
            yield from examine(args.namespace, args.network, devices, args.store)
            return
    yield installation.store(args.store)
