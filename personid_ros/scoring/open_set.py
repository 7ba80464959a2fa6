"""From evidence to probabilities, when the person may be none of the enrolled."""

import math
from collections.abc import Iterable, Sequence

from personid_ros.scoring.logit import log_sum
from personid_ros.values import MODALITIES, Hypothesis, Modality, NBest, Person

# The lists' confidences take half of all visitors to be strangers; `user_model` has its own prior.
_CANDIDATES, _LEAST_ODDS = 3, 1e-3  # from each list, and against a stranger


def evidence(hypothesis: Hypothesis) -> float:
    """What face and voice together say for a person."""
    return hypothesis.face + hypothesis.voice


def best_odds(nbest: NBest) -> float:
    """The log odds that the first hypothesis is right, against strangers and everyone else."""
    first, *others = map(evidence, nbest.hypotheses)
    return first - log_sum([math.log(nbest.enrolled), *others, *_unlisted(nbest)])


def stranger_probability(nbest: NBest) -> float:
    """The probability that the list is about none of the people who were compared."""
    if not nbest.hypotheses:
        return 1.0
    stranger = math.log(nbest.enrolled)
    listed = map(evidence, nbest.hypotheses)
    return math.exp(stranger - log_sum([stranger, *listed, *_unlisted(nbest)]))


def _unlisted(nbest: NBest) -> list[float]:
    count = nbest.enrolled - len(nbest.hypotheses)
    return [math.log(count) + nbest.face_rest + nbest.voice_rest] if count > 0 else []


class Population:
    """Who is enrolled in which modality. A missing template is no evidence."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        """Index `people`."""
        self._kinds = {
            one.person_id: {"face": one.has_face, "voice": one.has_voice} for one in people
        }
        self._counts = {m: sum(kind[m] for kind in self._kinds.values()) for m in MODALITIES}

    def __len__(self) -> int:
        """How many people are enrolled."""
        return len(self._kinds)

    def __contains__(self, person_id: str) -> bool:
        """Whether this person is enrolled."""
        return person_id in self._kinds

    def has(self, person_id: str, modality: Modality) -> bool:
        """Whether this enrolled person has a template of that kind."""
        return self._kinds[person_id][modality]

    def candidates(self, lists: Iterable[NBest]) -> list[str]:
        """The few people whom any list makes likely enough to be told from the rest."""
        least = math.log(_LEAST_ODDS * max(len(self), 1))
        likely = (
            one.person_id
            for nbest in lists
            for one in nbest.hypotheses[:_CANDIDATES]
            if evidence(one) > least and one.person_id in self
        )
        return list(dict.fromkeys(likely))

    def log_prior(self, candidates: Sequence[str]) -> list[float]:
        """For each candidate, for all the other enrolled people, and for a stranger."""
        each, others = -math.log(max(len(self), 1)), len(self) - len(candidates)
        rest = each + math.log(others) if others else -math.inf
        return [one - math.log(2) for one in (*[each] * len(candidates), rest, 0.0)]

    def evidence(self, nbest: NBest, modality: Modality, candidates: Sequence[str]) -> list[float]:
        """The same columns' LLRs, from a list of one modality."""
        rest = nbest.face_rest + nbest.voice_rest
        listed = {h.person_id: evidence(h) for h in nbest.hypotheses if h.person_id in self}
        own = [listed.pop(one, rest * self.has(one, modality)) for one in candidates]
        others = len(self) - len(candidates)
        compared = self._counts[modality] - sum(self.has(one, modality) for one in candidates)
        unlisted = max(compared - len(listed), 0)
        groups = (unlisted, rest), (others - len(listed) - unlisted, 0.0)
        terms = [*listed.values(), *(math.log(size) + llr for size, llr in groups if size > 0)]
        return [*own, log_sum(terms) - math.log(others) if others else 0.0, 0.0]
