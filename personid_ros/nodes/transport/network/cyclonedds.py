"""The settings of Cyclone DDS, where discovery needs all programs on the same interface."""

import os
import re
from pathlib import Path

from personid_ros.core.installed_files import installed_path
from personid_ros.errors import InputError
from personid_ros.nodes.transport.network.settings import RANGE, Settings, not_local

SHIPPED_CONFIGURATION = "config/cyclonedds.xml"
_LOOPBACK = {"lo", "127.0.0.1", "localhost"}


def settings(network: str) -> Settings:
    """Match the robot's other programs, assuming that they have this process's environment."""
    own = os.environ.get("CYCLONEDDS_URI", "")
    interfaces = _interfaces(own)
    # Only on Humble does that variable choose the interface.
    localhost_only = (
        os.environ.get("ROS_LOCALHOST_ONLY") == "1" and os.environ.get("ROS_DISTRO") == "humble"
    )
    on_loopback = interfaces <= _LOOPBACK and bool(interfaces or localhost_only)
    if network == "subnet":
        if on_loopback:
            setting = "CYCLONEDDS_URI" if interfaces else "ROS_LOCALHOST_ONLY"
            raise InputError(
                f"{setting} holds Cyclone DDS to this computer. "
                "Change it for every ROS program, or give network:=local"
            )
        return Settings({RANGE: "SUBNET", "ROS_LOCALHOST_ONLY": None})
    shipped = installed_path(SHIPPED_CONFIGURATION)
    if not on_loopback:
        raise not_local(
            "Cyclone DDS on the loopback interface does not meet programs on another",
            f"Or start every ROS program with CYCLONEDDS_URI={shipped}",
        )
    if interfaces:
        return Settings({"ROS_STATIC_PEERS": None})
    # Humble's own settings have ports for ten programs, of which the graph would take eight.
    return Settings(
        {RANGE: "SYSTEM_DEFAULT", "ROS_LOCALHOST_ONLY": None, "CYCLONEDDS_URI": f"{shipped},{own}"}
    )


def _interfaces(uri: str) -> set[str]:
    """Return the interfaces that a list of files and XML fragments names. `auto` is any."""
    files = (Path(part.strip().removeprefix("file://")) for part in uri.split(","))
    texts = [file.read_text("utf-8", "replace") for file in files if os.path.isfile(file)]  # noqa: PTH113 - a fragment may be too long for a name
    text = re.sub(r"<!--.*?-->", "", "".join([uri, *texts]), flags=re.DOTALL)
    # Not an XML parser: Cyclone takes fragments with no root, and with closing tags left out.
    found = {name.strip() for name in re.findall(r"(?i)<NetworkInterfaceAddress>([^<]*)", text)}
    for attributes in re.findall(r"(?i)<NetworkInterface\s([^>]*)", text):
        named = re.findall(r"""(?i)\b(?:name|address)\s*=\s*["']([^"']+)""", attributes)
        found.update(named or ["auto"])
    return found
