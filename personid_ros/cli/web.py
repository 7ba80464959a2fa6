"""See and manage the people in a browser, with or without a running graph.

The first line printed is the address to open. It holds a key, which is new at each start unless
PERSONID_WEB_KEY sets one. Whoever has it can see and erase everyone. Ctrl-C stops.

Example:
  personid web
  personid web --port 8080 --store lab.db
"""

import json
import os
import signal
import sys
import threading
import time
from argparse import REMAINDER, SUPPRESS, ArgumentParser, Namespace
from contextlib import suppress

from personid_ros.cli import arguments
from personid_ros.cli.output import print_error
from personid_ros.errors import PersonIdError
from personid_ros.graph.launch import LAUNCHER_VARIABLE, LaunchArguments
from personid_ros.graph.nodes import NODES, REFUSED
from personid_ros.people.store import Store

_LAUNCHER_PERIOD = 0.5


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "--port", type=int, default=0, metavar="N", help="default: 8750, or else any free one"
    )
    parser.add_argument(
        "--host",
        default=LaunchArguments.web_host,
        metavar="ADDRESS",
        help="0.0.0.0 lets other computers connect, unencrypted (default: %(default)s)",
    )
    arguments.add_store(parser)
    arguments.add_backend(parser)
    arguments.add_params_file(parser)
    arguments.add_graph(parser)
    # A launcher starts this as it starts a node: with the parameters that it has worked out.
    parser.add_argument("--parameters", type=json.loads, help=SUPPRESS)
    parser.add_argument("--ros-args", nargs=REMAINDER, help=SUPPRESS)


def run(args: Namespace) -> int:
    """Serve until SIGINT, SIGTERM or SIGHUP."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    with suppress(KeyboardInterrupt):
        try:
            _serve(args)
        except (PersonIdError, ModuleNotFoundError) as error:
            if args.parameters is None:
                raise
            print_error(str(error))
            return REFUSED
    # A thread that is still inside a model would crash the interpreter's teardown.
    sys.stderr.flush()
    os._exit(0)


def _serve(args: Namespace) -> None:
    from personid_ros.web.server import serve
    from personid_ros.web.site import Site

    if args.parameters is None:
        options = arguments.options_from(args)
    else:
        options = {name: NODES[name].options(**given) for name, given in args.parameters.items()}
        if launcher := os.environ.get(LAUNCHER_VARIABLE):
            threading.Thread(target=_end_with, args=[launcher], daemon=True).start()
    site = Site(Store(args.store), arguments.encoders_for(options), args.namespace, args.network)
    serve(site, args.host, args.port, lambda address: print(address, flush=True))


def _interrupt(*_: object) -> None:
    # A second signal must not cut short the cleaning up.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _end_with(launcher: str) -> None:
    while launcher == str(os.getppid()):
        time.sleep(_LAUNCHER_PERIOD)
    os.kill(os.getpid(), signal.SIGTERM)
