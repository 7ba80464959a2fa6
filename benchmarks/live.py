"""The live graph as separate processes, at 640x480 and 30 Hz, with speech.

One enrolled person sways and talks in front of the camera: a public-domain portrait with a
synthetic voice, in a store of 25 whose other templates are random.
`camera` and `microphone` read them from files, so `camera` decodes JPEG as it
does for a webcam. `python -m benchmarks.live` measures only the graph at work, and with
`--soak 20` it follows the memory for 20 minutes.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
import wave
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import psutil

from personid_ros import topics
from personid_ros.evaluation.demo.characters import ENROLMENT_LINES, NEWCOMER, REGULAR
from personid_ros.evaluation.demo.speech import synthesise
from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.face.photo import faces_in
from personid_ros.graph.nodes import CORE, NODES
from personid_ros.graph.pipeline import Pipeline
from personid_ros.media.audio import to_int16
from personid_ros.media.images import read_photo
from personid_ros.nodes.clients.client import Client, connect
from personid_ros.nodes.transport.convert import from_header
from personid_ros.nodes.transport.endpoints import qos_of, type_of
from personid_ros.nodes.transport.sensor_messages import audio_message, image_message
from personid_ros.people.store import Store
from personid_ros.values import SAMPLE_RATE, Floats, Turn, UserId
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.recording import speech_in
from personid_ros.voice.turns import LONGEST
from personid_ros.voice.vad import CHUNK

HEADER = ("Measure", "Value", "Target")
Row = tuple[str, str, str]
_RATE = 30
_CHUNK_RATE = 160
_SCENE = 12.0
_SENSORS = ("camera", "microphone")


class Graph:
    """A running `personid bringup`, and its answers with the times at which they came."""

    def __init__(self, client: Client, launcher: subprocess.Popen[bytes]) -> None:
        """Wait until it is ready."""
        self.client, self.launcher = client, psutil.Process(launcher.pid)
        self.answers: list[tuple[float, UserId]] = []
        client.subscribe(topics.USER, lambda heard: self.answers.append((time.time(), heard.value)))
        client.wait_until_ready(starting=True)

    @property
    def nodes(self) -> dict[str, psutil.Process]:
        """Each process, by the name of its first node."""
        names = {name[:15]: name for name in NODES}  # Linux keeps 15 characters
        return {names.get(each.name(), each.name()): each for each in self.launcher.children()}

    def seconds(self) -> dict[str, float]:
        """The processor time that each process has used."""
        processes = {"launcher": self.launcher, **self.nodes}
        return {name: sum(each.cpu_times()[:2]) for name, each in processes.items()}

    def megabytes(self, without: Collection[str] = ()) -> float:
        """The summed proportional set size, with the launcher's.

        Only the private pages of the nodes in `without` are left out, as the rest would remain.
        """
        processes = {"launcher": self.launcher, **self.nodes}
        used = {name: each.memory_full_info() for name, each in processes.items()}
        return sum(each.pss - each.uss * (name in without) for name, each in used.items()) / 1e6

    def until_known(self, since: float) -> None:
        """Wait for a name that rests on input from after `since`."""

        def known() -> bool:
            user = self.answers[-1][1] if self.answers else UserId(0.0)
            return user.status == "known" and user.stamp > since

        if not self.client.wait(60.0, known):
            raise SystemExit("the visitor was not recognised")


def rows(seconds: float = 36.0, *, quick: bool = False) -> list[Row]:
    """Measure the graph at work and, unless `quick`, after kills, in one process and flooded."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = _stage(folder, [Figure(REGULAR.portrait(), 160, 0.0, _SCENE)], REGULAR.voice)
        with _running(folder, *files) as (graph, ready):
            found = [("Ready after", f"{ready:.1f} s", "3 s"), *_at_work(graph, seconds)]
            if quick:
                return found
            found += _recoveries(graph)
        with _running(folder, *files, "single_process:=true") as (graph, ready):
            found.append(("In one process: ready after", f"{ready:.1f} s", ""))
            found += [(f"In one process: {a}", b, "") for a, b, _ in _at_work(graph, seconds)[2:6]]
        for shape, rate in (((480, 640), 10 * _RATE), ((1080, 1920), _RATE)):
            with _running(folder, "camera:=none", "microphone:=none") as (graph, _):
                found += _flooded(graph, seconds / 3, shape, rate)
        return found


def soak(minutes: float) -> Iterator[tuple[float, float, int]]:
    """Yield the minute, the memory and the arrivals so far, as two people take turns to visit."""
    visits = [
        Figure(REGULAR.portrait(), 160, 0.0, 4.0),
        Figure(NEWCOMER.portrait(), 140, 6.0, 10.0),
    ]
    with TemporaryDirectory() as name:
        files = _stage(Path(name), visits, REGULAR.voice)
        with _running(Path(name), *files) as (graph, _):
            kinds: list[str] = []
            graph.client.subscribe(topics.EVENTS, lambda heard: kinds.append(heard.value.kind))
            first = graph.nodes
            for step in range(1, 11):
                graph.client.wait(6 * minutes)
                yield step * minutes / 10, graph.megabytes(), kinds.count("arrived")
            if graph.nodes != first:
                raise SystemExit("a node was restarted")


def _speech(voice: str) -> Floats:
    speech = synthesise(voice, REGULAR.lines).copy()
    speech.resize(round(_SCENE * SAMPLE_RATE))
    return speech + np.random.default_rng(0).normal(0, 0.001, len(speech)).astype(np.float32)


def _stage(folder: Path, figures: list[Figure], voice: str) -> list[str]:
    """Write the store and the scene, and return the launch arguments that play it."""
    face, ear = Pipeline().encoders
    samples = [faces_in(face, read_photo(REGULAR.photo))[0].sample]
    samples += speech_in(ear, synthesise(voice, ENROLMENT_LINES))
    store, rng = Store(folder / "people.db"), np.random.default_rng(0)
    store.add(REGULAR.name, "", samples)
    for number in range(24):
        vectors = (rng.normal(size=len(one.vector)).astype(np.float32) for one in samples)
        pairs = zip(samples, vectors, strict=True)
        others = [replace(one, vector=vector / np.linalg.norm(vector)) for one, vector in pairs]
        store.add(f"Other {ascii_uppercase[number]}", "", others)
    camera = Camera(figures, Look(), np.random.default_rng(0))
    video = cv2.VideoWriter(
        str(folder / "scene.avi"), cv2.VideoWriter.fourcc(*"MJPG"), _RATE, (640, 480)
    )
    for number in range(round(_SCENE * _RATE)):
        video.write(camera.frame(number / _RATE))
    video.release()
    with wave.open(str(folder / "scene.wav"), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(to_int16(_speech(voice)).tobytes())
    (folder / "loop.yaml").write_text("/**:\n  ros__parameters:\n    loop: true\n")
    files = {"camera": "scene.avi", "microphone": "scene.wav", "params_file": "loop.yaml"}
    return [f"{name}:={folder / file}" for name, file in files.items()]


_serial = count()


@contextmanager
def _running(folder: Path, *arguments: str) -> Iterator[tuple[Graph, float]]:
    namespace = f"bench_{os.getpid()}_{next(_serial)}"
    command = [sys.executable, "-m", "personid_ros.cli", "bringup", *arguments]
    command += [f"store:={folder / 'people.db'}", f"namespace:={namespace}"]
    command += ["face_backend:=neural", "voice_backend:=neural"]
    with connect("bench", namespace=namespace) as client:
        start = time.monotonic()
        with subprocess.Popen(command) as launcher:
            try:
                yield Graph(client, launcher), time.monotonic() - start
            finally:
                launcher.send_signal(signal.SIGINT)


def _at_work(graph: Graph, seconds: float) -> list[Row]:
    client, heard = graph.client, defaultdict(list)
    for topic in (topics.FACE_TRACKS, topics.VOICE_TRACKS):
        client.subscribe(topic, lambda message: heard[message.topic].append(message.value))
    came: dict[object, list[tuple[float, float]]] = defaultdict(list)
    for topic in (topics.VOICE_SEQUENCE, topics.MULTIMODAL):
        client.subscribe(topic, lambda one: came[one.topic].append((time.time(), one.value.stamp)))
    chunk_ends: list[float] = []
    client.node.create_subscription(
        type_of(topics.AUDIO),
        topics.AUDIO.name,
        lambda audio: chunk_ends.append(
            from_header(audio.header) + len(audio.samples) / SAMPLE_RATE
        ),
        qos_of(topics.AUDIO),
    )
    graph.until_known(client.now())
    client.wait(2.0)
    start, before = time.time(), graph.seconds()
    client.wait(seconds)
    spent, elapsed = graph.seconds(), time.time() - start
    cores = {name: (spent[name] - before[name]) / elapsed for name in spent}
    frames = _frame_delays(graph, [each.stamp for each in heard[topics.FACE_TRACKS]], start)
    ends = {turn.stamp: turn for turn in heard[topics.VOICE_TRACKS] if turn.track}
    turns = [
        _turn_delay(graph, turn, chunk_ends, came)
        for end, turn in ends.items()
        if start < end < time.time() - 2
    ]
    beside = sum(cores.values()) - sum(cores.get(name, 0) for name in _SENSORS)
    return [
        ("Cores, with a robot's own drivers left out", f"{beside:.3f}", ""),
        ("Memory, with those drivers left out", f"{graph.megabytes(_SENSORS):.0f} MB", "500 MB"),
        ("Cores", f"{sum(cores.values()):.2f}", "0.35"),
        ("Memory, summed PSS", f"{graph.megabytes():.0f} MB", ""),
        (f"Frame to answer, 95% of {len(frames)}", _ms(np.percentile(frames, 95)), "20 ms"),
        (f"Turn's end found to answer, worst of {len(turns)}", _ms(max(turns)), "100 ms"),
        *((f"Cores of {name}", f"{share:.3f}", "") for name, share in cores.items()),
    ]


def _frame_delays(graph: Graph, stamps: list[float], start: float) -> list[float]:
    """For each frame that was looked at, the wait for the first answer that is as new."""
    came, covered = np.array([(at, user.stamp) for at, user in graph.answers]).T
    # A tick's answer is stamped later than a frame that is still on its way, so it cannot count.
    return [
        float(came[exact].min() - stamp)
        for stamp in stamps
        if stamp > start and (exact := np.abs(covered - stamp) < 1e-5).any()
    ]


def _turn_delay(
    graph: Graph, turn: Turn, chunk_ends: list[float], came: dict[object, list[tuple[float, float]]]
) -> float:
    """From the audio that completes the pause or fills the piece, to the answer that follows."""
    end = turn.stamp
    since, wait = (end, VoiceOptions().turn_gap) if turn.finished else (turn.start, LONGEST)
    step = CHUNK / SAMPLE_RATE  # the detector decides once for each
    found = next(at for at in chunk_ends if at > since + np.ceil(wait / step) * step - 1e-4)
    scored = next(at for at, stamp in came[topics.VOICE_SEQUENCE] if abs(stamp - end) < 1e-5)
    fused = next(at for at, _ in came[topics.MULTIMODAL] if at > scored)
    return next(at for at, _ in graph.answers if at > fused) - found


def _recoveries(graph: Graph) -> Iterator[Row]:
    client = graph.client
    for name in (*CORE, *_SENSORS):
        graph.until_known(client.now())
        graph.nodes[name].kill()
        killed, since = client.now(), time.monotonic() + 0.2

        def back(name: str = name, since: float = since) -> bool:
            status = client.status.nodes.get(name)
            sensor = {"face_id": "image", "camera": "image", "voice_id": "audio"}.get(name)
            flowing = not sensor or (status and float(status.values.get(f"{sensor} rate (Hz)", 0)))
            return bool(status and status.received > since and status.ready and flowing)

        client.wait(60.0, back)
        graph.until_known(client.now())
        yield f"Back after {name} is killed", f"{client.now() - killed:.1f} s", "5 s"


def _flooded(graph: Graph, seconds: float, shape: tuple[int, int], rate: int) -> list[Row]:
    """Send raw frames at `rate`, and audio in ten times as many chunks as `microphone` does."""
    client, status = graph.client, graph.client.status
    figure = Figure(REGULAR.portrait(), shape[0] / 3, 0.0, 9.0)
    camera = Camera([figure], Look(), np.random.default_rng(0), shape=shape)
    sway = [image_message(0.0, camera.frame(number / rate)) for number in range(9)]
    frames = cycle([*sway, *reversed(sway)])
    chunks = cycle(to_int16(_speech(REGULAR.voice)).reshape(-1, SAMPLE_RATE // _CHUNK_RATE))
    eye, ear = client.advertise(topics.IMAGE), client.advertise(topics.AUDIO)
    client.wait(10.0, lambda: eye.get_subscription_count() and ear.get_subscription_count())
    client.wait(0.5)
    start, stamps, sent = time.time(), [], 0
    while (now := time.time()) < start + seconds:
        frame = next(frames)
        frame.header.stamp = client.node.get_clock().now().to_msg()
        stamps.append(from_header(frame.header))
        eye.publish(frame)
        while (sent + 1) / _CHUNK_RATE <= now - start:
            ear.publish(audio_message(start + sent / _CHUNK_RATE, next(chunks)))
            sent += 1
        client.wait(start + len(stamps) / rate - time.time())
    memory = graph.megabytes()
    client.wait(2.0)
    delays = _frame_delays(graph, stamps, start)
    seen, heard = status.nodes["face_id"].values, status.nodes["voice_id"].values
    what = f"{shape[1]}x{shape[0]} at {len(stamps) / seconds:.0f} Hz"
    return [
        (f"{what}: frame to answer, 95%", _ms(np.percentile(delays, 95)), "bounded"),
        (f"{what}: frames received", f"{seen['image received']} of {len(stamps)}", ""),
        (f"{what}: frames reported lost", seen["image lost"], ""),
        (f"{what}: audio chunks heard", f"{heard['audio received']} of {sent}", "all"),
        (f"{what}: memory", f"{memory:.0f} MB", "bounded"),
    ]


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    if minutes := parser.parse_args().soak:
        for minute, megabytes, arrivals in soak(minutes):
            print(f"{minute:5.1f} min  {megabytes:6.1f} MB  {arrivals} arrivals", flush=True)
    else:
        for row in rows(quick=True):
            print(*row, sep=" | ")
