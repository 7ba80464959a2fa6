"""Runs the command line as `python -m personid_ros.cli`."""

import sys

from personid_ros.cli.main import main

sys.exit(main())
