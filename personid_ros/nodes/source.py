"""What `camera` and `microphone` share: a thread that reads, and opens again what it loses."""

import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from personid_ros.errors import PersonIdError
from personid_ros.graph.nodes import SourceOptions
from personid_ros.media.files import kind_of
from personid_ros.nodes.graph_status import GraphStatus
from personid_ros.nodes.managed import ManagedNode

T = TypeVar("T")

_RETRY_PERIOD = 1.0
_LONGEST_WAIT_FOR_GRAPH = 15.0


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
        path = Path(source).expanduser()
        graph = GraphStatus(self) if path.is_file() or kind_of(path) else None
        stop = threading.Event()
        reader = threading.Thread(target=self._read, args=(source, graph, stop), daemon=True)
        self.health.facts["source"] = source
        self.while_active.callback(reader.join, _RETRY_PERIOD)
        self.while_active.callback(stop.set)
        if graph:
            self.while_active.callback(self.destroy_subscription, graph.subscription)
        reader.start()

    def paced(self, timed: Iterable[tuple[float, T]]) -> Iterator[tuple[float, T]]:
        """Yield each item when its time from the start has come, with that time as a stamp."""
        start = time.monotonic()
        for offset, item in timed:
            time.sleep(max(start + offset - time.monotonic(), 0))
            yield self.now() - (time.monotonic() - start - offset), item

    def _read(self, source: str, graph: GraphStatus | None, stop: threading.Event) -> None:
        (topic,) = self.spec.outputs
        publisher, fault = self.outputs[topic], ""
        deadline = time.monotonic() + _LONGEST_WAIT_FOR_GRAPH
        # A file waits for the graph, so that none of it is lost and picture and sound keep in step.
        while graph and graph.unready() and time.monotonic() < deadline and not stop.wait(0.01):
            pass
        while not stop.is_set():
            path = Path(source).expanduser()
            try:
                for message in self.from_file(path) if graph else self.from_device(source):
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
