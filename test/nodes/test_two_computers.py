"""What `network:=local` keeps in, and what `network:=subnet` allows."""

import os
import shutil
import sys
import wave
from contextlib import contextmanager

import pytest
from live_graph import Bringup
from PIL import Image
from two_computers import ROBOT, cabled, lines

from personid_ros.media.audio import to_int16
from personid_ros.people.store import Store


@pytest.fixture
def sources(visitors, tmp_path):
    with wave.open(str(tmp_path / "speech.wav"), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(to_int16(visitors.known[0].visit().audio).tobytes())
    (tmp_path / "loop.yaml").write_text("microphone:\n  ros__parameters:\n    loop: true\n")
    return {
        "camera": visitors.known[0].face.even[0].path,
        "microphone": tmp_path / "speech.wav",
        "params_file": tmp_path / "loop.yaml",
        "single_process": True,
    }


@contextmanager
def observing(computer, seconds=60, **variables):
    environment = {**os.environ, "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", **variables}
    with computer.start(str(seconds), env=environment) as process:
        try:
            yield lines(process)
        finally:
            process.kill()


def wait_for(reports, **wanted):
    report = None
    for report in reports:
        if wanted.items() <= report.items():
            return
    pytest.fail(f"wanted {wanted}, but the last report was {report}")


def test_by_default_another_computer_can_neither_listen_nor_call(visitors, sources):
    arguments = {"store": visitors.store.path, **sources}
    with cabled() as (robot, desk), Bringup(arguments, robot.prefix):
        with observing(robot) as reports:
            wait_for(reports, audio=True, user="Ada", people=12)
        sockets = robot.run("ss", "--udp", "--tcp", "--listening", "--numeric", "--no-header")
        assert {line.split()[4].partition(b":")[0] for line in sockets.splitlines()} == {
            b"127.0.0.1"
        }
        with observing(desk, 4, ROS_STATIC_PEERS=ROBOT) as reports:
            *_, last = reports
        assert last == {"audio": False, "user": "", "people": None}


def test_two_computers_share_the_graph_across_a_cut_link(visitors, sources, monkeypatch):
    common = {"network": "subnet", "single_process": True}
    with (
        cabled() as (robot, desk),
        Bringup(sources | common | {"nodes": "perception"}, robot.prefix),
    ):
        monkeypatch.delenv("PERSONID_MODEL_DIR")
        reasoning = common | {"nodes": "reasoning", "store": visitors.store.path}
        with Bringup(reasoning, desk.prefix), observing(desk, ROS_STATIC_PEERS=ROBOT) as reports:
            wait_for(reports, audio=True, user="Ada", people=12)
            robot.ip("link set cable down")
            wait_for(reports, user="nobody")
            robot.ip("link set cable up")
            wait_for(reports, user="Ada")


def test_two_computers_with_no_common_key_change_back_end_and_enrol(
    visitors, sources, tmp_path, monkeypatch
):
    store = Store(shutil.copy(visitors.store.path, tmp_path))
    for person in store.people()[:-1]:
        store.forget(person.person_id)
    with store.database.writing() as connection:
        connection.execute("DELETE FROM templates")
    # Nobody is in view, since a voice is not learned for a photo, whose lips never move.
    Image.new("RGB", (320, 240), "grey").save(wall := tmp_path / "wall.png")
    sources["camera"], common = wall, {"network": "subnet", "single_process": True}
    with (
        cabled() as (robot, desk),
        Bringup(sources | common | {"nodes": "perception"}, robot.prefix),
    ):
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "desk"))
        with (
            Bringup(common | {"nodes": "reasoning", "store": store.path}, desk.prefix),
            observing(desk, ROS_STATIC_PEERS=ROBOT) as reports,
        ):
            wait_for(reports, user="unknown")
            assert any(store.count_missing("face", "sface-2021dec-2") == 0 for _ in reports)
            words = ["enroll", "--name=Ada", "--only=voice", "--network=subnet"]
            desk.run(sys.executable, "-m", "personid_ros.cli", *words)
            wait_for(reports, user="Ada")
