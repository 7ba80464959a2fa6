"""Checks that the middleware can enforce `--network`, and that a Discovery Server is running."""

from collections.abc import Iterator

from personid_ros.cli.checkup import Check
from personid_ros.errors import InputError
from personid_ros.nodes.transport.middleware import load_middleware
from personid_ros.nodes.transport.network import discovery_server, settings_for


def check_network(network: str) -> Iterator[Check]:
    """Find what would keep the nodes from starting, or from discovering each other."""
    try:
        settings_for(network)
    except InputError as error:
        finding, _, remedy = str(error).partition(". ")
        yield Check("network", "fault", finding, remedy)
        return
    reach = "this computer alone" if network == "local" else "other computers too"
    yield Check("network", "ok", f"`{network}` reaches {reach}")
    if "fastrtps" not in load_middleware():
        return
    for server in filter(None, discovery_server.servers()):
        if server.is_here and not server.listening_on:
            remedy = f"run `fastdds discovery`, or unset {discovery_server.VARIABLE}"
            yield Check("Discovery Server", "fault", f"nothing listens at {server}", remedy)
