"""An answer as `identify` and `replay` print it."""

from typing import Any

from personid_ros.cli.output import printable
from personid_ros.values import UserId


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


def in_words(user: UserId) -> str:
    """Return the status, and the name and probability that go with it."""
    if user.status == "known":
        return printable(f"{user.name} ({user.probability:.1%})")
    if user.status == "unknown":
        return f"unknown, a stranger ({user.unknown_probability:.1%})"
    if user.status == "unsure" and user.probability > user.unknown_probability:
        return printable(f"unsure, perhaps {user.hypotheses[0].name} ({user.probability:.1%})")
    return user.status
