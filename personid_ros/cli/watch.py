"""Show the running nodes' answer, and the result of each processing step.

The screen has the answer and its evidence, each layer's n-best list and confidence for the
user, who is present, and the sensors' rates. Ctrl-C quits.

Example:
  personid watch
  personid watch --namespace robot1 --network subnet
"""

import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from personid_ros.cli import arguments
from personid_ros.errors import InputError

_PERIOD = 0.2  # seconds between redraws


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    arguments.add_graph(parser)
    parser.add_argument(
        "--once", action="store_true", help="print one screen and exit, as for a bug report"
    )


def run(args: Namespace) -> int:
    """Draw until interrupted."""
    from rich.console import Console
    from rich.live import Live

    from personid_ros.cli.dashboard import Dashboard
    from personid_ros.nodes.clients.client import connect
    from personid_ros.nodes.clients.watch import watch

    if not (args.once or sys.stdout.isatty()):
        raise InputError("watch needs a terminal; use --once to print one screen")
    console, dashboard = Console(), Dashboard()
    with connect("watch", namespace=args.namespace, network=args.network, images=False) as client:
        if args.once:
            client.wait_until_ready(timeout=5.0)
            # Slow layers repeat their lists each second.
            update = next(watch(client, 2.0))
            dashboard.take(update.messages, time.monotonic())
            console.print(dashboard.render(update.nodes, update.people, 30))
            return 0
        with (
            suppress(KeyboardInterrupt),
            Live(console=console, screen=True, auto_refresh=False) as live,
        ):
            for update in watch(client, _PERIOD):
                dashboard.take(update.messages, time.monotonic())
                screen = dashboard.render(update.nodes, update.people, console.height)
                live.update(screen, refresh=True)
    return 0
