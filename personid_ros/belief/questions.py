"""What the dialogue manager should do next."""

from collections import defaultdict
from collections.abc import Iterable
from math import log

from personid_ros.belief.dialogue_evidence import DialogueEvidence, InputMode
from personid_ros.belief.network import Posterior
from personid_ros.belief.roster import FIRST, PARTS

_QUESTIONS = {
    InputMode.SPOKEN: ("ask_first_name", "ask_last_name"),
    InputMode.SPELLED: ("spell_first_name", "spell_last_name"),
}
# The share of answers that come through well enough to tell people apart.
_UNDERSTOOD = {InputMode.SPOKEN: 0.7, InputMode.SPELLED: 0.85, InputMode.CONFIRMED: 0.95}
# People expect to give their first name first, so the last must be clearly more telling.
_NATURAL = (1.0, 0.8)
# A poorer guess is not put to the user: a "no" that is misheard would misname them.
_WORTH_GUESSING = 0.7
_SURELY_A_STRANGER = 0.98


def next_action(status: str, posterior: Posterior, evidence: DialogueEvidence) -> str:
    """Greet, offer to enrol, or ask what would settle the most doubt. No question comes twice."""
    if status == "known":
        return "greet"
    ways = {
        part: InputMode(tried + 1)
        for part, tried in enumerate(evidence.tried)
        if tried < InputMode.SPELLED
    }
    gains = {}
    if posterior.ranked and posterior.unknown < _SURELY_A_STRANGER:
        if (uncertainty := _uncertainty_about_best(posterior, evidence)) is not None:
            gains["confirm"] = _UNDERSTOOD[InputMode.CONFIRMED] * uncertainty
        for part, way in ways.items():
            # Spelling mostly repeats what was said, so a name not yet asked for tells more, and
            # it tells nothing if the name already points to the guess.
            fits = uncertainty is not None and evidence.fits(posterior.ranked[0].person, part)
            repeats = (
                way is InputMode.SPELLED
                and evidence.heard[part]
                and InputMode.SPOKEN in ways.values()
            )
            if not (fits or repeats):
                gain = _UNDERSTOOD[way] * _uncertainty(posterior, evidence, part)
                gains[_QUESTIONS[way][part]] = gain * _NATURAL[part]
    if gains:
        return max(gains, key=gains.__getitem__)
    for part in PARTS:
        if part in ways and not evidence.heard[part]:
            return _QUESTIONS[ways[part]][part]
    denied = sum(one.probability for one in posterior.ranked if evidence.rejected[one.person])
    is_new = posterior.unknown + denied > 0.5
    return "offer_enrollment" if is_new and evidence.heard[FIRST] else "none"


def _entropy(probabilities: Iterable[float]) -> float:
    return -sum(probability * log(probability) for probability in probabilities if probability > 0)


def _uncertainty(posterior: Posterior, evidence: DialogueEvidence, part: int) -> float:
    """Measure what knowing the first or last name would settle, as that name's entropy."""
    index = evidence.roster.parts[part]
    by_name: dict[str, float] = defaultdict(float)
    for one in posterior.ranked:
        by_name[index.of(one.person).key] += one.probability
    rest = max(1 - posterior.unknown - sum(by_name.values()), 0.0)
    rest_names = max(len(index.names) - len(by_name), 1)
    # No name tells a stranger from someone who was enrolled without one.
    by_name[""] += posterior.unknown
    return _entropy([*by_name.values(), rest]) + rest * log(rest_names)


def _uncertainty_about_best(posterior: Posterior, evidence: DialogueEvidence) -> float | None:
    """Measure the entropy of the answer to "Are you ...?", unless that is not to be asked."""
    best, people = posterior.ranked[0].person, evidence.roster.people
    yes = sum(
        one.probability for one in posterior.ranked if people[one.person].name == people[best].name
    )
    if evidence.rejected[best] or evidence.confirmed[best] or yes < _WORTH_GUESSING:
        return None
    return _entropy([yes, 1 - yes])
