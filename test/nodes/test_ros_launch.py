"""bringup.launch.py under ROS 2's own `ros2 launch`, where that is installed."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from live_graph import TIMEOUT, Bringup, Robot, new_namespace

from personid_ros.graph.nodes import CORE
from personid_ros.nodes.clients.client import connect

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs ROS 2's `ros2 launch`")
LAUNCH = ["ros2", "launch", "personid", "bringup.launch.py"]


def output_of(*words):
    result = subprocess.run([*LAUNCH, *words], capture_output=True, text=True, timeout=TIMEOUT)  # noqa: PLW1510
    return result.stdout + result.stderr


def test_it_names_people_restarts_a_node_and_stops_cleanly(visitors):
    namespace = new_namespace()
    arguments = {"store": visitors.store.path, "namespace": namespace, "image_topic": "/eye"}
    with Bringup(arguments, launcher=LAUNCH) as launch, connect("x", namespace=namespace) as client:
        robot = Robot(client)
        client.wait_until_ready(starting=True)
        robot.show(visitors.known[0], "/eye")
        robot.until_named("Ada")
        launch.nodes["face_id"].kill()
        robot.until(lambda: robot.user.status == "nobody")
        robot.until_named("Ada")
        nodes = launch.nodes
        assert nodes.keys() == set(CORE)
        assert launch.stop() == 0
        assert "process has finished cleanly" in launch.log
        assert launch.log.count("ended with status") == 1
        assert not any(node.is_running() for node in nodes.values())
        assert "Traceback" not in launch.log


def test_it_lists_its_arguments_and_names_the_nearest_to_a_misspelt_one():
    assert "'image_topic'" in output_of("--show-args")
    assert "did you mean 'image_topic'" in output_of("imagetopic:=/eye")


def test_a_node_that_refuses_to_start_ends_the_launch(tmp_path):
    (tmp_path / "people.db").write_bytes(b"not a store" * 100)
    assert "people.db" in output_of("nodes:=people", f"store:={tmp_path}/people.db")


def test_a_killed_launcher_is_restarted_and_nothing_outlives_a_killed_launch():
    namespace = new_namespace()
    arguments = {"nodes": "face_sequence", "namespace": namespace}
    with Bringup(arguments, launcher=LAUNCH) as launch, connect("x", namespace=namespace) as client:
        robot = Robot(client)
        robot.until(lambda: "face_sequence" in client.status.nodes)
        first = launch.nodes["face_sequence"]
        first.parent().kill()
        robot.until(lambda: launch.nodes.get("face_sequence") not in (None, first))
        second = launch.nodes["face_sequence"]
        launch.process.kill()
        robot.until(lambda: not second.is_running())


def test_a_robots_own_launch_file_can_include_it_under_a_namespace(tmp_path):
    namespace, file = new_namespace(), tmp_path / "bringup.launch.py"
    file.write_text(f"""
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import PushRosNamespace, SetRemap
from launch_ros.substitutions import FindPackageShare

def generate_launch_description():
    ours = PathJoinSubstitution([FindPackageShare("personid"), "launch", "bringup.launch.py"])
    included = IncludeLaunchDescription(ours, launch_arguments=[("nodes", "user_model")])
    actions = [PushRosNamespace("{namespace}"), SetRemap("user", "/{namespace}/who"), included]
    return LaunchDescription([GroupAction(actions)])
""")
    launcher = ["ros2", "launch", file]
    with Bringup({"wheels": 4}, launcher=launcher), connect("x", namespace=namespace) as client:
        Robot(client).until(lambda: "user_model" in client.status.nodes)
        assert client.node.count_publishers(f"/{namespace}/who") == 1


def test_the_documented_include_shares_no_argument_with_the_robots_file(tmp_path):
    page = (Path(__file__).parents[2] / "docs/robot.md").read_text()
    (include,) = re.findall(r"(?s)```xml\n<launch>(.*?)</launch>", page)
    (ours := tmp_path / "personid.yaml").write_text(
        f"/**:\n  ros__parameters:\n    store: {tmp_path}/people.db\n    camera: none\n"
        "    microphone: none\n    face_backend: classic\n    voice_backend: classic\n"
    )
    (file := tmp_path / "robot.launch.xml").write_text(f"""<launch>
      <push_ros_namespace namespace="$(var namespace)"/>
      {include.replace("/etc/robot/personid.yaml", str(ours))}
      <arg name="params_file" default="nav2.yaml"/>
      <arg name="use_sim_time" default="true"/>
      <executable cmd="echo later: $(var params_file) $(var use_sim_time)" output="screen"/>
    </launch>""")
    namespace = new_namespace()
    robots_own = {"namespace": namespace, "microphone": "true", "network": "wifi", "nodes": "all4"}
    with (
        Bringup(robots_own, launcher=["ros2", "launch", file]) as launch,
        connect("x", namespace=namespace) as client,
    ):
        client.wait_until_ready(starting=True)
        assert client.status.nodes["face_id"].values["image topic"] == "/head/image_raw"
        assert "microphone" not in launch.nodes
        assert "later: nav2.yaml true" in launch.log


def test_an_include_with_no_group_leaves_no_default_behind(tmp_path):
    (file := tmp_path / "robot.launch.xml").write_text("""<launch>
      <include file="$(find-pkg-share personid)/launch/bringup.launch.py">
        <arg name="nodes" value="face_sequence"/>
      </include>
      <arg name="params_file" default="nav2.yaml"/>
      <executable cmd="echo later: $(var params_file)." output="screen"/>
    </launch>""")
    with Bringup({}, launcher=["ros2", "launch", file]) as launch, connect("x") as client:
        Robot(client).until(lambda: "face_sequence" in client.status.nodes)
        assert "later: nav2.yaml." in launch.log
