"""Runs slow work beside the pages, which show its latest result."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Generic, TypeVar

from personid_ros.errors import PersonIdError

T = TypeVar("T")
_log = logging.getLogger(__name__)


class BackgroundJob(Generic[T]):
    """Work that is done only on request, and again only when its input has a new version."""

    def __init__(self, work: Callable[[], list[T]]) -> None:
        """Start nothing yet."""
        self.result: list[T] = []
        self.error = self.finished = ""
        self._work, self._lock = work, threading.Lock()
        self._thread: threading.Thread | None = None
        self._version: int | None = None

    def request(self, version: int, *, wait: float = 0.0, delay: float = 0.0) -> bool:
        """Bring the result up to `version`, and return whether it is there yet.

        Work that this call starts begins after `delay` seconds, and is waited for `wait` seconds.
        """
        with self._lock:
            if self._version == version or (self._thread and self._thread.is_alive()):
                return self._version == version
            self._thread = thread = threading.Timer(delay, self._run, [version])
            thread.daemon = True
            thread.start()
        thread.join(wait)
        return self._version == version

    def _run(self, version: int) -> None:
        try:
            self.result, self.error = self._work(), ""
        except PersonIdError as error:
            self.result, self.error = [], str(error)
        except Exception:  # noqa: BLE001 - the page must not wait for ever
            _log.exception("a background job failed")
            self.result, self.error = [], "it failed; the log of `personid web` says why"
        self.finished = f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M:%S}"
        self._version = version
