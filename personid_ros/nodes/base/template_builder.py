"""Computes templates in the `people` node, for an ID node that lacks the key to the samples."""

import threading
from itertools import takewhile
from pathlib import Path
from pkgutil import resolve_name

from personid_ros.core.encoder import Encoder
from personid_ros.errors import ModelError, PersonIdError
from personid_ros.graph.nodes import NODES
from personid_ros.people.store import Store
from personid_ros.values import Modality


class TemplateBuilder:
    """Works in a thread, on one encoder at a time, so that the node goes on answering."""

    def __init__(self, path: Path) -> None:
        """Build into the store at `path`."""
        self._path = path
        self._thread = threading.Thread()
        self._stopped = False
        self._failures: dict[tuple[Modality, str], PersonIdError] = {}

    def build(self, modality: Modality, backend: str, key: str) -> None:
        """Start unless busy, or raise what made the last attempt fail."""
        if failure := self._failures.pop((modality, backend), None):
            raise failure
        if not self._thread.is_alive():
            work = modality, backend, key
            self._thread = threading.Thread(target=self._build, args=work, daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """End after the present sample."""
        self._stopped = True

    def _build(self, modality: Modality, backend: str, key: str) -> None:
        try:
            Store(self._path).gallery(
                [_load(modality, backend, key)],
                lambda steps, _: takewhile(lambda _: not self._stopped, steps),
            )
        except PersonIdError as error:
            self._failures[modality, backend] = error


def _load(modality: Modality, backend: str, key: str) -> Encoder:
    options = NODES[f"{modality}_id"].options(**{f"{modality}_backend": backend})
    load = resolve_name(f"personid_ros.{modality}.backends:load_{modality}_encoder")
    encoder: Encoder = load(options)
    if encoder.key != key:
        raise ModelError(f"its {backend} {modality} encoder is {encoder.key}, and no other")
    return encoder
