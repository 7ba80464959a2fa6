"""Start all the nodes, and restart any that crashes, until Ctrl-C.

It starts the same nodes as `ros2 launch personid bringup.launch.py`, with the same arguments.

Example:
  personid bringup
  personid bringup image_topic:=/camera/image_raw microphone:=none
"""

import logging
import os
import signal
import textwrap
import time
from argparse import REMAINDER, SUPPRESS, ArgumentParser, Namespace
from contextlib import ExitStack
from dataclasses import fields

from personid_ros.cli.arguments import add_backend, add_params_file, path
from personid_ros.graph.launch import LaunchArguments, Process, plan, split_arguments
from personid_ros.graph.supervisor import Supervisor

_POLL_PERIOD = 0.2


def add_arguments(parser: ArgumentParser) -> None:
    """Take launch arguments, and the options that the other commands have for three of them."""
    declared = fields(LaunchArguments)
    words = parser.add_argument("arguments", nargs="*", metavar="NAME:=VALUE", help="see below")
    words.completer = lambda **_: [f"{field.name}:=" for field in declared]  # type: ignore[attr-defined]
    parser.add_argument("--store", type=path, metavar="FILE", help="the same as store:=FILE")
    add_backend(parser)
    add_params_file(parser)
    parser.add_argument(
        "--retry", action="store_true", help="keep trying a node that cannot start, and do not stop"
    )
    # `ros2 launch` starts this command as it starts a node, and these go to every node.
    parser.add_argument("--ros-args", nargs=REMAINDER, help=SUPPRESS)
    lines = ["launch arguments, with their defaults:"]
    for field in declared:
        lines.append(f"  {field.name}:={str(field.default).lower()}")
        lines.append(textwrap.indent(textwrap.fill(field.metadata["description"], 72), " " * 6))
    parser.epilog = "\n".join(lines)


def run(args: Namespace) -> int:
    """Start the nodes, and stop them on SIGINT, SIGTERM or SIGHUP, or when `ros2 launch` dies."""
    parent = os.getppid()
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda caught, _: signals.append(caught))
    flags = {
        "store": args.store,
        "params_file": args.params_file,
        "face_backend": args.backend,
        "voice_backend": args.backend,
    }
    given = {name: str(value) for name, value in flags.items() if value}
    processes = plan(given | split_arguments(args.arguments))
    _check(processes)
    from personid_ros.nodes.base.fork import fork, preload
    from personid_ros.nodes.transport.network import shared_memory

    preload(processes)
    with ExitStack() as stack:
        # A node that is stopped while it starts, or has to be killed, leaves its segment.
        stack.callback(shared_memory.clear_dead)
        supervisor = Supervisor(processes, fork, args.ros_args or (), retry=args.retry)
        stack.enter_context(supervisor)
        namespace = processes[0].namespace
        logging.getLogger(__name__).info("The answer will be on /%s/user. Ctrl-C stops.", namespace)
        while not signals and (args.ros_args is None or os.getppid() == parent):
            supervisor.poll()
            time.sleep(_POLL_PERIOD)
    return 0


def _check(processes: list[Process]) -> None:
    """Fail once, not in each process, if ROS is missing, the network is refused or nodes run."""
    from personid_ros.nodes.base.single_instance import claim
    from personid_ros.nodes.transport.network import settings_for

    settings_for(processes[0].network)
    claim(f"/{each.namespace}/{name}" for each in processes for name in each.nodes).close()
