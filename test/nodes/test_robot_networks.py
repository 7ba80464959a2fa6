"""Other users, Discovery Servers and second graphs, on computers made of namespaces."""

import json
import os
import shutil
import stat
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from live_graph import TIMEOUT, Bringup
from plain_program import plain_program
from two_computers import ROBOT, cabled

from personid_ros.nodes.transport.network.fastdds import profile_variable

NOBODY = 65534
# As a TurtleBot 4 has it: a default participant that sets nothing.
OWN_PROFILE = """<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles"><profiles>
<participant profile_name="robot" is_default_profile="true"><rtps/></participant>
</profiles></dds>"""


def until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def segments(computer):
    return set(Path(f"/proc/{computer.pid}/root/dev/shm").glob("fast*_" + "[0-9a-f]" * 16))


def test_segments_are_private_and_cleared_and_another_user_gets_the_answer(visitors):
    arguments = {"store": visitors.store.path, "camera": visitors.known[0].face.even[0].path}
    with cabled() as (robot, _), Bringup(arguments, robot.prefix) as bringup:
        with plain_program(robot, uid=NOBODY) as answers:
            assert "Ada" in answers
        (theirs,) = (path for path in segments(robot) if path.stat().st_uid == NOBODY)
        ours = segments(robot) - {theirs}
        assert [stat.S_IMODE(path.stat().st_mode) for path in ours] == [0o600] * 2
        assert not [
            path
            for path in ours
            if visitors.store.people()[0].person_id.encode() in path.read_bytes()
        ]

        bringup.nodes["camera"].kill()
        until(lambda: len(ours & segments(robot)) == 1 and len(segments(robot)) == 3)
        assert bringup.stop() == 0
        assert segments(robot) == {theirs}


@contextmanager
def discovery_server(computer):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    if not (program := shutil.which("fast-discovery-server", path=path)):
        pytest.skip("needs Fast DDS's fast-discovery-server")
    # Kilted's program takes a command's number first, of which this one runs a server.
    command = ["42"] if profile_variable().startswith("FASTDDS") else []
    with subprocess.Popen(
        [*computer.prefix, program, *command, "-i", "0", "-l", ROBOT, "-p", "11811"]
    ) as server:
        try:
            yield
        finally:
            server.kill()


def test_a_discovery_server_on_the_robots_own_address(visitors, tmp_path, monkeypatch):
    (tmp_path / "robot.xml").write_text(OWN_PROFILE)
    monkeypatch.setenv(profile_variable(), str(tmp_path / "robot.xml"))
    monkeypatch.setenv("ROS_DISCOVERY_SERVER", f"{ROBOT}:11811;")
    monkeypatch.setenv("ROS_SUPER_CLIENT", "False")
    arguments = {"store": visitors.store.path, "image_topic": "/eye", "single_process": True}
    doctor = [sys.executable, "-m", "personid_ros.cli", "doctor", "--json", "--microphone=none"]
    with (
        cabled() as (robot, desk),
        discovery_server(robot),
        Bringup(arguments, robot.prefix),
        plain_program(robot, photo=visitors.known[0].face.even[0].path, seconds=120) as answers,
    ):
        assert "Ada" in answers
        with plain_program(desk, seconds=4) as overheard:
            assert not list(overheard)
        checks = {
            each["subject"]: each for each in map(json.loads, robot.run(*doctor).splitlines())
        }
        assert checks["/eye"]["status"] == "ok"
        assert checks["store"]["finding"] == f"12 enrolled in {visitors.store.path}"

        with Bringup(arguments, desk.prefix) as elsewhere:
            assert elsewhere.process.wait(TIMEOUT) == 1
            (line,) = elsewhere.log.splitlines()
            assert "network:=subnet" in line


def test_a_second_graph_is_refused_here_and_on_another_computer():
    arguments = {"nodes": "face_sequence", "network": "subnet"}
    with cabled() as (robot, desk), Bringup(arguments, robot.prefix) as first:
        until(lambda: b"@personid-" in robot.run("ss", "--unix", "--all") and first.nodes)
        with Bringup(arguments | {"nodes": "all"}, robot.prefix) as second:
            assert second.process.wait(TIMEOUT) == 1
            (line,) = second.log.splitlines()
            assert "/personid/face_sequence is already running on this computer" in line
        with Bringup(arguments, desk.prefix) as third:
            assert third.process.wait(TIMEOUT) == 1
            assert "/personid/face_sequence is already running on another computer" in third.log
        first.nodes["face_sequence"].kill()
        until(lambda: "restarting" in first.log)
        time.sleep(5)  # the killed node is still listed, and must not pass for a twin
        assert first.process.poll() is None
