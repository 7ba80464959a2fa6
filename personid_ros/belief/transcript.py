"""The recent utterances, with their speakers' names and their text."""

from dataclasses import dataclass

from personid_ros.belief.encounter import Encounter
from personid_ros.belief.options import UserModelOptions
from personid_ros.values import REVISED_FOR, Attribution, UserId, Utterance

_KEPT_FOR = 2 * REVISED_FOR  # for a slow speech recogniser
_NOTABLE = 0.02  # a smaller change of certainty is not published, except close to 1


@dataclass
class Entry:
    """One utterance. `speaker` is the encounter of its likeliest source, if that has one."""

    source: Attribution
    speaker: Encounter | None = None
    text: str = ""
    published: Utterance | None = None
    inputs: object = None


class Transcript:
    """`entries` are by ID, oldest first."""

    def __init__(self, options: UserModelOptions) -> None:
        """Start with nothing said."""
        self.entries: dict[str, Entry] = {}
        self._options = options

    def attribute(self, source: Attribution, speaker: Encounter | None) -> None:
        """Take an utterance, or its revision."""
        entry = self.entries.setdefault(source.id, Entry(source))
        entry.source, entry.speaker = source, speaker

    def expire(self, now: float) -> None:
        """Forget what is too old to be revised."""
        self.entries = {
            key: one for key, one in self.entries.items() if abs(now - one.source.stamp) < _KEPT_FOR
        }

    def news(self) -> list[Utterance]:
        """The utterances that are new, or notably different from when they were last given."""
        fresh = []
        for entry in self.entries.values():
            source, belief = entry.source, entry.speaker and entry.speaker.belief.user
            if (inputs := (source, belief, entry.text)) == entry.inputs:
                continue
            entry.inputs = inputs
            user = UserId(source.stamp, "unsure")
            user = entry.speaker.user(source.stamp) if entry.speaker else user
            speaker = self._as_speaker(user, source.certainty)
            utterance = Utterance(
                source.stamp, source.start, source.id, speaker, source.certainty, entry.text
            )
            if entry.published is None or _differ(utterance, entry.published):
                entry.published = utterance
                fresh.append(utterance)
        return fresh

    def _as_speaker(self, user: UserId, certainty: float) -> UserId:
        """Return `user`, or `unsure` if the certainty of the source is too low for that status."""
        options = self._options
        if user.status == "known" and certainty * user.probability < options.known_threshold:
            return user.unnamed()
        if user.status == "unknown" and certainty < options.unknown_threshold:
            return user.unnamed()
        return user


def _differ(one: Utterance, other: Utterance) -> bool:
    first, second = (
        (u.stamp, u.text, u.speaker.presence.track, u.speaker.status, u.speaker.person_id)
        for u in (one, other)
    )
    # Enrolment needs a certainty close to 1, so there a relative change counts too.
    uncertainties = sorted(1.001 - u.certainty for u in (one, other))
    return first != second or uncertainties[1] > min(
        uncertainties[0] + _NOTABLE, 1.5 * uncertainties[0]
    )
