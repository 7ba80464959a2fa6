"""A robot's own program, with none of personid's settings. Run it through `plain_program`.

It prints each answer as a line of JSON, and publishes the photo on /eye.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def plain_program(computer, *, uid=0, photo="", seconds=60, **variables):
    command = [*computer.prefix, sys.executable, __file__, str(uid), str(photo), str(seconds)]
    environment = {**os.environ, "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", **variables}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield (json.loads(line) for line in process.stdout if line.startswith(b'"'))
        finally:
            process.kill()


def _main(uid, photo, seconds):
    import cv2
    import rclpy
    import rclpy.executors
    import rclpy.node
    from personid.msg import UserId

    from personid_ros.nodes.transport.sensor_messages import image_message

    # After the imports, since Python itself may be in root's home.
    os.environ["ROS_LOG_DIR"] = f"/dev/shm/log-{uid}"
    os.setuid(int(uid))
    rclpy.init()
    node = rclpy.create_node("robot")

    def show(user):
        print(json.dumps(user.first_name or user.status), flush=True)  # noqa: T201

    node.create_subscription(UserId, "/personid/user", show, 10)
    if photo:
        pixels = cv2.imread(photo)
        publisher = node.create_publisher(type(image_message(0.0, pixels)), "/eye", 10)

        def publish():
            # A real sensor's frames are never the same twice.
            noise = cv2.randu(pixels.copy(), 0, 4)
            publisher.publish(image_message(0.0, cv2.add(pixels, noise)))

        node.create_timer(0.2, publish)
    rclpy.spin_until_future_complete(node, rclpy.Future(), timeout_sec=float(seconds))


if __name__ == "__main__":
    _main(*sys.argv[1:])
