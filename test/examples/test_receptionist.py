"""The example at the keyboard, against the real `user_model` and `people` nodes."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from personid_ros import topics
from personid_ros.graph.launch import plan
from personid_ros.graph.nodes import namespace_of
from personid_ros.graph.supervisor import Supervisor
from personid_ros.people.store import Store
from personid_ros.values import Presence, Scene

pytest.importorskip("personid.msg", reason="needs ROS 2 and the built messages")

from personid_ros.nodes.client import connect
from personid_ros.nodes.network import reaching

ROOT = Path(__file__).parents[2]
NAMESPACE = f"reception_{os.getpid()}"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("reception") / "people.db")
    store.add("Jane", "Miller", [])
    store.add("Jane", "Smith", [])
    store.add("Tom", "Smith", [])
    return store


@pytest.fixture(scope="module")
def client(store):
    launch = {"store": str(store.path), "namespace": NAMESPACE, "nodes": "user_model,people"}
    with Supervisor(plan(launch)), connect("test", namespace=NAMESPACE) as client:
        users = []
        client.subscribe(topics.USER, lambda message: users.append(message.value))
        for _ in range(600):
            show(client, "probe")
            if users and users[-1].hypotheses:
                break
        else:
            pytest.fail("the nodes did not come up")
        yield client


def show(client, track):
    presence = Presence(track, face_track=track, visible=True)
    client.publish(topics.SCENE(Scene(client.now(), (presence,), track)))
    client.wait(0.1)


@contextmanager
def running(script, folder, typed):
    command = [sys.executable, str(script), "--namespace", namespace_of(NAMESPACE)]
    output = folder / "output"
    with (
        reaching("local", sends_images=False),
        output.open("w") as file,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file, stderr=file) as process,
    ):
        try:
            process.stdin.write(typed.encode())
            process.stdin.flush()
            yield process, output
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("typed", "last_line"),
    [
        ("Jayne\nSmyth\nYes\n", "Hello, Jane Smith!"),
        ("Ravi\nBaker\nno\n", "I will keep nothing."),
    ],
)
def test_a_typed_dialogue_reaches_its_end(client, store, tmp_path, typed, last_line):
    with running(ROOT / "examples/receptionist.py", tmp_path, typed) as (process, output):
        for _ in range(400):
            show(client, tmp_path.name)
            if last_line in output.read_text():
                break
        for _ in range(20):
            show(client, tmp_path.name)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 0
    text = output.read_text()
    assert text.count(last_line) == 1, text
    assert text.rstrip().endswith(last_line), text
    assert "Traceback" not in text
    assert store.count() == 3
