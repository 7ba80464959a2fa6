"""Runs nodes in this process: `python -m personid_ros.nodes NODE... [--ros-args ...]`."""

import os
import signal
import sys

from personid_ros.threads import limit_thread_pools


def main() -> int:
    """Import late, so that Ctrl-C during the imports is a clean exit too."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    limit_thread_pools()
    from personid_ros.nodes.process import run

    return run(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
