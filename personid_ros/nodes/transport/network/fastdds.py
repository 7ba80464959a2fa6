"""The settings of Fast DDS: a profile made from the shipped one and the user's own."""

import filecmp
import os
import xml.etree.ElementTree as ET
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from personid_ros.core.installed_files import installed_path
from personid_ros.errors import InputError
from personid_ros.nodes.transport.network import discovery_server
from personid_ros.nodes.transport.network.settings import RANGE, Settings, not_local

SHIPPED_PROFILE = "config/fastdds.xml"
_OLD_VARIABLE, _NEW_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
# Bytes. A segment is always fully resident, and the nodes' reliable topics need less than a
# best-effort camera does.
_SEGMENT, _SEGMENT_FOR_IMAGES = 4 << 20, 16 << 20
_RECEIVE_BUFFER = 4 << 20
_DEFAULT_PARTICIPANT = ".//participant[@is_default_profile='true']"
# The parts of a participant that say where it listens and sends.
_ROUTES = ("Transports", "LocatorList", "_locators", "initialPeersList")


def profile_variable() -> str:
    """Name the variable for a profile. Fast DDS 3 has a new one, and fails when given both."""
    get_rmw_implementation_identifier()  # loads the library
    return (
        _NEW_VARIABLE if b"/libfastdds." in Path("/proc/self/maps").read_bytes() else _OLD_VARIABLE
    )


def best_effort_remedy() -> str:
    """Say how to stop raw best-effort images from being lost."""
    remedy = (
        f"Start a best-effort camera with {profile_variable()}={installed_path(SHIPPED_PROFILE)}"
    )
    return f"{remedy}; with single_process, run `sysctl net.core.rmem_max={_RECEIVE_BUFFER}`"


def settings(network: str, *, sends_images: bool, takes_images: bool) -> Settings:
    """Return the profile, and the variables that would otherwise work against it.

    Only images need shared memory. All else goes by UDP: a program of another user gets nothing
    through shared memory, and a segment holds on to old messages.
    """
    variables: dict[str, str | None] = {
        RANGE: "SUBNET",
        # Each of these would add transports of its own.
        **dict.fromkeys((_OLD_VARIABLE, _NEW_VARIABLE, "ROS_LOCALHOST_ONLY")),
        "SKIP_DEFAULT_XML_FILE": "1",
        # A plain client of a Discovery Server discovers only the topics that it already uses.
        "ROS_SUPER_CLIENT": "true",
    }
    if network == "local":
        if os.environ.get("ROS2_EASY_MODE"):
            raise not_local("ROS2_EASY_MODE listens on every interface")
        # LOCALHOST would add a socket on every interface, which answers any computer that names
        # this one as a static peer.
        variables |= {RANGE: "SYSTEM_DEFAULT", "ROS_STATIC_PEERS": None}
        variables[discovery_server.VARIABLE] = discovery_server.local_variable()
    segment = _SEGMENT_FOR_IMAGES if sends_images else _SEGMENT if takes_images else 0
    profile = _shipped(network, segment)
    if own := _own_file():
        profile = _merged(own, profile, network)
    return Settings(variables, ET.tostring(profile, "unicode"))


def _own_file() -> Path | None:
    """Find the user's profile. The shipped one, exported for a driver, is not theirs."""
    variable = profile_variable()
    names = [os.environ.get(name, "") for name in (variable, _OLD_VARIABLE)]
    if os.environ.get("SKIP_DEFAULT_XML_FILE") != "1":
        names.append(f"DEFAULT_{variable.partition('_')[0]}_PROFILES.xml")  # in the current folder
    shipped = installed_path(SHIPPED_PROFILE)
    files = (path for path in map(Path, names) if path.is_file())
    return next((path for path in files if not filecmp.cmp(path, shipped, shallow=False)), None)


def _read(path: Path) -> ET.Element:
    try:
        root = ET.parse(path).getroot()  # noqa: S314 - the user's own settings
    except (ET.ParseError, OSError) as error:
        raise InputError(f"{path} is not a readable Fast DDS profile: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _shipped(network: str, segment: int) -> ET.Element:
    """Return the profile for `network`, with a shared-memory segment of this size, or none."""
    root = _read(installed_path(SHIPPED_PROFILE))
    for participant in root.findall("participant"):
        participant.set("is_default_profile", "true")
        if participant.get("profile_name") != network:
            root.remove(participant)
    if segment:
        _child(root, "transport_descriptors/transport_descriptor/segment_size").text = str(segment)
    else:
        transports = _child(root, "participant/rtps/userTransports")
        transports[:] = [each for each in transports if each.text != "shared_memory"]
    # The user's profile may have the same names.
    for name in root.iter("transport_id"):
        name.text = f"personid_{name.text}"
    return root


def _merged(path: Path, ours: ET.Element, network: str) -> ET.Element:
    """Put our transports in the user's profile, unless it has its own and `subnet` allows them."""
    root = _read(path)
    profiles = root if root.tag == "profiles" else _child(root, "profiles")
    if (participant := root.find(_DEFAULT_PARTICIPANT)) is None:
        attributes = {"profile_name": "personid", "is_default_profile": "true"}
        participant = ET.SubElement(profiles, "participant", attributes)
    rtps, our_rtps = _child(participant, "rtps"), _child(ours, "participant/rtps")
    for protocol in rtps.iter("discoveryProtocol"):
        if (protocol.text or "").strip() == "CLIENT":
            protocol.text = "SUPER_CLIENT"
    if network == "local":
        for parent in (rtps, _child(rtps, "builtin")):
            parent[:] = [each for each in parent if not each.tag.endswith(_ROUTES)]
        _servers_on_loopback(rtps, path)
    elif any(each.tag.endswith("Transports") for each in rtps):
        return root
    profiles.insert(0, _child(ours, "transport_descriptors"))
    _fill(rtps, our_rtps)
    return root


def _servers_on_loopback(rtps: ET.Element, path: Path) -> None:
    if (listed := rtps.find(".//discoveryServersList")) is None or not len(listed):
        return
    for entry in list(listed):
        reached = False
        for locator in entry.iter("udpv4"):
            port = _child(locator, "port").text or ""
            if not port.strip().isdecimal():
                raise InputError(f"{path}: a Discovery Server has no port")
            address = _child(locator, "address")
            server = discovery_server.Server((address.text or "").strip(), int(port))
            if discovery_server.on_loopback(server):
                address.text, reached = discovery_server.LOOPBACK, True
        if not reached:
            listed.remove(entry)
    if not len(listed):
        raise discovery_server.out_of_reach(str(path))


def _fill(target: ET.Element, source: ET.Element) -> None:
    """Add to `target` the settings of `source` that it lacks."""
    for setting in source:
        if (present := target.find(setting.tag)) is None:
            target.append(setting)
        elif setting.tag in {"builtin", "discovery_config"}:
            _fill(present, setting)


def _child(parent: ET.Element, path: str) -> ET.Element:
    found = parent.find(path)
    return ET.SubElement(parent, path) if found is None else found
