"""Keeps the graph's processes running, where ROS's launch tool is absent."""

import logging
import os
import subprocess
import time
from collections.abc import Iterable
from types import TracebackType

from personid_ros.errors import PersonIdError
from personid_ros.graph.launch import RESPAWN_DELAY, Process
from personid_ros.graph.nodes import REFUSED

# All in seconds.
_GRACE = 5.0  # from SIGTERM to SIGKILL
_CRASH_LOOP = 10.0  # a process that fails sooner than this is restarted with exponential backoff
_SLOWEST_RESPAWN = 10.0  # the limit of that backoff

_logger = logging.getLogger(__name__)


class Supervisor:
    """Starts the processes on entering, and stops them on leaving. Call `poll` in between."""

    def __init__(self, processes: Iterable[Process]) -> None:
        """Start nothing yet."""
        self._children = [_Child(process) for process in processes]

    @property
    def pids(self) -> dict[str, int]:
        """The ID of each process that is running."""
        return {child.process.name: child.popen.pid for child in self._children if child.popen}

    def poll(self) -> None:
        """Restart what has died. Raise `PersonIdError` if a node has refused to start."""
        for child in self._children:
            child.poll()

    def __enter__(self) -> "Supervisor":  # noqa: PYI034 - Python 3.10 has no Self
        """Start every process."""
        self.poll()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        """Ask every process to stop, and kill any that has not after a few seconds."""
        running = [child.popen for child in self._children if child.popen]
        for popen in running:
            popen.terminate()
        deadline = time.monotonic() + _GRACE
        for popen in running:
            try:
                popen.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:  # noqa: PERF203
                popen.kill()
                popen.wait()


class _Child:
    def __init__(self, process: Process) -> None:
        self.process = process
        self.popen: subprocess.Popen[bytes] | None = None
        self._start_at = 0.0
        self._delay = RESPAWN_DELAY

    def poll(self) -> None:
        now = time.monotonic()
        if self.popen is None:
            if now >= self._start_at:
                self._start_at = now
                self.popen = self._spawn()
        elif (status := self.popen.poll()) is not None:
            self.popen = None
            if status == REFUSED:
                raise PersonIdError(f"{self.process.name} cannot start, for the reason above")
            looping = status > 0 and now - self._start_at < _CRASH_LOOP
            self._delay = min(2 * self._delay, _SLOWEST_RESPAWN) if looping else RESPAWN_DELAY
            self._start_at = now + self._delay
            _logger.warning("%s ended with status %d; restarting it", self.process.name, status)

    def _spawn(self) -> "subprocess.Popen[bytes]":
        # In a session of its own, so that Ctrl-C reaches the supervisor alone. A node ends by
        # itself when its launcher is gone.
        return subprocess.Popen(
            [*self.process.command, "-r", f"__ns:=/{self.process.namespace}"],
            stdin=subprocess.DEVNULL,
            env={**os.environ, "PERSONID_LAUNCHER": str(os.getpid())},
            start_new_session=True,
        )
