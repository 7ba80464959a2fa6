"""A receptionist: greets guests it knows, asks strangers their name, and enrols them if they agree.

Run it beside `personid bringup`. Type the answers, or let a script or the guests give them:

    python examples/receptionist.py
    python examples/receptionist.py --visitor "Grace Hopper"
    python examples/receptionist.py --listen    # bringup needs transcript_topic:=TOPIC
"""

import argparse
import re
import time
from collections.abc import Callable
from contextlib import suppress

import rclpy
from personid.action import Enroll
from personid.msg import DialogueEvent, People, UserId, Utterance
from rclpy.action import ActionClient
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import Bool

QUESTIONS = {
    "ask_first_name": "What is your first name?",
    "ask_last_name": "What is your last name?",
    "spell_first_name": "How do you spell your first name?",
    "spell_last_name": "How do you spell your last name?",
}


class Receptionist(Node):
    """Turns to each guest in view, and does what their `next_action` suggests."""

    def __init__(self, namespace: str, visitor: str, *, listen: bool) -> None:
        """Take the answers from the keyboard, unless it is to `listen` or has a `visitor`."""
        super().__init__("receptionist", namespace=namespace)
        self.visitor, self.typed = visitor, not listen
        self.guests: dict[str, UserId] = {}  # by track, as is the next
        self.served: set[str] = set()
        self.named: dict[tuple[object, ...], DialogueEvent] = {}
        self.heard: list[Utterance] = []
        self.create_subscription(People, "people", self.on_people, 1)
        self.create_subscription(DialogueEvent, "dialogue/addressed", self.on_name, 10)
        self.create_subscription(Utterance, "utterances", self.on_utterance, 10)
        self.dialogue = self.create_publisher(DialogueEvent, "dialogue", 10)
        self.speaking = self.create_publisher(Bool, "robot_speaking", 10)
        self.enrollment = ActionClient(self, Enroll, "enroll")

    def on_people(self, message: People) -> None:
        """Keep the latest beliefs."""
        self.guests = {guest.presence.track: guest for guest in message.people}
        self.named = self.named if self.guests else {}

    def on_name(self, event: DialogueEvent) -> None:
        """Note a name that personid found in a sentence. It comes again if it is withdrawn."""
        if event.kind in ("spoken", "spelled"):
            stamp = event.header.stamp
            self.named[stamp.sec, stamp.nanosec, event.first_name, event.last_name] = event

    def name(self, track: str) -> dict[str, str]:
        """The first and last name that a guest has surely given, if any."""
        theirs = [event for event in self.named.values() if event.track == track]
        parts = (
            (part, getattr(one, part)) for one in theirs for part in ("first_name", "last_name")
        )
        return {part: text for part, text in parts if text not in ("", "?")}

    def on_utterance(self, utterance: Utterance) -> None:
        """Keep the last few sentences whose speaker is sure."""
        if utterance.text and utterance.certainty >= 0.9:
            self.heard = [*self.heard[-9:], utterance]

    def due(self, track: str) -> str:
        """What to do about a guest, which is nothing if they are served or out of sight."""
        guest = self.guests.get(track, UserId())
        return guest.next_action if guest.presence.visible and track not in self.served else "none"

    def run(self) -> None:
        """Serve one guest after another."""
        self.wait(5.0, self.dialogue.get_subscription_count)  # Or the first event may be lost.
        self.say("Reception is open.")
        while rclpy.ok():
            self.wait(0.1)
            if track := next((one for one in self.guests if self.due(one) != "none"), ""):
                self.dialogue.publish(DialogueEvent(kind="focus", track=track))
                self.wait(1.0)  # A look often saves a question.
                while (action := self.due(track)) != "none":
                    self.act(action, track, self.guests[track])
                self.dialogue.publish(DialogueEvent(kind="focus"))

    def act(self, action: str, track: str, guest: UserId) -> None:
        """Take one turn in the dialogue."""
        if action in ("greet", "offer_enrollment"):
            self.served.add(track)
        if action == "greet":
            self.say(f"Hello, {guest.first_name} {guest.last_name}".strip() + "!")
        elif action == "offer_enrollment":
            answer = self.ask(track, "May I remember your face and voice?", "Yes.")
            agreed = re.fullmatch(r"y(es)?\W*(please|you may)?\W*", answer, re.IGNORECASE)
            self.say(self.enroll(track) if agreed else "Very well. I will keep nothing.")
        else:
            question, scripted, no_answer = QUESTIONS.get(action, ""), self.visitor, "spoken"
            if action == "confirm":
                name = f"{guest.hypotheses[0].first_name} {guest.hypotheses[0].last_name}".strip()
                question, no_answer = f"Are you {name}?", "rejected"
                scripted = "Yes." if name == self.visitor else "No."
            answer = self.ask(track, question, scripted)
            if self.typed:  # What is heard reaches personid through `transcript_topic`.
                self.dialogue.publish(DialogueEvent(kind="said", text=answer, track=track))
            if not self.wait(2.0, lambda: self.due(track) != action):
                self.dialogue.publish(DialogueEvent(kind=no_answer, track=track))
                self.wait(2.0, lambda: self.due(track) != action)

    def enroll(self, track: str) -> str:
        """Pass on the advice until the guest is learned, and return what to tell them."""
        self.wait(0.5)  # Their name comes on a topic of its own, and may be the later.
        if not (self.typed or "first_name" in self.name(track)):  # It may have been another's.
            self.ask(track, "Please say 'My name is' and your name, while nobody else talks.", "")
            self.wait(2.0, lambda: "first_name" in self.name(track))
        goal = Enroll.Goal(**self.name(track), typed=self.typed, track=track)
        sent = self.enrollment.send_goal_async(goal, lambda news: self.say(news.feedback.message))
        outcome = sent.result().get_result_async() if self.wait(5.0, sent.done) else None
        if not (outcome and self.wait(goal.timeout + 5.0, outcome.done)):
            return "Sorry, I cannot do that now."
        if not (result := outcome.result().result).success:
            self.get_logger().warning(result.message)
            return "Sorry, I could not learn you."
        return f"I will remember you, {goal.first_name}. {result.message}".strip()

    def ask(self, track: str, question: str, scripted: str) -> str:
        """Put a question to one guest, and return their answer, if any."""
        self.say(question)
        asked = self.get_clock().now().nanoseconds / 1e9
        if self.visitor:
            print(f"Visitor: {scripted}", flush=True)
        if self.typed:
            return scripted if self.visitor else input("Visitor: ").strip()

        def answer() -> str:
            theirs = (one for one in self.heard if one.speaker.presence.track == track)
            return next((one.text for one in theirs if one.start > asked - 0.5), "")

        self.wait(10.0, lambda: answer() or track not in self.guests)
        return answer()

    def say(self, text: str) -> None:
        """Stand in for speech synthesis, which personid must not take for a guest."""
        self.speaking.publish(Bool(data=True))
        print(f"Robot: {text}", flush=True)
        self.speaking.publish(Bool(data=False))

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Handle messages for a while, or `until` something holds. Return whether it does."""
        end = time.monotonic() + seconds
        while not until() and time.monotonic() < end:
            rclpy.spin_once(self, timeout_sec=0.05)
        return bool(until())


def main() -> None:
    """Run until Ctrl-C, or the end of the input."""
    parser = argparse.ArgumentParser(description="Greets people, and learns strangers.")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--visitor", default="", metavar="NAME", help="answer as this person")
    source.add_argument("--listen", action="store_true", help="take spoken answers")
    parser.add_argument("--namespace", default="/personid", help="where the graph runs")
    args, ros_args = parser.parse_known_args()
    rclpy.init(args=ros_args)
    with suppress(KeyboardInterrupt, EOFError, ExternalShutdownException):
        try:
            Receptionist(args.namespace, args.visitor, listen=args.listen).run()
        except RuntimeError:  # A signal may shut ROS down in the middle of a call.
            if rclpy.ok():
                raise
    rclpy.try_shutdown()


if __name__ == "__main__":
    main()
