"""Two ways to lead a dialogue: by the paper's rules, and by following `next_action`."""

from typing import Protocol

from personid_ros.belief.belief import Belief
from personid_ros.belief.roster import FIRST, LAST, PARTS
from personid_ros.evaluation.dialogues.baseline import mmid_label
from personid_ros.evaluation.dialogues.visitors import UNKNOWN, Answers, Visitor, about_part
from personid_ros.values import DialogueEvent, NBest, UserId


class Listener(Protocol):
    """A user model."""

    def see(self, nbest: NBest) -> None:
        """Take a multimodal list."""

    def hear(self, event: DialogueEvent) -> None:
        """Take a dialogue event."""


class Dialogue:
    """One visit's inputs in order: two lists, then each answer followed by another list."""

    def __init__(self, visitor: Visitor, *listeners: Listener) -> None:
        """Deliver the first two lists. `listeners` get each input as it comes."""
        self.visitor = visitor
        self.rows: list[NBest | DialogueEvent] = []
        self.questions = 0
        self._answers, self._listeners = Answers(visitor), listeners
        self._lists = list(visitor.lists)
        self._look()
        self._look()

    def ask(self, part: int, kind: str) -> str:
        """Ask for a name to be `spoken` or `spelled`, and return what was heard."""
        event = self._answered(self._answers.name(part, kind))
        return "" if event.kind == "unknown_word" else event.first_name or event.last_name

    def confirm(self, question: DialogueEvent) -> bool:
        """Ask whether the name in `question` is right."""
        return self._answered(self._answers.confirm(question)).kind == "confirmed"

    def settle(self, part: int, text: str) -> None:
        """Have `text` confirmed, or else spelled, twice at most."""
        for spellings_left in (2, 1, 0):
            if (text and self.confirm(about_part("", part, text))) or not spellings_left:
                return
            text = self.ask(part, "spelled")

    def _answered(self, event: DialogueEvent) -> DialogueEvent:
        self.questions += 1
        self._add(event)
        self._look()
        return event

    def _look(self) -> None:
        if self._lists:
            self._add(self._lists.pop(0))

    def _add(self, row: NBest | DialogueEvent) -> None:
        self.rows.append(row)
        for listener in self._listeners:
            deliver(row, listener)


def deliver(row: NBest | DialogueEvent, listener: Listener) -> None:
    """Give one input to a user model."""
    if isinstance(row, NBest):
        listener.see(row)
    else:
        listener.hear(row)


def best_guess(user: UserId) -> str:
    """Give the likeliest state of ID, which is what the paper scores."""
    return UNKNOWN if user.unknown_probability > user.probability else user.hypotheses[0].person_id


def lead_by_rules(dialogue: Dialogue, *, open_set: bool) -> None:
    """Have the face's guess confirmed. Failing that, ask for each name and have it confirmed."""
    lists = [row for row in dialogue.rows if isinstance(row, NBest)]
    if lists and (guess := mmid_label(lists[-1], open_set=open_set)) != UNKNOWN:
        roster = dialogue.visitor.roster
        person = roster.people[roster.index[guess]]
        if dialogue.confirm(DialogueEvent(0.0, "", person.first_name, person.last_name, 0, guess)):
            return
    for part in PARTS:
        dialogue.settle(part, dialogue.ask(part, "spoken"))


def follow_suggestions(dialogue: Dialogue, belief: Belief) -> dict[int, str]:
    """Ask what `belief` suggests until it has no more questions. Return the names last heard."""
    heard = {}
    while (action := belief.user.next_action) not in ("greet", "offer_enrollment", "none"):
        if action == "confirm":
            guess = belief.user.hypotheses[0]
            dialogue.confirm(DialogueEvent(0.0, "", guess.first_name, guess.last_name))
        else:
            part = FIRST if "first" in action else LAST
            heard[part] = dialogue.ask(part, "spoken" if action.startswith("ask") else "spelled")
    return heard
