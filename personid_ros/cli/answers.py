"""Puts an answer into words, for `identify`, `replay` and `watch`."""

from personid_ros.cli.output import printable
from personid_ros.offline.replay import summarize
from personid_ros.values import UserId


def in_words(user: UserId) -> str:
    """Return the status, and the name and probability that go with it."""
    answer = summarize(user)
    if user.status == "known":
        return printable(f"{answer['name']} ({user.probability:.1%})")
    if user.status == "unknown":
        return f"unknown, a stranger ({user.unknown_probability:.1%})"
    if user.status == "unsure" and answer["best"]:
        return printable(f"unsure, perhaps {answer['best']} ({user.probability:.1%})")
    return user.status
