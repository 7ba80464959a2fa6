"""Refuses input that the belief network cannot use. No message repeats a name."""

from dataclasses import replace
from math import isfinite

from personid_ros.belief.sentences import LONGEST_SENTENCE
from personid_ros.errors import InputError
from personid_ros.values import DialogueEvent, NBest

KINDS = ("spoken", "spelled", "confirmed", "rejected", "unknown_word", "end", "said", "focus")
# Twice the longest stored name, as spelling puts a separator after each letter.
LONGEST_NAME = 400


def checked_event(event: DialogueEvent) -> DialogueEvent:
    """Return `event` with its kind and ID tidied, or raise `InputError`."""
    kind = event.kind.strip().lower()
    if kind not in KINDS:
        raise InputError(f"a dialogue event's kind must be one of {', '.join(KINDS)}")
    if (
        max(map(len, (event.first_name, event.last_name, event.person_id, event.track)))
        > LONGEST_NAME
    ):
        raise InputError(f"a dialogue event has a name or ID of over {LONGEST_NAME} characters")
    if len(event.text) > LONGEST_SENTENCE:
        raise InputError(f"a dialogue event has a text of over {LONGEST_SENTENCE} characters")
    if not 0 <= event.confidence <= 1:
        raise InputError(f"a dialogue event's confidence must be 0 to 1, not {event.confidence}")
    if not isfinite(event.stamp):
        raise InputError("a dialogue event's stamp is not a number")
    return replace(event, kind=kind, person_id=event.person_id.strip(), track=event.track.strip())


def check_list(nbest: NBest) -> None:
    """Raise `InputError` unless all the numbers in `nbest` can be weighed."""
    listed = sum(one.score + one.face + one.voice for one in nbest.hypotheses)
    if not isfinite(listed + nbest.stamp + nbest.face_rest + nbest.voice_rest):
        raise InputError("a multimodal list holds a number that is not finite")
    if not 0 <= nbest.confidence <= 1:
        raise InputError(f"a multimodal list's confidence must be 0 to 1, not {nbest.confidence}")
