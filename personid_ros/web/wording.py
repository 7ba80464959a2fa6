"""How the pages put values into words. Each function is a filter in the templates."""

import math
from datetime import date, datetime, timezone

from personid_ros.people import days
from personid_ros.values import Person, UserId

# Likelihood ratios of 3, 20 and 150: Kass and Raftery's grades of evidence.
_GRADES = ((math.log(150), "very strongly"), (math.log(20), "strongly"), (math.log(3), "mildly"))


def seen(day: date | None) -> str:
    """When someone was last recognised."""
    if day is None:
        return "No visit noted yet"
    ago = (days.today() - day).days
    recent = {0: "today", 1: "yesterday"}.get(ago) or (f"{ago} days ago" if 0 < ago < 30 else "")
    return f"Seen {recent or f'on {calendar_day(day)}'}"


def calendar_day(day: date) -> str:
    """Such as 5 Mar 2027."""
    return f"{day.day} {day:%b %Y}"


def local_time(utc: str) -> str:
    """One of the store's times, in this computer's time zone."""
    time = datetime.fromisoformat(utc).replace(tzinfo=timezone.utc).astimezone()
    return f"{calendar_day(time)}, {time:%H:%M}"


def counted(number: int, one: str, many: str = "") -> str:
    """Such as 1 face, or 1,200 people."""
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def sentence(text: str) -> str:
    """An error's message, as a sentence."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def initials(person: Person) -> str:
    """What stands in for a missing picture."""
    parts = (person.first_name, person.last_name)
    return "".join(next(filter(str.isalnum, part), "") for part in parts).upper()


def percent(probability: float) -> str:
    """A probability, which is never rounded up to certainty."""
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def who(belief: UserId) -> str:
    """A name only if the robot is sure of it."""
    if belief.status == "known":
        return belief.name
    return "A stranger" if belief.status == "unknown" else "Not sure who"


def strength(evidence: float) -> str:
    """What a log-likelihood ratio says."""
    grade = next((words for least, words in _GRADES if abs(evidence) >= least), "")
    return f"{grade} {'for' if evidence > 0 else 'against'}" if grade else "says nothing yet"


FILTERS = (seen, calendar_day, local_time, counted, sentence, initials, percent, who, strength)
