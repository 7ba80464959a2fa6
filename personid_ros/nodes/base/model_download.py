"""Downloads an ID node's models in the background, and then switches to the neural back end."""

import logging
import threading
import time
from contextlib import nullcontext

from rclpy.clock import Clock, ClockType

from personid_ros.errors import ModelError
from personid_ros.models.catalog import BY_MODALITY, Model
from personid_ros.models.download import find_model, model_path, without_downloading
from personid_ros.nodes.base.managed import ManagedNode

# Seconds. On a good connection the download ends in this time, so no switch is needed.
_START_TIMEOUT = 10.0
_LOOK_PERIOD = 2.0  # seconds between checks for the model files

_logger = logging.getLogger(__name__)


class ModelDownload:
    """Starts a node. With the back end `auto`, a slow or absent network does not hold it up."""

    def __init__(self, node: ManagedNode) -> None:
        """Begin to download the models that `node` lacks. Its parameters must be set."""
        self._node = node
        self._tried = threading.Event()
        self._loaded: list[tuple[int, int]] = []
        self._missing = not all(map(find_model, self._models()))
        if self._missing:
            threading.Thread(target=self._download, args=(self._models(),), daemon=True).start()

    def start(self) -> None:
        """Configure and activate the node, with the best back end available within the timeout."""
        pending = self._missing and not self._tried.wait(_START_TIMEOUT)
        self._loaded = self._versions()
        with without_downloading() if pending else nullcontext():
            self._node.start()
        if self._models() and self._on_classic():
            steady = Clock(clock_type=ClockType.STEADY_TIME)
            self._node.create_timer(_LOOK_PERIOD, self._change_over, clock=steady)

    def _on_classic(self) -> bool:
        # Only an active node has outputs.
        return bool(self._node.outputs) and self._node.health.facts.get("backend") == "classic"

    def _change_over(self) -> None:
        """Reconfigure the node if it is on the classic back end and new models have arrived."""
        node = self._node
        if self._on_classic() and (versions := self._versions()) and versions != self._loaded:
            self._loaded = versions
            _logger.info("The models of %s have come; loading them", node.spec.name)
            with node.surviving("models"):
                node.trigger_deactivate()
                node.trigger_cleanup()
                node.start()

    def _models(self) -> tuple[Model, ...]:
        for modality, models in BY_MODALITY.items():
            name = f"{modality}_backend"
            if self._node.has_parameter(name) and self._node.get_parameter(name).value == "auto":
                return models
        return ()

    def _versions(self) -> list[tuple[int, int]]:
        """Return each file's size and time, if all are there. One being copied keeps changing."""
        paths = list(map(find_model, self._models()))
        found = [path.stat() for path in paths if path]
        return [(each.st_size, each.st_mtime_ns) for each in found] if all(paths) else []

    def _download(self, models: tuple[Model, ...]) -> None:
        while True:
            try:
                for model in models:
                    model_path(model)  # which applies its own backoff after a failure
            except ModelError:  # noqa: PERF203
                self._tried.set()
                time.sleep(_LOOK_PERIOD)
            else:
                self._tried.set()
                return
