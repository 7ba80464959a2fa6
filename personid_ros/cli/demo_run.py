"""Plays the demo's script to the running graph and the example receptionist."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from scipy.io import wavfile

from personid_ros import topics
from personid_ros.cli.answers import in_words
from personid_ros.core.installed_files import installed_path
from personid_ros.evaluation.demo.characters import ENROLMENT_LINES, NEWCOMER, REGULAR
from personid_ros.evaluation.demo.script import ACTS
from personid_ros.evaluation.demo.speech import synthesise
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.graph.launch import plan
from personid_ros.graph.nodes import CORE, namespace_of
from personid_ros.graph.supervisor import Supervisor
from personid_ros.nodes.clients.client import connect
from personid_ros.nodes.clients.player import Player
from personid_ros.nodes.transport.network import reaching
from personid_ros.offline.report.trace import TRACED, Trace
from personid_ros.people.enrollment import enroll_files
from personid_ros.people.store import Store
from personid_ros.topics import Message
from personid_ros.values import SAMPLE_RATE, UserId
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions


def enrol_regular(folder: Path, backend: str) -> dict[str, str]:
    """Make a store in `folder` with one person, and return the launch arguments that use it."""
    face = load_face_encoder(FaceOptions(face_backend=backend))
    voice = load_voice_encoder(VoiceOptions(voice_backend=backend))
    recording, store = folder / "speech.wav", Store(folder / "people.db")
    wavfile.write(recording, SAMPLE_RATE, synthesise(REGULAR.voice, ENROLMENT_LINES))
    # Its advice on folders of photos does not apply to one portrait.
    logging.getLogger(enroll_files.__module__).setLevel(logging.ERROR)
    enroll_files(store, [face, voice], REGULAR.name, [REGULAR.photo, recording])
    _say("The scene is staged from two animated portraits: it shows the graph, not its accuracy.")
    # The neural back end may refuse it: to CAM++, synthetic voices sound much alike.
    speech = " and some synthetic speech" if store.people()[0].has_voice else ""
    _say(f"Enrolled {REGULAR.name} from a portrait{speech}.")
    _say(f"Starting {len(CORE)} ROS 2 nodes, with {face.backend} face and {voice.backend} voice.")
    return {
        "store": str(store.path),
        "face_backend": face.backend,
        "voice_backend": voice.backend,
        "namespace": f"demo_{os.getpid()}",
        "nodes": ",".join(CORE),
    }


def perform(launch: Mapping[str, str], trace: Trace) -> str:
    """Play every act, and return what went wrong, if anything."""
    play, namespace = _Play(), launch["namespace"]
    with (
        Supervisor(plan(launch)) as supervisor,
        connect("demo", namespace=namespace) as client,
        _receptionist(namespace, play.hear),
    ):
        client.wait_until_ready(starting=True)
        player = Player(client, (*TRACED, topics.DIALOGUE))
        started = supervisor.pids
        for topic, value in player.play(play.inputs(), linger=0.0):
            supervisor.poll()
            if died := started.keys() - supervisor.pids.keys():
                return f"{', '.join(died)} stopped"
            # The receptionist leaves its events unstamped.
            stamp = play.now if topic is topics.DIALOGUE else value.stamp
            trace.note(topic(replace(value, stamp=stamp)))
            if topic is topics.USER:
                play.believe(value)
    return play.fault


class _Play:
    """Goes on to the next act when the robot has done what this one expects."""

    def __init__(self) -> None:
        self.now = 0.0
        self.fault = ""
        self._visits = [act.stage() for act in ACTS]
        self._beliefs: list[UserId] = []
        self._said: list[str] = []
        self._shown = ("nobody", "")

    def inputs(self) -> Iterator[Message]:
        for act, visit in zip(ACTS, self._visits, strict=True):
            _say(f"\n{act.story}")
            start, missing, self._beliefs, self._said = self.now, "", [], []
            for frame, sound in zip(visit.frames(start), visit.sounds(start), strict=True):
                yield from (topics.IMAGE(frame), topics.AUDIO(sound))
                self.now = sound.stamp + len(sound.samples) / SAMPLE_RATE
                missing = act.missing(self._beliefs, self._said)
                if not missing and self.now >= start + act.shortest:
                    break
            wrong = next(filter(act.misnames, self._beliefs), None)
            self.fault = f"the visitor was taken for {in_words(wrong)}" if wrong else missing
            if any(map(act.misgreets, self._said)):
                self.fault = "the receptionist greeted someone who was not there"
            if self.fault:
                return

    def believe(self, user: UserId) -> None:
        self._beliefs.append(user)
        if (user.status, user.person_id) != self._shown:
            self._shown = user.status, user.person_id
            _say(f"{user.stamp:6.1f} s  /personid/user: {in_words(user)}")

    def hear(self, line: str) -> None:
        self._said.append(line)
        _say(f"{self.now:6.1f} s  {line}")


@contextmanager
def _receptionist(namespace: str, hear: Callable[[str], None]) -> Iterator[None]:
    """Run the example as the newcomer would answer it, and pass on what it prints."""
    command = [sys.executable, str(installed_path("examples/receptionist.py"))]
    command += ["--visitor", NEWCOMER.name, "--namespace", namespace_of(namespace)]
    with (
        reaching("local", sends_images=False),
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process,
    ):

        def relay() -> None:
            for line in process.stdout or ():
                hear(line.rstrip())

        reader = threading.Thread(target=relay, daemon=True)
        reader.start()
        try:
            yield
        finally:
            process.kill()
            reader.join()


def _say(line: str) -> None:
    # One write, as two threads print.
    print(f"{line}\n", end="", flush=True)
