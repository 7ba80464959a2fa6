# PYTHON_ARGCOMPLETE_OK
"""Tells a robot who it is talking to, from face, voice and dialogue.

Example:
  personid demo
  personid enroll photos/ && personid bringup

For completion, add this line to ~/.bashrc or ~/.zshrc:
  eval "$(register-python-argcomplete personid)"
"""

import argparse
import ast
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from personid_ros.cli.output import print_error
from personid_ros.core.threads import limit_thread_pools
from personid_ros.errors import PersonIdError

# Each is a module here, with `add_arguments(parser)`, `run(args)` and its help as the docstring.
COMMANDS = (
    "demo",
    "bringup",
    "enroll",
    "people",
    "web",
    "identify",
    "replay",
    "watch",
    "doctor",
    "models",
    "evaluate",
    "calibrate",
)
_ROS_MODULES = {
    *("rclpy", "personid", "sensor_msgs", "diagnostic_msgs", "std_srvs", "std_msgs"),
    *("geometry_msgs", "visualization_msgs"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    limit_thread_pools()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("personid_ros").setLevel(logging.INFO)
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        status: int = import_module(f"personid_ros.cli.{args.command}").run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would fail again at its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (PersonIdError, OSError) as error:
        print_error(str(error))
        return 1
    except ModuleNotFoundError as error:
        ros = str(error.name).partition(".")[0] in _ROS_MODULES
        needed = f"ROS 2 ({error.name} is missing)" if ros else f"the module {error.name}"
        print_error(f"this command needs {needed}; `personid doctor` says how to get it")
        return 1
    return status


def build_parser(chosen: str) -> argparse.ArgumentParser:
    """List every command, and import only the `chosen` one for its arguments."""
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("personid", description=__doc__, formatter_class=layout)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in COMMANDS:
        source = Path(__file__).with_name(f"{name}.py")
        if name == chosen:
            module = import_module(f"personid_ros.cli.{name}")
            module.add_arguments(
                commands.add_parser(name, description=module.__doc__, formatter_class=layout)
            )
        elif chosen not in COMMANDS:
            text = ast.get_docstring(ast.parse(source.read_bytes())) or ""
            commands.add_parser(name, help=text.partition("\n")[0])
    return parser


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        words = os.environ["COMP_LINE"].split()
        argcomplete.autocomplete(build_parser(words[1] if words[1:] else ""))
    return build_parser(argv[0] if argv else "").parse_args(argv or ["--help"])
