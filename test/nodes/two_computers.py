"""Two computers on one cable: network namespaces, each with its own shared memory.

Run as a script, it is a program on one of them, and prints what it finds as lines of JSON.
"""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

ROBOT, DESK = "10.77.0.1", "10.77.0.2"
_HOLD = "mount -t tmpfs none /dev/shm && ip link set lo up && echo up && read line"


class Computer:
    def __init__(self, cleanup):
        command = ["unshare", "--net", "--mount", "sh", "-c", _HOLD]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        try:
            holder = cleanup.enter_context(subprocess.Popen(command, **pipes))
        except FileNotFoundError:
            holder = None
        if not holder or holder.stdout.readline() != b"up\n":
            pytest.skip("needs root, unshare and ip, to make network namespaces")
        self.pid = holder.pid
        self.prefix = ["nsenter", f"--target={holder.pid}", "--net", "--mount", "--wd=."]

    def ip(self, words):
        subprocess.run([*self.prefix, "ip", *words.split()], check=True)

    def run(self, *command):
        return subprocess.run([*self.prefix, *command], check=True, capture_output=True).stdout

    def start(self, *words, env=None):
        command = [*self.prefix, sys.executable, __file__, *words]
        return subprocess.Popen(command, stdout=subprocess.PIPE, env=env)


@contextmanager
def cabled():
    with ExitStack() as cleanup:
        robot, desk = Computer(cleanup), Computer(cleanup)
        robot.ip(f"link add cable type veth peer name cable netns {desk.pid}")
        for computer, address in ((robot, ROBOT), (desk, DESK)):
            computer.ip(f"address add {address}/24 dev cable")
            computer.ip("link set cable up")
        # Fast DDS uses only the interfaces that are running when it starts.
        while not all(
            b"state UP" in each.run("ip", "link", "show", "cable") for each in (robot, desk)
        ):
            time.sleep(0.05)
        yield robot, desk


def lines(process):
    return map(json.loads, process.stdout)


def _observe(seconds):
    """Be an ordinary ROS program, with none of personid's network settings."""
    import rclpy
    from personid.msg import Audio, UserId
    from personid.srv import ListPeople

    rclpy.init()
    node, found = rclpy.create_node("observer"), {"audio": False, "user": "", "people": None}
    node.create_subscription(Audio, "/personid/audio", lambda _: found.update(audio=True), 10)
    node.create_subscription(
        UserId, "/personid/user", lambda user: found.update(user=user.first_name or user.status), 10
    )
    service = node.create_client(ListPeople, "/personid/list_people")

    def report():
        if found["people"] is None and service.service_is_ready():
            call = service.call_async(ListPeople.Request())
            call.add_done_callback(lambda _: found.update(people=len(call.result().people)))
        print(json.dumps(found), flush=True)  # noqa: T201

    node.create_timer(0.2, report)
    rclpy.spin_until_future_complete(node, rclpy.Future(), timeout_sec=seconds)


if __name__ == "__main__":
    _observe(float(sys.argv[1]))
