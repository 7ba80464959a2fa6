"""Decides which of the people present the robot is talking to."""

from collections.abc import Mapping, Sequence

from personid_ros.values import Presence

_CLEARLY_NEARER = 1.25


def choose_user(people: Sequence[Presence], last_spoke: Mapping[str, float], user: str) -> str:
    """Whoever last spoke, else the nearest face. The present `user` gives way only clearly."""
    if speakers := [person.track for person in people if person.track in last_spoke]:
        return max(speakers, key=last_spoke.__getitem__)

    def nearness(person: Presence) -> float:
        size = (person.box.width * person.box.height) ** 0.5
        return float(size * (_CLEARLY_NEARER if person.track == user else 1.0))

    return max(people, key=nearness).track if people else ""
