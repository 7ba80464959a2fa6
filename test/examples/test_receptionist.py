"""The example at the keyboard and by ear, against the real `user_model` and `people` nodes."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from personid_ros import topics
from personid_ros.graph.launch import plan
from personid_ros.graph.nodes import namespace_of
from personid_ros.graph.supervisor import Supervisor
from personid_ros.people.sealing import Key, key_path
from personid_ros.people.store import Store
from personid_ros.values import TRACK_MEMORY, Attribution, Presence, Sample, Samples, Scene

pytest.importorskip("personid.msg", reason="needs ROS 2 and the built messages")

from std_msgs.msg import String

from personid_ros.nodes.clients.client import connect
from personid_ros.nodes.transport.network import reaching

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
    launch = {"store": str(store.path), "namespace": NAMESPACE, "transcript_topic": "asr"}
    launch["nodes"] = "user_model,people,transcript"
    with Supervisor(plan(launch)), connect("test", namespace=NAMESPACE) as client:
        users = []
        client.subscribe(topics.USER, lambda message: users.append(message.value))
        # The first name waits for pgmpy's import, which could outlast the receptionist's wait.
        recogniser = client.node.create_publisher(String, f"/{NAMESPACE}/asr", 10)
        for _ in range(600):
            show(client, "probe")
            recogniser.publish(String(data="My name is Tom Smith."))
            if users and users[-1].name_evidence > 0:
                break
        else:
            pytest.fail("the nodes did not come up")
        client.node.destroy_publisher(recogniser)
        for _ in range(10):
            if client.wait(3, lambda: users[-1].status == "nobody"):
                break
            # A sentence that came late has begun an encounter of its own, which a face ends.
            show(client, "probe")
        else:
            pytest.fail("the probe did not leave")
        yield client


def show(client, *tracks):
    people = tuple(Presence(track, face_track=track, visible=True) for track in tracks)
    client.publish(topics.SCENE(Scene(client.now(), people, tracks[0])))
    client.wait(0.1)


@contextmanager
def running(script, folder, typed, *more):
    command = [sys.executable, str(script), "--namespace", namespace_of(NAMESPACE), *more]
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
        (
            "I'm Ravi, I am here to see Tom Smith.\n\nR-A-V-I\nyes, but not now\n",
            "I will keep nothing.",
        ),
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


class Lobby:
    """The guests a and b, who stand before a receptionist. `sent` has the dialogue events."""

    def __init__(self, client, output, recogniser, sent):
        self.client, self.output, self.recogniser, self.sent = client, output, recogniser, sent

    def stand(self, until):
        for _ in range(400):
            show(self.client, "a", "b")
            if until():
                return
        pytest.fail(self.output.read_text())

    def hear(self, words, times=1):
        self.stand(lambda: self.output.read_text().count(words) == times)

    def speak(self, track, text, certainty=0.99):
        client, start = self.client, self.client.now()
        self.stand(lambda: client.now() > start + 0.6)
        source = Attribution(client.now(), start, str(start), track, certainty)
        client.publish(topics.SOURCES(source))
        show(client, "a", "b")
        self.recogniser.publish(String(data=text))
        self.stand(lambda: client.now() > start + 1.2)


@pytest.fixture
def lobby(client, tmp_path):
    """A receptionist that listens, and has just put its first question."""
    recogniser = client.node.create_publisher(String, f"/{NAMESPACE}/asr", 10)
    client.advertise(topics.SOURCES)
    sent = []
    dialogue = client.subscribe(topics.DIALOGUE, lambda message: sent.append(message.value))
    present = []
    client.subscribe(topics.PEOPLE, lambda message: present.append(message.value.people))
    assert client.wait(30, lambda: present[-1:] == [()]), "the last test's guest has not left"
    client.wait(TRACK_MEMORY)  # or they come back with all that they have said
    with running(ROOT / "examples/receptionist.py", tmp_path, "", "--listen") as (process, output):
        # Nobody comes before this test, too, hears the receptionist.
        assert client.wait(30, lambda: "open" in output.read_text())
        assert client.wait(30, lambda: client.node.count_publishers(dialogue.topic_name) == 2)
        client.wait(1.0)
        lobby = Lobby(client, output, recogniser, sent)
        lobby.stand(lambda: "?" in output.read_text() and recogniser.get_subscription_count())
        yield lobby
        process.send_signal(signal.SIGINT)  # A killed node would stay in the graph for a while.
        process.wait(30)
    client.node.destroy_publisher(recogniser)


def test_two_guests_are_served_by_ear_and_neither_answers_for_the_other(lobby):
    lobby.speak("b", "I'm Mina Okafor.")
    lobby.speak("a", "My name is Ravi Kumar.")
    lobby.hear("May I remember")
    lobby.speak("b", "Yes.")
    lobby.speak("a", "No.")
    lobby.hear("May I remember", times=2)
    assert lobby.output.read_text().splitlines()[2:] == [
        "Robot: May I remember your face and voice?",
        "Robot: Very well. I will keep nothing.",
        "Robot: May I remember your face and voice?",
    ]
    assert [event.track for event in lobby.sent if event.kind == "focus"] == ["a", "", "b"]


def test_a_name_that_may_have_been_anothers_is_asked_again_before_enrolling(client, lobby, store):
    face = Sample("face", np.zeros((112, 112, 3), np.uint8), "made-up", np.float32([1]))
    samples = Key.load(key_path()).seal_samples(Samples(client.now(), "a", (face,)))
    client.advertise(topics.SAMPLES)
    client.subscribe(topics.SAMPLE_REQUEST, lambda _: client.publish(topics.SAMPLES(samples)))
    before = store.ids()
    lobby.speak("a", "I'm Mina Okafor.", certainty=0.95)
    lobby.hear("May I remember")
    lobby.speak("a", "Yes.")
    lobby.hear("Please say 'My name is'")
    lobby.speak("a", "My name is Ravi Kumar.")
    lobby.stand(lambda: store.ids() - before)
    assert [store.forget(new).name for new in store.ids() - before] == ["Ravi Kumar"]
