"""One process of the graph: starts its nodes, spins them, and stops them on a signal."""

import argparse
import ctypes
import gc
import json
import logging
import os
import signal
from contextlib import AbstractContextManager, ExitStack, suppress
from pkgutil import resolve_name
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from personid_ros import topics
from personid_ros.errors import InputError, PersonIdError
from personid_ros.graph.launch import LAUNCHER_VARIABLE
from personid_ros.graph.nodes import NETWORKS, NODES, REFUSED, NodeSpec
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.base.model_download import ModelDownload
from personid_ros.nodes.base.single_instance import DuplicateNodeCheck, claim
from personid_ros.nodes.transport.network import reaching, shared_memory

_STOP_PERIOD = 0.25  # seconds between checks for a signal
_LONGEST_SPIN = 3600.0  # seconds; any finite timeout will do


def run(argv: list[str]) -> int:
    """Run the nodes that `argv` names until a signal comes, and return the exit status."""
    parser = argparse.ArgumentParser("python -m personid_ros.nodes")
    parser.add_argument("nodes", nargs="+", choices=NODES, metavar="NODE")
    parser.add_argument("--network", choices=NETWORKS, default="local")
    parser.add_argument("--parameters", type=json.loads, default={}, help="JSON, by node and name")
    args = parser.parse_args(remove_ros_args(argv)[1:])
    specs = [NODES[name] for name in args.nodes]
    logger = rclpy.logging.get_logger(args.nodes[0] if len(specs) == 1 else "personid")
    logging.getLogger().addHandler(_RosLog(logger))
    logging.getLogger("personid_ros").setLevel(logging.INFO)
    signals: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        signals.append(number)
        raise SystemExit

    # From here on an exit must pass through DDS, or its shared memory stays behind.
    _on_signals(interrupt)
    nodes: list[ManagedNode] = []
    names = ExitStack()
    try:
        shared_memory.clear_dead()
        factories = [resolve_name(spec.factory) for spec in specs]
        # A node that is interrupted while it is made cannot be destroyed.
        _on_signals(lambda number, _: signals.append(number))
        with _reaching(args.network, specs):
            rclpy.init(args=argv, signal_handler_options=SignalHandlerOptions.NO)
            nodes.extend(make(spec) for make, spec in zip(factories, specs, strict=True))
        shared_memory.make_private()
        _on_signals(interrupt)
        if signals:
            return 0
        names = claim(node.get_fully_qualified_name() for node in nodes)
        _start(nodes, args.parameters, args.network)
        _settle_memory()
        _spin(nodes, signals, None if args.network == "local" else DuplicateNodeCheck(nodes))
    except (Exception, SystemExit) as error:
        # A library that is interrupted while it loads may raise anything.
        if signals:
            return 0
        if not isinstance(error, PersonIdError):
            raise
        logger.error(str(error))  # noqa: TRY400 - one line, with no traceback
        return REFUSED
    finally:
        _on_signals(signal.SIG_IGN)
        for node in nodes:
            node.on_shutdown(None)
            node.destroy_node()
        rclpy.try_shutdown()
        names.close()
    return 0


def _reaching(network: str, specs: list[NodeSpec]) -> AbstractContextManager[None]:
    # The answer must reach other users' programs, which it does not through shared memory.
    answers = any(topics.USER in spec.outputs for spec in specs)
    return reaching(
        network,
        sends_images=not answers and any(topics.IMAGE in spec.outputs for spec in specs),
        takes_images=not answers and any(topics.IMAGE in spec.inputs for spec in specs),
    )


def _start(nodes: list[ManagedNode], parameters: dict[str, dict[str, Any]], network: str) -> None:
    for node in nodes:
        node.network = network
        given = parameters.get(node.spec.name, {})
        for result in node.set_parameters([Parameter(k, value=v) for k, v in given.items()]):
            if not result.successful:
                raise InputError(result.reason)
    for watch in [ModelDownload(node) for node in nodes]:
        watch.start()


def _on_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _settle_memory() -> None:
    gc.collect()
    # The libraries' objects are never freed, and a full collection over them delays a frame.
    gc.freeze()
    # Loading a model frees several copies of it, which glibc keeps unless it is asked.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _spin(nodes: list[ManagedNode], signals: list[int], twins: DuplicateNodeCheck | None) -> None:
    executor = _executor()
    stop = rclpy.Future()
    # A handler may run in the middle of a write to the store, so it only records the signal.
    _on_signals(lambda number, _: signals.append(number))
    launcher = os.environ.get(LAUNCHER_VARIABLE)

    def check() -> None:
        if twins:
            twins.poll()
        if signals or (twins and twins.refusal) or (launcher and launcher != str(os.getppid())):
            stop.set_result(None)

    nodes[0].create_timer(_STOP_PERIOD, check, clock=Clock(clock_type=ClockType.STEADY_TIME))
    for node in nodes:
        executor.add_node(node)
    while not stop.done():
        # With no timeout, some builds of EventsExecutor spin a core and starve their timers.
        executor.spin_until_future_complete(stop, timeout_sec=_LONGEST_SPIN)
    executor.shutdown()
    if twins and twins.refusal:
        raise twins.refusal


def _executor() -> Any:
    with suppress(ImportError):
        from rclpy.experimental import EventsExecutor

        return EventsExecutor()
    return rclpy.executors.SingleThreadedExecutor()


class _RosLog(logging.Handler):
    """Sends the library's log to ROS's."""

    def __init__(self, logger: Any) -> None:
        super().__init__()
        self._logger = logger

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy refuses two severities from one line of code.
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())
