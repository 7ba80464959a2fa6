"""Times the product beside its peers, one thread each: `make bench`, or `make bench ARGS=video`."""

import argparse
import os
from importlib import import_module
from pathlib import Path

from personid_ros.core.threads import limit_thread_pools

_ALL = (
    "video",
    "voice",
    "commands",
    "library",
    "belief",
    "store",
    "web",
    "live",
    "receptions",
    "position",
    "direction",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=_ALL, help=f"default: {' '.join(_ALL)}")
    names = parser.parse_args().names
    limit_thread_pools()
    models = Path(__file__).resolve().parents[2] / "shared" / "models"
    os.environ.setdefault("PERSONID_MODEL_DIR", str(models))
    from personid_ros.cli.staging import print_tables
    from personid_ros.offline.report import Table

    for name in names:
        module = import_module(f"benchmarks.{name}")
        print_tables([Table(module.__doc__.partition("\n")[0], module.HEADER, list(module.rows()))])
