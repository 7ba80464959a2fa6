"""What `camera` and `microphone` share: a reader thread that reopens a lost device."""

import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from personid_ros.errors import PersonIdError
from personid_ros.graph.nodes import SourceOptions
from personid_ros.media.files import kind_of
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.clients.graph_status import GraphStatus

T = TypeVar("T")

# All in seconds. A capture time that is older than the first means a faulty device clock.
LONGEST_BUFFERING = 5.0
_RETRY_PERIOD = 1.0
_LONGEST_WAIT_FOR_GRAPH = 15.0
_LEAD = 0.25  # before a file plays, for DDS to match the last subscriber


class SourceNode(ManagedNode):
    """Subclasses turn a device or a file into messages, and raise `PersonIdError` on a fault."""

    options: Any

    def from_device(self, device: str) -> Iterator[Any]:
        """Yield the messages of a device as they come, until it fails."""
        raise NotImplementedError

    def from_file(self, path: Path) -> Iterator[Any]:
        """Yield the messages of a file, each when it is due."""
        raise NotImplementedError

    def configure(self, options: SourceOptions) -> None:
        """Keep the options. A missing device is no reason to refuse: it may be plugged in."""
        self.options = options

    def activate(self) -> None:
        """Start reading. Deactivating closes the device."""
        source = getattr(self.options, self.spec.name)
        is_file = Path(source).expanduser().is_file() or kind_of(source) is not None
        self._graph = GraphStatus(self)
        stop = threading.Event()
        reader = threading.Thread(target=self._read, args=(source, is_file, stop), daemon=True)
        self.health.facts["source"] = source
        self._wait_until = time.monotonic() + _LONGEST_WAIT_FOR_GRAPH if is_file else 0.0
        self.add_chore(self._stop_following)
        self.while_active.callback(self._graph.close)
        self.while_active.callback(reader.join, _RETRY_PERIOD)
        self.while_active.callback(stop.set)
        reader.start()

    def paced(self, timed: Iterable[tuple[float, T]]) -> Iterator[tuple[float, T]]:
        """Yield each item when its time from the start has come, with that time as a stamp."""
        start = None
        for offset, item in timed:
            start = start or self._start()
            time.sleep(max(start + offset - time.monotonic(), 0))
            yield self.now() - (time.monotonic() - start - offset), item

    def _start(self) -> float:
        """Wait for the graph with the file open: none of it is lost, and two files keep in step."""
        lead = _LEAD if self._wait_until else 0.0
        while self._graph.unready() and time.monotonic() < self._wait_until:
            time.sleep(0.01)
        self._wait_until = 0.0
        return time.monotonic() + lead

    def _stop_following(self) -> None:
        if not self._wait_until:
            self._graph.close()

    def _read(self, source: str, is_file: bool, stop: threading.Event) -> None:  # noqa: FBT001
        (topic,) = self.spec.outputs
        publisher, fault = self.outputs[topic], ""
        while not stop.is_set():
            path = Path(source).expanduser()
            try:
                for message in self.from_file(path) if is_file else self.from_device(source):
                    if stop.is_set():
                        return
                    if fault:
                        self.get_logger().info(f"{source} works now")
                        fault = ""
                    publisher.publish(message)
                    self.health.count(topic.name)
            except PersonIdError as error:
                if not fault:
                    self.get_logger().warning(f"{error}; carrying on without, and trying again")
                fault = str(error)
                self.health.warn("source", fault, log=False)
                stop.wait(_RETRY_PERIOD)
            else:
                if not self.options.loop:
                    self.get_logger().info(f"{source} has ended")
                    return
