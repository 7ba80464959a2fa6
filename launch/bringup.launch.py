"""Starts the whole graph. `--show-args` lists the arguments."""

import inspect
import sys
from dataclasses import fields
from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.events.process import ProcessExited
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from personid_ros.graph.launch import LaunchArguments, included_arguments, plan, split_arguments
from personid_ros.graph.supervisor import RESPAWN_DELAY, SLOWEST_RESPAWN

ARGUMENTS = fields(LaunchArguments)


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments in a scope of their own, so that no later include gets our defaults."""
    declarations = [
        DeclareLaunchArgument(
            field.name,
            default_value=str(field.default).lower(),
            description=field.metadata["description"],
        )
        for field in ARGUMENTS
    ]
    return LaunchDescription([OpaqueFunction(function=_nodes), GroupAction(declarations)])


def _nodes(context: LaunchContext) -> list[Node]:
    top_level = _is_top_level()
    if top_level:
        given = split_arguments(context.argv)
    else:
        given = included_arguments(context.launch_configurations, _passed_names(context))
    # A robot's own launch file must not go down with a node of ours, which tries again.
    flags = [] if top_level else ["--retry"]
    words = [f"{name}:={value}" for name, value in given.items()]
    # `personid bringup` forks the nodes, so that they share one copy of the libraries.
    return [
        Node(
            executable=sys.executable,
            arguments=["-m", "personid_ros.cli", "bringup", *flags, *words],
            exec_name="personid",
            namespace=f"/{plan(given)[0].namespace}",
            output="screen",
            respawn=True,
            respawn_delay=RESPAWN_DELAY if top_level else SLOWEST_RESPAWN,
            on_exit=_stop_if_failed if top_level else None,
        )
    ]


def _passed_names(context: LaunchContext) -> list[str]:
    """Name the arguments of the include that is running this file.

    The context mixes them with all of the parent's own, so only the action knows. It is among
    the callers, since `launch` visits an action's children recursively.
    """
    frame = inspect.currentframe()
    while frame := frame.f_back:
        for value in frame.f_locals.values():
            if isinstance(value, IncludeLaunchDescription):
                return [
                    perform_substitutions(context, normalize_to_list_of_substitutions(name))
                    for name, _ in value.launch_arguments
                ]
    return list(context.launch_configurations)


def _is_top_level() -> bool:
    """Whether no other launch file includes this one; that file's arguments are not ours."""
    this = Path(__file__)
    return any(
        (package, file) == ("personid", this.name) or Path(file).resolve() == this.resolve()
        for package, file in zip(sys.argv, sys.argv[1:], strict=False)
        if ":=" not in file
    )


def _stop_if_failed(event: ProcessExited, _context: LaunchContext) -> list[Shutdown]:
    """End the launch after an error. A launcher that was killed is restarted."""
    return [Shutdown()] if event.returncode > 0 else []
