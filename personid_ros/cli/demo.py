"""Run the real nodes on a sample scene, and print who the robot believes it is talking to.

It needs no camera, microphone or download, and does not touch your own store or robots. The
exit status is 0 only if everyone was recognised or enrolled as expected.

Example:
  personid demo --backend classic
"""

import os
import signal
import tempfile
from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from personid_ros.cli import arguments
from personid_ros.errors import PersonIdError


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    arguments.add_backend(parser)
    parser.add_argument(
        "--report",
        type=arguments.report_path,
        default="personid-demo.html",
        metavar="FILE.html",
        help="where to write the timeline (default: %(default)s)",
    )


def run(args: Namespace) -> int:
    """Enrol one person, start the graph, and play the scene."""
    # Without ROS, say so before the slow part.
    import_module("personid_ros.nodes.clients.client")
    from personid_ros.cli.demo_run import enrol_regular, perform
    from personid_ros.offline.report import write_report
    from personid_ros.offline.report.trace import Trace

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    trace = Trace()
    with tempfile.TemporaryDirectory(prefix="personid-demo-") as name:
        folder = Path(name)
        # Away from the domains that robots commonly use. The namespace is the demo's own too.
        os.environ.update(ROS_DOMAIN_ID=str(215 + os.getpid() % 17), ROS_LOG_DIR=name)
        launch = enrol_regular(folder, args.backend or "auto")
        fault = perform(launch, trace)
    write_report(args.report, "personid demo", trace.sections())
    print(f"\nEach layer's belief over time: {args.report.resolve().as_uri()}")
    if fault:
        raise PersonIdError(f"the demo went wrong: {fault}")
    print("Everyone was recognised. With your own webcam: `personid bringup`, `personid enroll`.")
    return 0
