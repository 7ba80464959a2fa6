"""Finds the Fast DDS Discovery Servers that can be reached through the loopback interface."""

import os
import re
import socket
from ipaddress import ip_address
from typing import NamedTuple

import psutil

from personid_ros.nodes.transport.network.settings import not_local

VARIABLE = "ROS_DISCOVERY_SERVER"
DEFAULT_PORT = 11811  # Fast DDS's default
LOOPBACK = "127.0.0.1"
_ANY = {"0.0.0.0", "::"}  # noqa: S104 - compared, not bound
_UDP4 = re.compile(r"(?:UDPv4:\[([\w.-]*)\]|([\w.-]*))(?::(\d+))?")


class Server(NamedTuple):
    """A server on UDP over IPv4. `host` is an address or a name."""

    host: str
    port: int

    def __str__(self) -> str:
        """Write it as the variable does."""
        return f"{self.host}:{self.port}"

    @property
    def is_here(self) -> bool:
        """Whether the host is this computer."""
        try:
            address = socket.gethostbyname(self.host)
        except (OSError, UnicodeError):
            return False
        own = {each.address for found in psutil.net_if_addrs().values() for each in found}
        return ip_address(address).is_loopback or address in own | _ANY

    @property
    def listening_on(self) -> set[str]:
        """The addresses of this computer at which something has the server's port open."""
        sockets = (each.laddr for each in psutil.net_connections("udp4"))
        return {each.ip for each in sockets if each and each.port == self.port}


def servers() -> list[Server | None]:
    """Read the variable. A place in its list is a server's ID; None is a gap, TCP or IPv6."""
    entries = os.environ.get(VARIABLE, "").split(";")
    matches = [entry.strip() and _UDP4.fullmatch(entry.strip()) for entry in entries]
    return [
        Server(match[1] or match[2] or LOOPBACK, int(match[3] or DEFAULT_PORT)) if match else None
        for match in matches
    ]


def on_loopback(server: Server | None) -> Server | None:
    """Return the server under the loopback address, if it is on this computer and listens there.

    One that is not running yet is taken to listen everywhere, as it does by default.
    """
    if not (server and server.is_here):
        return None
    listening = server.listening_on
    return Server(LOOPBACK, server.port) if not listening or listening & {LOOPBACK, *_ANY} else None


def local_variable() -> str | None:
    """Return the variable for `local`: without the servers that are out of reach."""
    if not (given := os.environ.get(VARIABLE, "")).strip("; "):
        return None
    if not any(reached := list(map(on_loopback, servers()))):
        raise out_of_reach(f"{VARIABLE}={given}")
    return ";".join(str(server or "") for server in reached)


def out_of_reach(source: str) -> Exception:
    """Return the error for a list of servers of which `local` reaches none."""
    return not_local(f"{source} names no Discovery Server that listens on UDP at {LOOPBACK}")
