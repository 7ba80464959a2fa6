"""Keeps the graph's processes running."""

import logging
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import TracebackType

import psutil

from personid_ros.errors import PersonIdError
from personid_ros.graph.launch import LAUNCHER_VARIABLE, Process
from personid_ros.graph.nodes import REFUSED

# All in seconds.
RESPAWN_DELAY = 0.2
SLOWEST_RESPAWN = 10.0  # the limit of the backoff, and the wait after a refusal
_CRASH_LOOP = 10.0  # a process that fails sooner than this is restarted with exponential backoff
_GRACE = 4.0  # from SIGTERM to SIGKILL; `ros2 launch` gives the launcher itself 5

_logger = logging.getLogger(__name__)


def spawn(_name: str, command: Sequence[str]) -> psutil.Process:
    """Run a command in a session of its own, so that Ctrl-C reaches the supervisor alone."""
    return psutil.Popen(
        command,
        stdin=subprocess.DEVNULL,
        env={**os.environ, LAUNCHER_VARIABLE: str(os.getpid())},
        start_new_session=True,
    )


class Supervisor:
    """Starts the processes on entering, and stops them on leaving. Call `poll` in between."""

    def __init__(
        self,
        processes: Iterable[Process],
        start: Callable[[str, Sequence[str]], psutil.Process] = spawn,
        ros_args: Sequence[str] = (),
        *,
        retry: bool = False,
    ) -> None:
        """Add `ros_args` to each command. With `retry`, restart even a node that has refused."""
        self._children = []
        for process in processes:
            command = [*process.command, "-r", f"__ns:=/{process.namespace}", *ros_args]
            begin = partial(start, process.name, command)
            self._children.append(_Child(process.name, begin, retry=retry))

    @property
    def pids(self) -> dict[str, int]:
        """The ID of each process that is running."""
        return {child.name: child.running.pid for child in self._children if child.running}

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
        running = [child.running for child in self._children if child.running]
        for process in running:
            process.terminate()
        for process in psutil.wait_procs(running, _GRACE)[1]:
            process.kill()
            process.wait()


class _Child:
    def __init__(self, name: str, start: Callable[[], psutil.Process], *, retry: bool) -> None:
        self.name, self._start, self._retry = name, start, retry
        self.running: psutil.Process | None = None
        self._start_at = 0.0
        self._delay = RESPAWN_DELAY

    def poll(self) -> None:
        now = time.monotonic()
        if self.running is None:
            if now >= self._start_at:
                self._start_at = now
                self.running = self._start()
            return
        try:
            status = self.running.wait(0) or 0
        except psutil.TimeoutExpired:
            return
        self.running = None
        self._delay = self._next_delay(status, now - self._start_at)
        self._start_at = now + self._delay
        _logger.warning("%s ended with status %d; restarting it", self.name, status)

    def _next_delay(self, status: int, lifetime: float) -> float:
        if status == REFUSED:
            if not self._retry:
                raise PersonIdError(f"{self.name} cannot start, for the reason above")
            return SLOWEST_RESPAWN
        looping = status > 0 and lifetime < _CRASH_LOOP
        return min(2 * self._delay, SLOWEST_RESPAWN) if looping else RESPAWN_DELAY
