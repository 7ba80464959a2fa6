"""What a dialogue event says about its speaker's name, given the current question."""

from dataclasses import replace

from personid_ros.belief.belief import Belief
from personid_ros.belief.sentences import read_sentence
from personid_ros.values import NO_ANSWER, DialogueEvent, UserId


def events_in(event: DialogueEvent, belief: Belief, language: str) -> list[DialogueEvent]:
    """The event, or those that its sentence holds, each with the name that it is about."""
    user, events = belief.user, [event]
    if event.kind == "said":
        guess = user.hypotheses[0].name if user.hypotheses else ""
        read = read_sentence(
            event.text,
            asked=user.next_action,
            guess=guess,
            names=belief.roster.words,
            language=language,
        )
        events = [replace(one, stamp=event.stamp, confidence=event.confidence) for one in read]
    return [_with_subject(one, user) for one in events if not lacks_subject(one, user)]


def lacks_subject(event: DialogueEvent, user: UserId) -> bool:
    """Whether it is a bare yes or no, and no name was put to them."""
    bare = event.kind in ("confirmed", "rejected") and not (event.name or event.person_id)
    return bare and user.next_action not in ("greet", "confirm")


def _with_subject(event: DialogueEvent, user: UserId) -> DialogueEvent:
    """Fill in the subject of an answer that has no name, from the current question."""
    if event.name:
        return event
    if event.kind not in ("confirmed", "rejected"):
        if "last_name" in user.next_action:
            return replace(event, first_name="", last_name=NO_ANSWER)
        return replace(event, first_name=NO_ANSWER, last_name="")
    return replace(event, person_id=event.person_id or user.hypotheses[0].person_id)
