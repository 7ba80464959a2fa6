"""Starts the whole graph. `--show-args` lists the arguments."""

import sys
from dataclasses import fields
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from personid_ros.graph.launch import RESPAWN_DELAY, LaunchArguments, plan, split_arguments
from personid_ros.graph.nodes import REFUSED

ARGUMENTS = fields(LaunchArguments)


def generate_launch_description() -> LaunchDescription:
    """Start the nodes first: once declared, a default cannot be told from a given value."""
    declarations = [
        DeclareLaunchArgument(
            field.name,
            default_value=str(field.default).lower(),
            description=field.metadata["description"],
        )
        for field in ARGUMENTS
    ]
    return LaunchDescription([OpaqueFunction(function=_nodes), *declarations])


def _nodes(context: LaunchContext) -> list[Node]:
    known = context.launch_configurations
    given = {field.name: known[field.name] for field in ARGUMENTS if field.name in known}
    if _is_top_level():
        given |= split_arguments(context.argv)
    return [
        Node(
            executable=process.command[0],
            arguments=process.command[1:],
            exec_name=process.name,
            namespace=process.namespace,
            output="screen",
            respawn=True,
            respawn_delay=RESPAWN_DELAY,
            on_exit=_stop_if_refused,
        )
        for process in plan(given)
    ]


def _is_top_level() -> bool:
    """Whether no other launch file includes this one; that file's arguments are not ours."""
    this = Path(__file__)
    return any(
        (package, file) == ("personid", this.name) or Path(file).resolve() == this.resolve()
        for package, file in zip(sys.argv, sys.argv[1:], strict=False)
        if ":=" not in file
    )


def _stop_if_refused(event: ProcessExited, _context: LaunchContext) -> list[Shutdown]:
    # A robot's own launch file must not go down with a node of ours.
    return [Shutdown()] if event.returncode == REFUSED and _is_top_level() else []
