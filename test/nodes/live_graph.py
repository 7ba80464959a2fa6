"""Runs `personid bringup` as a user does, and plays the robot around it."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import numpy as np
import psutil

from personid_ros import topics
from personid_ros.graph.nodes import NODES
from personid_ros.media.audio import to_int16
from personid_ros.nodes.clients.client import connect
from personid_ros.nodes.transport.endpoints import qos_of, type_of
from personid_ros.nodes.transport.sensor_messages import audio_message, image_message
from personid_ros.values import SAMPLE_RATE, Reset, UserId

# Only a failing test waits this long.
TIMEOUT = 30.0
BRINGUP = (sys.executable, "-m", "personid_ros.cli", "bringup")
_serial = count()


class Bringup:
    def __init__(self, arguments, prefix=(), launcher=BRINGUP):
        self._log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        arguments = {"camera": "none", "microphone": "none", **arguments}
        words = [f"{name}:={value}" for name, value in arguments.items()]
        self.process = subprocess.Popen(
            [*prefix, *launcher, *words],
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    @property
    def log(self):
        return Path(self._log.name).read_text()

    @property
    def nodes(self):
        """Each process, by the name of its first node."""
        # Linux keeps 15 characters of a process's name.
        names, found = {name[:15]: name for name in NODES}, {}
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error, KeyError):
                found[names[child.name()]] = child
        return found

    def stop(self, number=signal.SIGINT):
        """Signal the whole foreground group, as a terminal does."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, number)
        return self.process.wait(TIMEOUT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        print(self.log)  # noqa: T201 - pytest shows it after a failure
        self._log.close()


class Robot:
    """A subscriber to the answer, and a camera and a microphone that run while it waits."""

    def __init__(self, client):
        self.client, self.node = client, client.node
        self.answers = [UserId(0.0, "none yet")]
        self._owned = []
        client.subscribe(topics.USER, lambda message: self.answers.append(message.value))
        client.advertise(topics.RESET)
        client.advertise(topics.DIALOGUE)

    @property
    def user(self):
        return self.answers[-1]

    def status(self, node):
        return self.client.status.nodes.get(node)

    def fact(self, node, key):
        return self.status(node) and self.status(node).values.get(key)

    def until(self, condition, timeout=TIMEOUT):
        assert self.client.wait(timeout, condition), (self.user, self.client.status.nodes)

    def until_named(self, name, timeout=TIMEOUT):
        """Wait for an answer that is newer than this call."""
        seen = len(self.answers)
        self.until(lambda: len(self.answers) > seen and self.user.first_name == name, timeout)

    def stream(self, topic, kind, make, *, rate=10.0, qos=10):
        """Publish `make(number)` at `rate`, until `clear`."""
        publisher, numbers = self.node.create_publisher(kind, topic, qos), count()
        timer = self.node.create_timer(1 / rate, lambda: publisher.publish(make(next(numbers))))
        self._owned.append((timer, publisher))
        return publisher

    def show(self, visitor, topic="image", *, rate=10.0, qos=10, wrap=image_message):
        camera = visitor.visit().camera
        frames = [camera.frame(time) for time in (0.0, 0.1, 0.2, 0.1)]
        kind = type(wrap(0.0, frames[0]))
        return self.stream(
            topic, kind, lambda n: wrap(self.client.now(), frames[n % 4]), rate=rate, qos=qos
        )

    def talk(self, visitor, topic="audio", *, rate=10.0, qos=None, wrap=audio_message):
        chunks = np.reshape(to_int16(visitor.visit().audio), (-1, SAMPLE_RATE // 10))
        return self.stream(
            topic,
            type(wrap(0.0, chunks[0])),
            lambda n: wrap(self.client.now() - 0.1, chunks[n % len(chunks)]),
            rate=rate,
            qos=qos or qos_of(topics.AUDIO),
        )

    def unplug(self):
        while self._owned:
            timer, publisher = self._owned.pop()
            self.node.destroy_timer(timer)
            self.node.destroy_publisher(publisher)

    def clear(self):
        """Empty the room."""
        self.unplug()
        self.client.wait(0.2)
        self.client.publish(topics.RESET(Reset(self.client.now())))
        self.until(lambda: self.user.status == "nobody")
        self.answers[:-1] = []

    def request(self, kind, name, **fields):
        service = self.node.create_client(kind, name)
        self.until(service.service_is_ready)
        call = service.call_async(kind.Request(**fields))
        self.until(call.done)
        self.node.destroy_client(service)
        return call.result()

    def collect(self, topic, kind=None, qos=100):
        """Return a list that fills with a topic's messages."""
        heard = []
        name, kind = (topic, kind) if kind else (topic.name, type_of(topic))
        self.subscription = self.node.create_subscription(kind, name, heard.append, qos)
        return heard


def new_namespace():
    return f"test_{os.getpid()}_{next(_serial)}"


@contextmanager
def running(*, ready=True, **arguments):
    namespace = arguments.setdefault("namespace", new_namespace())
    with Bringup(arguments) as bringup, connect("robot", namespace=namespace) as client:
        robot = Robot(client)
        robot.bringup, robot.namespace = bringup, namespace
        if ready:
            client.wait_until_ready(starting=True)
        yield robot
