"""The `camera` and `microphone` nodes, on files and on real device streams."""

import os
import shutil
import subprocess
import threading
import wave
from contextlib import contextmanager, suppress
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from live_graph import TIMEOUT, running

from personid_ros import topics
from personid_ros.graph.pipeline import Pipeline
from personid_ros.media.audio import read_recording
from personid_ros.media.messages import stamp_of
from personid_ros.nodes.camera import buffer_age
from personid_ros.nodes.clients.player import Player
from personid_ros.nodes.microphone import _settings, chunk_age
from personid_ros.people.enrollment import enroll_files
from personid_ros.people.store import Store
from personid_ros.values import Frame, Sound


def test_a_video_file_is_both_camera_and_microphone(shared, models, tmp_path):
    clip = min((shared / "data/audiovisual/grid").iterdir())
    store = Store(tmp_path / "people.db")
    enroll_files(store, Pipeline().encoders, "Gina Grid", [clip])
    sources = {"camera": clip, "microphone": clip}
    with running(ready=False, store=store.path, single_process=True, **sources) as robot:
        frames, sounds = robot.collect(topics.IMAGE), robot.collect(topics.AUDIO)
        robot.until(lambda: robot.bringup.log.count("has ended") == 2)
        # The files wait for the nodes, so no speech is lost. A busy computer may drop frames.
        length = len(read_recording(clip))
        robot.until(lambda: sum(len(one.samples) // one.channels for one in sounds) == length)
        robot.until(lambda: robot.fact("voice_id", "audio received") == str(len(sounds)))
        robot.until(lambda: any(one.name and one.face_evidence > 5 for one in robot.answers))
    assert {user.first_name for user in robot.answers} == {"", "Gina"}
    last_frame = 74 / 25
    assert stamp_of(frames[-1]) - stamp_of(sounds[0]) == pytest.approx(last_frame, abs=0.2)


@pytest.mark.parametrize(
    ("milliseconds", "age"), [(499_880.0, 0.12), (0.0, 0), (-1.0, 0), (1.7e12, 0)]
)
def test_a_frame_is_as_old_as_its_buffer_unless_that_has_another_clock(milliseconds, age):
    assert buffer_age(milliseconds, monotonic=500.0) == pytest.approx(age)


@pytest.mark.parametrize(
    ("adc", "current", "age"),
    [(499.8, 500.0, 0.2), (-0.03, 0.0, 0.03), (0.0, 0.0, 0.064), (0.0, 500.0, 0.064)],
)
def test_a_chunk_is_as_old_as_portaudio_says_or_else_as_it_is_long(adc, current, age):
    assert chunk_age(adc, current) == pytest.approx(age)


@pytest.mark.parametrize(("offered", "asked", "opened"), [(6, 0, 6), (32, 0, 2), (32, 6, 6)])
def test_all_of_an_arrays_channels_are_opened(offered, asked, opened):
    sounddevice = Mock(**{"query_devices.return_value": {"max_input_channels": offered}})
    assert _settings(sounddevice, "ReSpeaker", asked)["channels"] == opened


def test_the_player_takes_frames_stamped_a_second_early_for_no_loop(visitors):
    picture, messages = visitors.known[0].visit().camera.frame(0.0), []
    for stamp in 100 + np.arange(25) / 10:
        messages.append(topics.AUDIO(Sound(stamp, np.zeros(1600, np.float32))))
        messages.append(topics.IMAGE(Frame(stamp - 1, lambda: picture)))
    sensors = {"camera": "none", "microphone": "none"}
    with running(store=visitors.store.path, single_process=True, **sensors) as robot:
        heard = list(Player(robot.client, [topics.USER, topics.RESET]).play(messages))
    assert not [value for topic, value in heard if topic is topics.RESET and not value.tracks]
    assert "Ada" in {value.first_name for topic, value in heard if topic is topics.USER}


@contextmanager
def streaming(pipe, shade):
    """Stand in for a camera: OpenCV reads a pipe as it does a device, until the other end goes."""
    frame = cv2.imencode(".jpg", np.full((240, 320, 3), shade, np.uint8))[1].tobytes()
    plugged = threading.Event()

    def feed():
        with suppress(BrokenPipeError), pipe.open("wb", buffering=0) as file:
            while not plugged.wait(0.005):
                file.write(frame)

    os.mkfifo(pipe)
    threading.Thread(target=feed, daemon=True).start()
    try:
        yield
    finally:
        pipe.unlink()
        plugged.set()


def test_a_missing_camera_is_one_line_and_is_picked_up_each_time_it_comes(tmp_path):
    pipe = tmp_path / "camera.mjpeg"
    with running(ready=False, nodes="camera", camera=pipe) as robot:
        frames = robot.collect(topics.IMAGE, qos=1)
        for shade in (60, 200):
            robot.until(lambda: robot.status("camera") and not robot.status("camera").ok)
            robot.until(lambda: "no camera" in robot.status("camera").message)
            with streaming(pipe, shade):
                robot.until(lambda shade=shade: frames and abs(frames[-1].data[0] - shade) < 5)
                robot.until(lambda: robot.status("camera").ok)
        assert robot.bringup.log.count("there is no camera") == 1


@pytest.fixture
def pulse(tmp_path_factory, monkeypatch):
    """Starts a private sound server, whose microphone hears what it plays."""
    if not all(map(shutil.which, ("pulseaudio", "paplay"))):
        pytest.skip("needs pulseaudio, pulseaudio-utils, libasound2-plugins and libportaudio2")
    home = tmp_path_factory.mktemp("pulse")
    (home / ".asoundrc").write_text("pcm.testmic { type pulse device room.monitor }\n")
    for name in ("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{home}/socket")
    modules = [
        f"module-native-protocol-unix auth-anonymous=1 socket={home}/socket",
        "module-null-sink sink_name=room rate=16000 channels=2 format=s16le norewinds=1",
    ]

    @contextmanager
    def server():
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--disable-shm", "--log-level=0"]
        with subprocess.Popen([*command, *(f"--load={each}" for each in modules)]) as process:
            try:
                yield
            finally:
                process.terminate()

    return server


def test_a_microphone_is_heard_exactly_and_again_after_being_unplugged(pulse, tmp_path):
    noise = np.random.default_rng(0).integers(-9000, 9000, (8000, 2), np.int16)
    with wave.open(str(tmp_path / "noise.wav"), "wb") as file:
        file.setparams((2, 2, 16_000, 0, "NONE", ""))
        file.writeframes(noise.tobytes())
    with running(ready=False, nodes="microphone", microphone="testmic") as robot:
        chunks = robot.collect(topics.AUDIO)
        for _ in range(2):
            robot.until(lambda: robot.status("microphone") and not robot.status("microphone").ok)
            with pulse():
                robot.until(lambda: robot.status("microphone").ok)
                chunks.clear()
                subprocess.run(["paplay", tmp_path / "noise.wav"], check=True, timeout=TIMEOUT)
                heard = noise[2000:6000].tobytes()
                robot.until(lambda heard=heard: heard in b"".join(bytes(c.samples) for c in chunks))
                assert (chunks[-1].sample_rate, chunks[-1].channels) == (16_000, 2)
        assert robot.bringup.stop() == 0
        assert "Traceback" not in robot.bringup.log
