import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.io import wavfile

from personid_ros.cli.checkup import installation, signals
from personid_ros.evaluation.demo.characters import REGULAR
from personid_ros.models.catalog import CAMPLUS
from personid_ros.people.store import Store

TONE = np.sin(np.arange(16_000) / 5)


@pytest.mark.parametrize(
    ("samples", "status", "words"),
    [
        (TONE * 3277, "ok", "-20 dBFS"),
        (TONE * 0, "fault", "unmute"),
        (TONE * 0 + 500, "fault", "unmute"),
        (TONE * 20, "warning", "raise the gain"),
        (np.clip(TONE * 1e5, -32767, 32767), "warning", "lower the gain"),
    ],
)
def test_the_level_is_judged(samples, status, words):
    chunk = SimpleNamespace(samples=samples.astype(np.int16), sample_rate=16_000, channels=1)
    check = signals.level("microphone", [chunk])
    assert check.status == status
    assert words in check.finding + check.remedy


@pytest.mark.parametrize(
    ("width", "value", "encoding", "status", "words"),
    [
        (640, 120, "mono8", "ok", "640x480"),
        (640, 3, "mono8", "warning", "too dark"),
        (640, 250, "mono8", "warning", "too bright"),
        (160, 120, "mono8", "warning", "too small"),
        (640, 120, "32FC1", "fault", "32FC1"),
    ],
)
def test_the_picture_is_judged(width, value, encoding, status, words):
    image = SimpleNamespace(width=width, height=480, step=width, encoding=encoding, is_bigendian=0)
    image.data = bytes([value]) * width * 480
    check = signals.picture("camera", [image])
    assert check.status == status
    assert words in check.finding


def test_the_store_is_judged_and_left_as_it_is(tmp_path):
    path = tmp_path / "people.db"
    assert installation.store(path).remedy == "run `personid enroll`"
    assert not path.exists()
    Store(path).add("Ann", "Other", [])
    assert installation.store(path) == ("store", "ok", f"1 enrolled in {path}", "")
    path.chmod(0o644)
    assert "chmod 600" in installation.store(path).remedy
    path.write_bytes(b"damaged" * 1000)
    assert installation.store(path).status == "fault"
    assert path.read_bytes() == b"damaged" * 1000


def test_missing_and_damaged_models(tmp_path, monkeypatch):
    monkeypatch.setenv("PERSONID_MODEL_DIR", str(tmp_path))
    (tmp_path / CAMPLUS.filename).write_bytes(b"half a model")
    face, voice = installation.models()
    assert (face.status, voice.status) == ("warning", "fault")
    assert f"personid models --download {tmp_path}" in voice.remedy


def test_sound_models(neural):
    assert [check.status for check in installation.models()] == ["ok", "ok"]


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "soxr", None)
    assert installation.libraries().finding.startswith("soxr does not load")


def doctor(*words):
    command = [sys.executable, "-m", "personid_ros.cli", "doctor", "--json", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr
    lines = map(json.loads, done.stdout.splitlines())
    return done.returncode, {check.pop("subject"): check for check in lines}


@pytest.fixture
def domain(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", str(215 + os.getpid() % 17))


@pytest.mark.live
def test_devices_are_tried_through_the_real_nodes(domain, tmp_path):
    muted = str(tmp_path / "muted.wav")
    wavfile.write(muted, 16_000, np.zeros(60 * 16_000, np.int16))
    status, checks = doctor("--camera", str(REGULAR.photo), "--microphone", muted)
    assert "512x512" in checks["camera"]["finding"]
    assert "unmute" in checks["microphone"]["remedy"]
    assert "personid bringup" in checks["graph"]["remedy"]
    assert status == 1


@pytest.mark.live
def test_topics_and_their_qos(domain):
    from personid.msg import DialogueEvent
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import Image

    from personid_ros import topics
    from personid_ros.nodes.clients.client import connect

    with connect("robot") as client:
        client.node.create_publisher(Image, "/head/image_raw", qos_profile_sensor_data)
        client.node.create_publisher(DialogueEvent, "dialogue", qos_profile_sensor_data)
        client.subscribe(topics.DIALOGUE, print)
        status, checks = doctor("--camera", "/dev/video99", "--microphone", "none")
    assert "make it reliable" in checks["/head/image_raw"]["remedy"]
    assert "cannot hear" in checks["/personid/dialogue"]["finding"]
    assert "no camera at /dev/video99" in checks["camera"]["finding"]
    assert "microphone" not in checks
    assert status == 1
