"""Forks the nodes' processes from the launcher, so that they share its imported libraries.

The launcher must not have initialised ROS or loaded a model: their threads do not survive a fork.
Importing rclpy starts only LTTng's listeners, which the nodes do not need.
"""

import gc
import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import NoReturn

import psutil

from personid_ros.graph.launch import LAUNCHER_VARIABLE, NODES_COMMAND, Process
from personid_ros.graph.nodes import NODES
from personid_ros.graph.supervisor import spawn
from personid_ros.nodes.__main__ import main
from personid_ros.nodes.transport.middleware import load_middleware
from personid_ros.scoring.calibration import shipped_calibration

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def preload(processes: Iterable[Process]) -> None:
    """Import the nodes' classes. Each stage and its libraries load after the fork, in parallel."""
    load_middleware()
    import_module("personid_ros.nodes.base.process")
    for process in processes:
        for name in process.nodes:
            resolve_name(NODES[name].factory)
    shipped_calibration()
    # A collection writes to every object that it visits, which would unshare their pages.
    gc.freeze()


def fork(name: str, command: Sequence[str]) -> psutil.Process:
    """Do as `spawn` does, but with no new interpreter if the command runs nodes."""
    if tuple(command[: len(NODES_COMMAND)]) != NODES_COMMAND:
        return spawn(name, command)
    launcher = os.getpid()
    sys.stdout.flush()
    # Until the child has its own handlers, the launcher's would swallow a signal.
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    try:
        if not (pid := os.fork()):
            _run(name, command[len(NODES_COMMAND) - 1 :], launcher)
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
    return psutil.Process(pid)


def _run(name: str, argv: Sequence[str], launcher: int) -> NoReturn:
    try:
        _detach(name)
        os.environ[LAUNCHER_VARIABLE] = str(launcher)
        sys.argv = list(argv)
        main()
    except BaseException:  # noqa: BLE001 - the child must never unwind into the launcher's code
        traceback.print_exc()
    finally:
        os._exit(1)


def _detach(name: str) -> None:
    """Drop the launcher's terminal, log handler and signal handlers, and take a name for `ps`."""
    os.setsid()
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    with suppress(OSError):
        Path("/proc/self/comm").write_text(name)
    logging.getLogger().handlers.clear()
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
