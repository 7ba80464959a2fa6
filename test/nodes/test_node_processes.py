"""Starting, refusing and stopping."""

import signal
import subprocess
import sys

import psutil
import pytest
from live_graph import BRINGUP, TIMEOUT, Bringup, Robot, new_namespace, running
from rosgraph_msgs.msg import Clock

from personid_ros.graph.nodes import REFUSED
from personid_ros.nodes.clients.client import connect
from personid_ros.nodes.transport.convert import from_header, to_header
from personid_ros.nodes.transport.sensor_messages import image_message
from personid_ros.people.store import Store


def run_node(*words):
    command = [sys.executable, "-m", "personid_ros.nodes", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, check=False)


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [
        ("window:=0", "window must be from 1 to 1000"),
        ("window:=many", "window must be a whole number"),
        ("method:=best", "method must be one of"),
    ],
)
def test_a_bad_parameter_is_refused_in_one_line(setting, complaint):
    result = run_node("face_sequence", "--ros-args", "-p", setting)
    (line,) = result.stderr.splitlines()
    assert result.returncode
    assert complaint in line


def test_rotation_takes_a_number_as_ros_reads_it():
    result = run_node("face_id", "--ros-args", "-p", "rotation:=45")
    assert "rotation must be one of auto, 0, 90, 180, 270, not '45'" in result.stderr


def test_a_damaged_store_stops_the_graph_and_is_left_alone(tmp_path):
    store = tmp_path / "people.db"
    store.write_bytes(b"not a store" * 100)
    with Bringup({"store": store, "nodes": "people,face_sequence"}) as bringup:
        assert bringup.process.wait(TIMEOUT) == 1
        assert str(store) in bringup.log
        assert "Traceback" not in bringup.log
    assert store.read_bytes() == b"not a store" * 100


def test_with_retry_a_node_that_refuses_is_tried_until_it_starts(tmp_path):
    store, namespace = tmp_path / "people.db", new_namespace()
    store.write_bytes(b"not a store" * 100)
    arguments = {"store": store, "nodes": "people,face_sequence", "namespace": namespace}
    with (
        Bringup(arguments, launcher=[*BRINGUP, "--retry"]) as bringup,
        connect("robot", namespace=namespace) as client,
    ):
        robot = Robot(client)
        robot.until(lambda: f"people ended with status {REFUSED}" in bringup.log)
        store.unlink()
        robot.until(lambda: client.status.nodes.keys() == {"people", "face_sequence"})
        assert "face_sequence ended" not in bringup.log


def test_ros_arguments_reach_the_nodes_which_end_with_the_program_that_gave_them():
    namespace = new_namespace()
    # The shell stands where `ros2 launch` does.
    shell = ["sh", "-c", f'"$@" --ros-args -r user:=/{namespace}/who; exit', "sh"]
    with (
        Bringup({"nodes": "user_model", "namespace": namespace}, shell) as bringup,
        connect("robot", namespace=namespace) as client,
    ):
        robot = Robot(client)
        robot.until(lambda: client.node.count_publishers(f"/{namespace}/who"))
        node = bringup.nodes["user_model"]
        bringup.process.kill()
        robot.until(lambda: not node.is_running())


def test_ctrl_c_during_the_start_is_a_clean_exit():
    with Bringup({"nodes": "people,user_model", "namespace": new_namespace()}) as bringup:
        while len(nodes := bringup.nodes) < 2:
            assert bringup.process.poll() is None
        assert bringup.stop() == 0
        assert "Traceback" not in bringup.log
        assert not psutil.wait_procs(nodes.values(), 0)[1]


def test_a_node_exits_0_on_a_signal_and_ends_with_a_killed_launcher():
    with running(ready=False, nodes="face_sequence,voice_sequence") as robot:
        robot.until(lambda: len(robot.client.status.nodes) == 2)
        nodes = robot.bringup.nodes
        nodes["voice_sequence"].send_signal(signal.SIGINT)
        robot.until(lambda: "voice_sequence ended with status 0" in robot.bringup.log)
        robot.bringup.stop(signal.SIGKILL)
        orphan = nodes["face_sequence"]
        robot.until(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE)


def test_simulated_time_stamps_the_answer_and_a_loop_resets_it(visitors):
    with running(store=visitors.store.path, use_sim_time=True, single_process=True) as robot:
        robot.until(lambda: "/clock" in robot.status("user_model").message)
        now = [500.0]

        def tick(_):
            now[0] += 0.05
            return Clock(clock=to_header(now[0]).stamp)

        for visitor, start in zip(visitors.known, (500.0, 100.0), strict=False):
            robot.unplug()
            now[0] = start
            robot.stream("/clock", Clock, tick, rate=20.0)
            # A frame that overtakes the new clock is answered on the old one.
            robot.until(lambda start=start: start <= robot.user.stamp <= now[0])
            robot.show(visitor, wrap=lambda _, pixels: image_message(now[0], pixels))
            robot.until_named(visitor.name)
            assert start <= robot.user.stamp <= from_header(to_header(now[0]))
        assert not [user for user in robot.answers if user.first_name == "Ada" and user.stamp < 500]


def test_a_face_node_that_cannot_keep_up_still_follows_the_store(visitors, tmp_path):
    slow, store = tmp_path / "slow.yaml", Store(tmp_path / "people.db")
    slow.write_text("face_id:\n  ros__parameters:\n    max_rate: 240\n    embed_interval: 0\n")
    with running(ready=False, nodes="face_id,people", store=store.path, params_file=slow) as robot:
        robot.until(lambda: robot.fact("face_id", "enrolled") == "0")
        robot.show(visitors.known[0], rate=300.0)
        robot.client.wait(2.0)
        store.add("Nina", "", [])
        robot.until(lambda: robot.fact("face_id", "enrolled") == "1")
        assert int(robot.fact("face_id", "image lost")) > 0
