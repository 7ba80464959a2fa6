"""Turns a pan and tilt head towards whoever speaks, and keeps looking at them.

Run it beside `personid bringup`, with the camera on the head:

    python examples/head_turner.py --joints HeadYaw HeadPitch

It reads the head's angles from `joint_states`, and publishes the wanted ones on `head_command`,
as a `sensor_msgs/JointState`. As in REP-103, pan grows to the left and tilt grows downwards.
"""

import argparse
import math
from contextlib import suppress

import rclpy
from personid.msg import People, UserId, Utterance
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import JointState

LIMITS = (2.0, 0.5)  # radians of pan, and of tilt
SURE = 0.7
PERIOD, GAIN, NEAR_ENOUGH = 0.2, 0.5, math.radians(3)  # a face's position is a little old


class HeadTurner(Node):
    """Follows a speaker's face, or turns once to where their voice came from."""

    def __init__(self, namespace: str, joints: list[str]) -> None:
        """Start by looking at nobody."""
        super().__init__("head_turner")
        self.joints, self.angles = joints, [0.0, 0.0]
        self.people: list[UserId] = []
        self.speaker, self.latest, self.must_turn = "", Utterance(), False
        self.create_subscription(People, f"{namespace}/people", self.on_people, 1)
        self.create_subscription(Utterance, f"{namespace}/utterances", self.on_utterance, 10)
        self.create_subscription(JointState, "joint_states", self.on_joints, 1)
        self.command = self.create_publisher(JointState, "head_command", 1)
        self.create_timer(PERIOD, self.look)

    def on_people(self, message: People) -> None:
        """Keep everyone's latest position."""
        self.people = list(message.people)

    def on_utterance(self, utterance: Utterance) -> None:
        """Attend to the latest speaker. An earlier utterance may be a revision."""
        if utterance.certainty >= SURE and utterance.start >= self.latest.start:
            self.must_turn |= utterance.id != self.latest.id
            self.speaker, self.latest = utterance.speaker.presence.track, utterance

    def on_joints(self, state: JointState) -> None:
        """Take the head's measured angles. Without them, it is taken to do as it is told."""
        measured = dict(zip(state.name, state.position, strict=False))
        self.angles = list(map(measured.get, self.joints, self.angles))

    def look(self) -> None:
        """Take one step towards the speaker."""
        for person in self.people:
            presence, at = person.presence, person.presence.position
            tracks = {presence.track, presence.voice_track} - {""}
            if self.speaker not in tracks or math.isnan(at.x):
                continue
            # The optical frame has x to the right, y down and z ahead.
            pan, tilt = math.atan2(-at.x, at.z), math.atan2(at.y, math.hypot(at.x, at.z))
            if self.must_turn:
                side = "left" if pan > 0 else "right"
                who = person.first_name or "someone"
                print(f"Turning to {who}, {abs(math.degrees(pan)):.0f}° to the {side}", flush=True)
                self.turn(pan, tilt)
            # A voice's bearing is not followed: against a plain wall, it stays where it was heard.
            elif presence.visible and math.hypot(pan, tilt) > NEAR_ENOUGH:
                self.turn(GAIN * pan, GAIN * tilt)
            self.must_turn = False

    def turn(self, *by: float) -> None:
        """Turn from where the head is, within its limits."""
        steps = zip(self.angles, by, LIMITS, strict=True)
        self.angles = [min(max(angle + step, -limit), limit) for angle, step, limit in steps]
        message = JointState(name=self.joints, position=self.angles)
        message.header.stamp = self.get_clock().now().to_msg()
        self.command.publish(message)


def main() -> None:
    """Run until Ctrl-C."""
    parser = argparse.ArgumentParser(description="Turns a head towards whoever speaks.")
    parser.add_argument("--joints", nargs=2, default=["pan", "tilt"], metavar=("PAN", "TILT"))
    parser.add_argument("--namespace", default="/personid", help="where the graph runs")
    args, ros_args = parser.parse_known_args()
    rclpy.init(args=ros_args)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        try:
            rclpy.spin(HeadTurner(args.namespace, args.joints))
        except RuntimeError:  # A signal may shut ROS down in the middle of a call.
            if rclpy.ok():
                raise
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
