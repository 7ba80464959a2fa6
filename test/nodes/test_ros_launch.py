"""bringup.launch.py under ROS 2's own `ros2 launch`, where that is installed."""

import shutil
import subprocess

import pytest
from live_graph import PATIENCE, Bringup, Robot, new_namespace

from personid_ros.nodes.client import connect

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs ROS 2's `ros2 launch`")
LAUNCH = ["ros2", "launch", "personid", "bringup.launch.py"]


def output_of(*words):
    result = subprocess.run([*LAUNCH, *words], capture_output=True, text=True, timeout=PATIENCE)  # noqa: PLW1510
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
        assert launch.stop() == 0
        assert launch.log.count("process has finished cleanly") == 7
        assert "Traceback" not in launch.log


def test_it_lists_its_arguments_and_names_the_nearest_to_a_misspelt_one():
    assert "'image_topic'" in output_of("--show-args")
    assert "did you mean 'image_topic'" in output_of("imagetopic:=/eye")


def test_a_node_that_refuses_to_start_ends_the_launch(tmp_path):
    (tmp_path / "people.db").write_bytes(b"not a store" * 100)
    assert "people.db" in output_of("nodes:=people", f"store:={tmp_path}/people.db")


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
