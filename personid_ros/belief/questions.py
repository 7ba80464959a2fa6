"""What the dialogue manager should do next."""

from collections import defaultdict
from collections.abc import Iterable
from math import log

from personid_ros.belief.network import Posterior
from personid_ros.belief.roster import FIRST, PARTS
from personid_ros.belief.testimony import Testimony, Way

_QUESTIONS = {
    Way.SPOKEN: ("ask_first_name", "ask_last_name"),
    Way.SPELLED: ("spell_first_name", "spell_last_name"),
}
# The share of answers that come through well enough to tell people apart.
_UNDERSTOOD = {Way.SPOKEN: 0.7, Way.SPELLED: 0.85, Way.CONFIRMED: 0.95}
# People expect to give their first name first, so the last must be clearly more telling.
_NATURAL = (1.0, 0.8)
# A poorer guess is not put to the user: a "no" that is misheard would misname them.
_WORTH_GUESSING = 0.7
_SURELY_A_STRANGER = 0.98


def next_action(status: str, posterior: Posterior, testimony: Testimony) -> str:
    """Greet, offer to enrol, or ask what would settle the most doubt. No question comes twice."""
    if status == "known":
        return "greet"
    ways = {
        part: Way(tried + 1) for part, tried in enumerate(testimony.tried) if tried < Way.SPELLED
    }
    gains = {}
    if posterior.ranked and posterior.unknown < _SURELY_A_STRANGER:
        if (doubt := _doubt_about_best(posterior, testimony)) is not None:
            gains["confirm"] = _UNDERSTOOD[Way.CONFIRMED] * doubt
        for part, way in ways.items():
            # Spelling mostly repeats what was said, so a name not yet asked for tells more, and
            # it tells nothing if the name already points to the guess.
            fits = doubt is not None and testimony.fits(posterior.ranked[0].person, part)
            repeats = way is Way.SPELLED and testimony.heard[part] and Way.SPOKEN in ways.values()
            if not (fits or repeats):
                gain = _UNDERSTOOD[way] * _doubt(posterior, testimony, part)
                gains[_QUESTIONS[way][part]] = gain * _NATURAL[part]
    if gains:
        return max(gains, key=gains.__getitem__)
    for part in PARTS:
        if part in ways and not testimony.heard[part]:
            return _QUESTIONS[ways[part]][part]
    denied = sum(one.probability for one in posterior.ranked if testimony.rejected[one.person])
    is_new = posterior.unknown + denied > 0.5
    return "offer_enrollment" if is_new and testimony.heard[FIRST] else "none"


def _entropy(probabilities: Iterable[float]) -> float:
    return -sum(probability * log(probability) for probability in probabilities if probability > 0)


def _doubt(posterior: Posterior, testimony: Testimony, part: int) -> float:
    """Measure what knowing the first or last name would settle, as that name's entropy."""
    index = testimony.roster.parts[part]
    by_name: dict[str, float] = defaultdict(float)
    for one in posterior.ranked:
        by_name[index.of(one.person).key] += one.probability
    rest = max(1 - posterior.unknown - sum(by_name.values()), 0.0)
    rest_names = max(len(index.names) - len(by_name), 1)
    # No name tells a stranger from someone who was enrolled without one.
    by_name[""] += posterior.unknown
    return _entropy([*by_name.values(), rest]) + rest * log(rest_names)


def _doubt_about_best(posterior: Posterior, testimony: Testimony) -> float | None:
    """Measure the entropy of the answer to "Are you ...?", unless that is not to be asked."""
    best, people = posterior.ranked[0].person, testimony.roster.people
    yes = sum(
        one.probability for one in posterior.ranked if people[one.person].name == people[best].name
    )
    if testimony.rejected[best] or testimony.confirmed[best] or yes < _WORTH_GUESSING:
        return None
    return _entropy([yes, 1 - yes])
