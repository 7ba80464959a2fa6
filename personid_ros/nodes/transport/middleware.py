"""Loads all that the nodes need of ROS, for the launcher and `personid doctor`."""

from importlib import import_module

from rclpy.type_support import check_for_type_support
from rclpy.utilities import get_rmw_implementation_identifier


def load_middleware() -> str:
    """Return the middleware's name, or raise what a node would raise on starting."""
    for package in ("personid", "sensor_msgs", "diagnostic_msgs"):
        import_module(f"{package}.msg")
    check_for_type_support(import_module("personid.msg").UserId)
    return str(get_rmw_implementation_identifier())
