"""Checks the running graph, the sensors' topics and the devices."""

import os
import socket
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from personid_ros.cli.checkup import Check, installation, signals
from personid_ros.graph.launch import plan
from personid_ros.graph.nodes import CAMERA, CORE, MICROPHONE, PEOPLE
from personid_ros.graph.supervisor import Supervisor
from personid_ros.nodes.clients.client import Client, connect
from personid_ros.nodes.clients.probe import ProbeResult, SensorTopic, probe
from personid_ros.nodes.clients.sensor_sample import sample

_DEVICES = {"image": CAMERA.name, "audio": MICROPHONE.name}
_JUDGES = {"image": signals.picture, "audio": signals.level}
# All in seconds.
_LISTEN = 2.0  # of data to take from each sensor
_START = 30.0  # to wait for the device nodes to start
_OPEN = 20.0  # a media file first waits for the rest of the graph


def examine(
    namespace: str, network: str, devices: Mapping[str, str], store: Path | None
) -> Iterator[Check]:
    """Check what is running. Open a device if it was named, or if no topic supplies its data."""
    with connect("doctor", namespace=namespace, network=network) as client:
        found = probe(client)
        yield installation.store(store) if store else _store_in_use(found)
        yield from _nodes(found, client.node.get_namespace())
        for each in found.mismatches:
            finding = f"{each.subscriber} cannot hear {each.publisher}: {each.reason}"
            remedy = "give your node the type and QoS that docs/reference.md lists"
            yield Check(each.topic, "fault", finding, remedy)
        yield from _sensors(client, {sensor: sensor.name for sensor in found.sensors})
    covered = {_DEVICES[sensor.kind] for sensor in found.sensors} | found.nodes.keys()
    wanted = {
        name: source or "default"
        for name, source in devices.items()
        if (source or name not in covered) and source.lower() != "none"
    }
    if wanted:
        yield from _devices(wanted, network)


def _store_in_use(found: ProbeResult) -> Check:
    facts = found.nodes[PEOPLE.name].values if PEOPLE.name in found.nodes else {}
    if "store" not in facts:
        return installation.store(None)
    path, (user, _, computer) = Path(facts["store"]), facts["owner"].partition("@")
    is_empty = facts.get("enrolled") == "0"
    # A container may have this computer's name, and files of its own.
    if (user, computer) == (str(os.geteuid()), socket.gethostname()) and (
        is_empty or path.exists()
    ):
        return installation.store(path)
    finding = f"{facts.get('enrolled')} enrolled in {path}, of user {user} on {computer}"
    return Check("store", "warning", finding, "run `personid doctor` there to check the file")


def _nodes(found: ProbeResult, namespace: str) -> Iterator[Check]:
    if not found.nodes:
        remedy = "run `personid bringup`; if it is running, give its --namespace and --network"
        yield Check("graph", "warning", f"nothing runs in {namespace}", remedy)
        return
    if absent := [name for name in CORE if name not in found.nodes]:
        remedy = "read the launcher's log; for nodes on another computer, add --network subnet"
        yield Check("graph", "fault", f"not running: {', '.join(absent)}", remedy)
    else:
        yield Check("graph", "ok", f"{len(found.nodes)} nodes run in {namespace}")
    for name, status in sorted(found.nodes.items()):
        if not status.ok:
            remedy = _device_remedy(name) if name in _DEVICES.values() else "see `personid watch`"
            yield Check(name, "warning", status.message, remedy)


def _sensors(client: Client, subjects: Mapping[SensorTopic, str]) -> Iterator[Check]:
    heard = sample(client, subjects, _LISTEN)
    for sensor, subject in subjects.items():
        if sensor not in heard:
            finding = f"{sensor.message_type} is not installed here"
            yield Check(subject, "fault", finding, "source the driver's workspace")
        elif heard[sensor]:
            check = _JUDGES[sensor.kind](subject, heard[sensor])
            qos = "reliable" if sensor.reliable else "best effort"
            about = f" ({sensor.message_type}, {qos})" if subject == sensor.name else ""
            yield check._replace(finding=check.finding + about)
        else:
            remedy = "check its driver"
            if sensor.kind == "image" and not sensor.reliable:
                remedy += ", and make it reliable or give it config/fastdds.xml"
            yield Check(subject, "warning", "it has a publisher, but nothing arrives", remedy)


def _devices(sources: Mapping[str, str], network: str) -> Iterator[Check]:
    """Try the devices through the real nodes, in a namespace that nothing else listens to."""
    namespace = f"doctor_{os.getpid()}"
    given = {**sources, "nodes": ",".join(sources), "namespace": namespace, "network": network}
    with Supervisor(plan(given)), connect("doctor", namespace=namespace, network=network) as client:
        client.wait(_START, lambda: client.status.nodes.keys() >= sources.keys())
        client.wait(_OPEN, lambda: all(_settled(client, sources)))
        working = set()
        for name in sources:
            if (status := client.status.nodes.get(name)) is None:
                remedy = "let UDP through on the loopback interface, and check /dev/shm"
                yield Check(name, "fault", "its node was started, but cannot be heard", remedy)
            elif status.ok:
                working.add(name)
            else:
                yield Check(name, "warning", status.message, _device_remedy(name))
        subjects = {
            sensor: _DEVICES[sensor.kind]
            for sensor in probe(client, 0.0).sensors
            if sensor.name.startswith(f"/{namespace}/") and _DEVICES[sensor.kind] in working
        }
        yield from _sensors(client, subjects)


def _settled(client: Client, names: Iterable[str]) -> Iterator[bool]:
    """Whether each device has either failed or begun to deliver."""
    for name, status in client.status.nodes.items():
        if name in names:
            yield not status.ok or any("rate" in key for key in status.values)


def _device_remedy(name: str) -> str:
    kind = next(kind for kind, device in _DEVICES.items() if device == name)
    return f"plug one in, or launch with {name}:=DEVICE, {kind}_topic:=NAME or {name}:=none"
