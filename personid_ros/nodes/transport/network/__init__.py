"""Applies the `network` argument to the middleware, and refuses if it cannot be enforced."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rclpy.utilities import get_rmw_implementation_identifier

from personid_ros.nodes.transport.network import cyclonedds, fastdds
from personid_ros.nodes.transport.network.fastdds import best_effort_remedy
from personid_ros.nodes.transport.network.settings import RANGE, Settings, not_local

__all__ = ["best_effort_remedy", "reaching", "settings_for"]


def settings_for(
    network: str, middleware: str = "", *, sends_images: bool = False, takes_images: bool = False
) -> Settings:
    """Work out what `local` or `subnet` takes, or raise `InputError` with the setting to change.

    `middleware` is the RMW implementation's name; by default, that of the one in use.
    """
    middleware = middleware or get_rmw_implementation_identifier()
    if "fastrtps" in middleware:
        return fastdds.settings(network, sends_images=sends_images, takes_images=takes_images)
    if "cyclonedds" in middleware:
        return cyclonedds.settings(network)
    if network != "local":
        return Settings({RANGE: "SUBNET", "ROS_LOCALHOST_ONLY": None})
    if "zenoh" in middleware:
        raise not_local(
            "under rmw_zenoh the router decides who can connect, and by default anyone can",
            "To keep others out, start the router with "
            "ZENOH_CONFIG_OVERRIDE='listen/endpoints=[\"tcp/localhost:7447\"]'",
        )
    raise not_local(f"personid cannot hold {middleware} to this computer")


@contextmanager
def reaching(network: str, *, sends_images: bool, takes_images: bool = False) -> Iterator[None]:
    """Set the environment for `local` or `subnet` while ROS and its first node start."""
    chosen = settings_for(network, sends_images=sends_images, takes_images=takes_images)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="personid-") as profile:
        variables = dict(chosen.variables)
        if chosen.profile:
            profile.write(chosen.profile)
            profile.flush()
            variables[fastdds.profile_variable()] = profile.name
        before = {name: os.environ.get(name) for name in variables}
        _export(variables)
        try:
            yield
        finally:
            _export(before)


def _export(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
