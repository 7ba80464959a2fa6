"""Runs nodes in this process: `python -m personid_ros.nodes NODE... [--ros-args ...]`."""

import gc
import os
import signal
import sys
from typing import NoReturn

from personid_ros.core.threads import limit_thread_pools


def main() -> NoReturn:
    """Import late, so that Ctrl-C during the imports is a clean exit too."""
    _exit_on_signals()
    limit_thread_pools()
    from personid_ros.nodes.base.process import run

    status = run(sys.argv)
    # Freeing the nodes ends DDS's threads and removes its shared memory. Left to the
    # interpreter's own teardown, that can crash.
    gc.unfreeze()
    gc.collect()
    sys.stdout.flush()
    os._exit(status)


def _exit_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))


if __name__ == "__main__":
    main()
