"""Imports a slow library in a thread, without holding up the node's messages."""

import gc
import sys
from collections.abc import Callable
from threading import Thread

# Seconds. Each NumPy or DDS call gives up the GIL, and then waits this long to get it back.
# Python's 5 ms would add up to 0.4 s for one frame.
_SWITCH_INTERVAL = 0.0001


class BackgroundImport:
    """Runs `load` at most once."""

    def __init__(self, load: Callable[[], object]) -> None:
        """Do nothing until `start`."""
        self._load = load
        self.started = False

    def start(self) -> None:
        """Begin, and return at once."""
        self.started = True
        Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        # A collection stops every thread, and a library's objects are never freed.
        gc.disable()
        try:
            self._load()
        finally:
            gc.freeze()
            gc.enable()
            sys.setswitchinterval(usual)
