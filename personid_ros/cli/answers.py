"""An answer as `identify` and `replay` print it."""

from dataclasses import astuple
from typing import Any

from personid_ros.cli.output import printable
from personid_ros.values import UserId, Utterance


def summarize(user: UserId) -> dict[str, Any]:
    """Return the fields of a line of JSON."""
    return {
        "status": user.status,
        "name": user.name,
        "best": user.hypotheses[0].name if user.hypotheses else "",
        "probability": round(user.probability, 6),
        "unknown_probability": round(user.unknown_probability, 6),
        "person_id": user.person_id,
    }


def summarize_present(user: UserId) -> dict[str, Any]:
    """Return those fields, and where the person is."""
    presence = user.presence
    box = [round(value, 6) for value in astuple(presence.box)]
    return summarize(user) | {
        "track": presence.track,
        "visible": presence.visible,
        "next_action": user.next_action,
        "box": box if presence.face_track else None,
        "position": list(astuple(presence.position)) if presence.position.known else None,
    }


def summarize_utterance(utterance: Utterance) -> dict[str, Any]:
    """Return the fields of the speaker, and those of the speech."""
    return summarize_present(utterance.speaker) | {
        "start": round(utterance.start, 6),
        "certainty": utterance.certainty,
        "text": utterance.text,
    }


def utterance_in_words(utterance: Utterance) -> str:
    """Return who spoke, how sure that is, and what they said."""
    speaker = utterance.speaker
    who = speaker.name or ("a stranger" if speaker.status == "unknown" else "someone")
    where = f"face {speaker.presence.track}" if speaker.presence.face_track else "off camera"
    said = f": {utterance.text}" if utterance.text else ""
    return printable(f"{who} ({where}, {utterance.certainty:.0%}){said}")


def in_words(user: UserId) -> str:
    """Return the status, and the name and probability that go with it."""
    if user.status == "known":
        return printable(f"{user.name} ({user.probability:.1%})")
    if user.status == "unknown":
        return f"unknown, a stranger ({user.unknown_probability:.1%})"
    if user.status == "unsure" and user.probability > user.unknown_probability:
        return printable(f"unsure, perhaps {user.hypotheses[0].name} ({user.probability:.1%})")
    return user.status
