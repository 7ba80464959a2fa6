"""Chooses between a neural and a classic back end."""

import logging
from collections.abc import Callable
from typing import TypeVar

from personid_ros.errors import ModelError

T = TypeVar("T")
_logger = logging.getLogger(__name__)


def choose(name: str, backend: str, neural: Callable[[], T], classic: Callable[[], T]) -> T:
    """Build the back end that `backend` asks for. `auto` falls back, and says so."""
    if backend != "classic":
        try:
            return neural()
        except ModelError as error:
            if backend == "neural":
                raise
            _logger.warning("Using the classic %s back end: %s", name, error)
    return classic()
