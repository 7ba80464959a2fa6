"""A connection to the running graph, for programs that are not nodes themselves."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Bool, Int32

from personid_ros import topics
from personid_ros.errors import InputError, PersonIdError
from personid_ros.graph.nodes import CORE, namespace_of
from personid_ros.nodes.clients.graph_status import GraphStatus
from personid_ros.nodes.transport.convert import from_message, to_message
from personid_ros.nodes.transport.endpoints import SERVICES, qos_of, type_of
from personid_ros.nodes.transport.network import reaching, shared_memory
from personid_ros.topics import Message, Topic

_STEP = 0.05  # seconds of spinning between checks of a condition
# Seconds: enough for DDS discovery, and to receive one diagnostics report.
_DISCOVERY = 6.0


class Client:
    """Sends and receives values, not ROS messages. It receives only during `wait`."""

    def __init__(self, node: Any) -> None:
        """Use `node`, which is in the graph's namespace."""
        self.node = node
        self.status = GraphStatus(node)
        self.executor = SingleThreadedExecutor(context=node.context)
        self.executor.add_node(node)
        self._publishers: dict[Topic[Any], Any] = {}

    def now(self) -> float:
        """Return the time with which to stamp a value."""
        return float(self.node.get_clock().now().nanoseconds / 1e9)

    def wait(self, timeout: float, until: Callable[[], object] = lambda: False) -> bool:
        """Receive for `timeout` seconds, or `until` something holds; return whether it did."""
        deadline = time.monotonic() + timeout
        while not until():
            left = deadline - time.monotonic()
            self.executor.spin_once(min(max(left, 0.0), _STEP))
            if left <= 0:
                return bool(until())
        return True

    def wait_until_ready(self, timeout: float = 60.0, *, starting: bool = False) -> None:
        """Wait for every node that an answer needs. With none running, give up early.

        Pass `starting` if the graph has only just been launched, and may be slow to show itself.
        """
        namespace = self.node.get_namespace()
        if not self.wait(timeout if starting else _DISCOVERY, lambda: self.status.nodes):
            raise PersonIdError(f"no graph is running in {namespace}: start `personid bringup`")
        if not self.wait(timeout, lambda: not self.status.unready()):
            nodes = self.status.nodes
            absent = [f"{name} is not running" for name in CORE if name not in nodes]
            waiting = [
                f"{name} is {nodes[name].message}"
                for name in self.status.unready()
                if name in nodes
            ]
            raise PersonIdError(f"the graph is not ready: {'; '.join(absent or waiting)}")

    def subscribe(self, topic: Topic[Any], handle: Callable[[Message], object]) -> Any:
        """Hand each value on one of the graph's outputs to `handle`."""
        return self.node.create_subscription(
            type_of(topic),
            topic.name,
            lambda message: handle(topic(from_message(message, topic.kind))),
            qos_of(topic),
        )

    def advertise(self, topic: Topic[Any], name: str = "") -> Any:
        """Return the publisher for `topic`. A new one is under `name`, if that is given."""
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(
                type_of(topic), name or topic.name, qos_of(topic)
            )
        return self._publishers[topic]

    def publish(self, message: Message) -> None:
        """Publish a value. Advertise its topic well before, or the first may reach nobody."""
        self.advertise(message.topic).publish(_encode(message))

    def call(self, service: str, timeout: float = 10.0, **request: Any) -> Any:
        """Call a service of `people`, and return its reply or raise its reason for refusing."""
        kind = SERVICES[service]
        client = self.node.create_client(kind, service)
        try:
            if not self.wait(timeout, client.service_is_ready):
                raise PersonIdError(f"nothing offers {self.node.get_namespace()}/{service}")
            call = client.call_async(kind.Request(**request))
            if not self.wait(timeout, call.done):
                raise PersonIdError(f"{self.node.get_namespace()}/{service} did not answer")
        finally:
            self.node.destroy_client(client)
        if not (reply := call.result()).success:
            raise PersonIdError(reply.message)
        return reply


@contextmanager
def connect(
    name: str, *, namespace: str = "", network: str = "local", images: bool = True
) -> Iterator[Client]:
    """Join the graph that was launched with these two arguments, as a node called after `name`.

    Signals are left to the caller. Fast DDS keeps the first `network` that a process uses.
    Without `images` it uses no shared memory, and so also hears a `face_id` of another user.
    """
    context = rclpy.Context()
    try:
        with reaching(network, sends_images=images):
            context.init(args=[])
            node = rclpy.create_node(
                f"{name}_{os.getpid()}",
                namespace=namespace_of(namespace),
                context=context,
                start_parameter_services=False,
            )
    except InvalidNamespaceException as error:
        context.try_shutdown()
        raise InputError(f"{namespace!r} is not a ROS namespace") from error
    shared_memory.make_private()
    client = Client(node)
    try:
        yield client
    finally:
        client.executor.shutdown()
        node.destroy_node()
        context.try_shutdown()


def _encode(message: Message) -> Any:
    topic, value = message
    if topic is topics.ROBOT_SPEAKING:
        return Bool(data=value.speaking)
    if topic is topics.DIRECTION:
        return Int32(data=round(math.degrees(value.yaw)))
    if topic not in (topics.IMAGE, topics.CAMERA_INFO, topics.DEPTH, topics.AUDIO):
        return to_message(value)
    return _encode_sensor(message)


def _encode_sensor(message: Message) -> Any:
    from personid_ros.media.audio import to_int16
    from personid_ros.nodes.transport import sensor_messages

    topic, value = message
    if topic is topics.IMAGE:
        return sensor_messages.image_message(value.stamp, value.decode(), value.frame_id)
    if topic is topics.CAMERA_INFO:
        return sensor_messages.camera_info_message(value)
    if topic is topics.DEPTH:
        return sensor_messages.depth_message(value)
    return sensor_messages.audio_message(value.stamp, to_int16(value.all_channels))
