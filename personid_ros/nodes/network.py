"""Decides how far this process's ROS traffic reaches."""

import filecmp
import logging
import os
import tempfile
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from personid_ros.share import installed_path

SHIPPED_PROFILE = "config/fastdds.xml"
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
# A segment is resident in full, and the nodes publish reliably, so theirs can be smaller.
_SEGMENT, _SEGMENT_FOR_IMAGES = 4 << 20, 16 << 20

_logger = logging.getLogger(__name__)


@contextmanager
def reaching(network: str, *, sends_images: bool) -> Iterator[None]:
    """Set the environment for `local` or `subnet` while ROS and its first node start."""
    before = dict(os.environ)
    with tempfile.NamedTemporaryFile(prefix="personid-", suffix=".xml") as profile:
        if network == "local":
            os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
            os.environ.pop("ROS_STATIC_PEERS", None)
        else:
            os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
        os.environ.pop("ROS_LOCALHOST_ONLY", None)
        if network == "local" and os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        if _has_own_profile():
            if network == "local":
                _logger.warning("With your own DDS profile, ROS may listen on every interface")
        elif "fastrtps" in get_rmw_implementation_identifier():
            _profile(network, sends_images=sends_images).write(profile.name)
            os.environ.update(dict.fromkeys(_PROFILE_VARIABLES, profile.name))
            if network == "local":
                # LOCALHOST would add a socket on every interface, which answers any computer
                # that names this one as a static peer.
                os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
        try:
            yield
        finally:
            for name in os.environ.keys() - before.keys():
                del os.environ[name]
            os.environ.update(before)


def _has_own_profile() -> bool:
    """Whether the user has set a profile. The shipped one, exported for a driver, is not theirs."""
    return any(
        Path(path).is_file()
        and not filecmp.cmp(path, installed_path(SHIPPED_PROFILE), shallow=False)
        for path in filter(None, map(os.environ.get, _PROFILE_VARIABLES))
    )


def _profile(network: str, *, sends_images: bool) -> "ET.ElementTree[ET.Element]":
    tree = ET.parse(installed_path(SHIPPED_PROFILE))  # noqa: S314 - our own file
    for element in tree.iter():
        element.tag = element.tag.rpartition("}")[2]
        if element.tag == "participant":
            element.set("is_default_profile", str(element.get("profile_name") == network).lower())
        if element.tag == "segment_size":
            element.text = str(_SEGMENT_FOR_IMAGES if sends_images else _SEGMENT)
    return tree
