"""A receptionist: greets people it knows, asks strangers their name, and enrols them if they agree.

Run it beside `personid bringup` and type the answers, or let a scripted visitor give them:

    python examples/receptionist.py
    python examples/receptionist.py --visitor "Grace Hopper"
"""

import argparse
import time
from contextlib import suppress

import rclpy
from personid.action import Enroll
from personid.msg import DialogueEvent, UserId
from rclpy.action import ActionClient
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data


class Receptionist(Node):
    """Does whatever `next_action` suggests, until each visitor is greeted or has been asked."""

    def __init__(self, namespace: str, visitor: str) -> None:
        """Take the answers from the keyboard, unless there is a scripted `visitor`."""
        super().__init__("receptionist", namespace=namespace)
        self.visitor = visitor
        self.user = UserId(status=UserId.NOBODY)
        self.create_subscription(UserId, "user", self.on_user, qos_profile_sensor_data)
        self.dialogue = self.create_publisher(DialogueEvent, "dialogue", 10)
        self.enrollment = ActionClient(self, Enroll, "enroll")

    def on_user(self, user: UserId) -> None:
        """Keep the latest belief."""
        self.user = user

    def run(self) -> None:
        """Serve one visitor after another."""
        served = {""}
        say("Reception is open.")
        while rclpy.ok():
            self.listen(0.1)
            # Someone who spoke off camera gets a new track when their face is seen.
            track, voice = self.user.presence.track, self.user.presence.voice_track
            if track not in served and (not voice or voice not in served):
                self.serve(track)
            if self.user.presence.track == track:
                served.add(track)

    def serve(self, track: str) -> None:
        """Talk to one visitor, for as long as they are the user."""
        names = {"first_name": "", "last_name": ""}
        self.listen(1.0)  # A look often saves a question.
        while self.user.presence.track == track and self.user.next_action != "none":
            action, user = self.user.next_action, self.user
            if action == "greet":
                say(f"Hello, {user.first_name} {user.last_name}".strip() + "!")
                return
            if action == "offer_enrollment":
                self.offer_enrollment(track, names)
                return
            if action == "confirm":
                guess = {part: getattr(user.hypotheses[0], part) for part in names}
                name = " ".join(guess.values()).strip()
                answer = self.ask(f"Are you {name}?", "yes" if name == self.visitor else "no")
                self.tell(track, "confirmed" if is_yes(answer) else "rejected", guess)
            else:
                verb, part = action.split("_", 1)
                question = "What is your {}?" if verb == "ask" else "How do you spell your {}?"
                scripted = self.visitor.partition(" ")[0 if part == "first_name" else 2]
                names[part] = self.ask(question.format(part.replace("_", " ")), scripted)
                self.tell(track, "spoken" if verb == "ask" else "spelled", {part: names[part]})

    def offer_enrollment(self, track: str, names: dict[str, str]) -> None:
        """Ask for consent, and pass on the advice until the visitor is learned."""
        if not is_yes(self.ask("May I remember your face and voice?", "yes")):
            say("Very well. I will keep nothing.")
        elif not self.enrollment.wait_for_server(5.0) or self.user.presence.track != track:
            say("Sorry, I cannot do that now.")
        else:
            goal = Enroll.Goal(**names, typed=True)
            sent = self.enrollment.send_goal_async(goal, lambda news: say(news.feedback.message))
            rclpy.spin_until_future_complete(self, sent, timeout_sec=5.0)
            if not sent.done():
                say("Sorry, I cannot do that now.")
                return
            outcome = sent.result().get_result_async()
            rclpy.spin_until_future_complete(self, outcome, timeout_sec=goal.timeout + 5.0)
            result = (
                outcome.result().result if outcome.done() else Enroll.Result(message="no reply")
            )
            thanks = f"I will remember you, {goal.first_name}."
            say(thanks if result.success else f"Sorry: {result.message}")

    def ask(self, question: str, scripted: str) -> str:
        """Put a question, and catch up on who is there once it is answered."""
        say(question)
        if self.visitor:
            print(f"Visitor: {scripted}", flush=True)
        answer = scripted if self.visitor else input("Visitor: ").strip()
        self.listen(0.1)
        return answer

    def tell(self, track: str, kind: str, names: dict[str, str]) -> None:
        """Report an answer, unless someone else has become the user, and await its effect."""
        if self.user.presence.track == track:
            self.dialogue.publish(DialogueEvent(kind=kind, **names))
            self.listen(0.5)

    def listen(self, seconds: float) -> None:
        """Handle messages for a while."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            rclpy.spin_once(self, timeout_sec=0.05)


def say(text: str) -> None:
    """Stand in for speech synthesis."""
    if text:
        print(f"Robot: {text}", flush=True)


def is_yes(answer: str) -> bool:
    """Take nothing but a plain yes for consent."""
    return answer.lower().strip(".! ") in ("y", "yes")


def main() -> None:
    """Run until Ctrl-C, or the end of the input."""
    parser = argparse.ArgumentParser(description="Greets people, and learns strangers.")
    parser.add_argument("--visitor", default="", metavar="NAME", help="answer as this person")
    parser.add_argument("--namespace", default="/personid", help="where the graph runs")
    args, ros_args = parser.parse_known_args()
    rclpy.init(args=ros_args)
    with suppress(KeyboardInterrupt, EOFError, ExternalShutdownException):
        try:
            Receptionist(args.namespace, args.visitor).run()
        except RuntimeError:  # A signal may shut ROS down in the middle of a call.
            if rclpy.ok():
                raise
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
