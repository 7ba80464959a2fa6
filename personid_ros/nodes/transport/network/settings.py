"""A middleware's settings, and the error for when `network:=local` cannot be enforced."""

from collections.abc import Mapping
from typing import NamedTuple

from personid_ros.errors import InputError

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


class Settings(NamedTuple):
    """Environment variables, of which None unsets one, and the XML of a Fast DDS profile."""

    variables: Mapping[str, str | None]
    profile: str = ""


def not_local(reason: str, advice: str = "") -> InputError:
    """Return the error for a setup in which `local` would leak, or would reach nothing."""
    return InputError(
        f"network:=local cannot be kept: {reason}. "
        f"Give network:=subnet, and --network subnet to commands. {advice}".strip()
    )
