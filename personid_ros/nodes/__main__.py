"""Runs nodes in this process: `python -m personid_ros.nodes NODE... [--ros-args ...]`."""

import gc
import os
import signal
import sys
from typing import NoReturn

from personid_ros.threads import limit_thread_pools


def main() -> NoReturn:
    """Import late, so that Ctrl-C during the imports is a clean exit too."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    limit_thread_pools()
    from personid_ros.nodes.process import run

    status = run(sys.argv)
    # Freeing the nodes ends DDS's threads and removes its shared memory. Left to the
    # interpreter's own teardown, that can crash.
    gc.unfreeze()
    gc.collect()
    sys.stdout.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
