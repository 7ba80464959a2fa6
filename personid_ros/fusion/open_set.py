"""From evidence to probabilities, when the person may be none of the enrolled."""

import math
from collections import Counter
from collections.abc import Iterable

from personid_ros.fusion.logit import log_sum
from personid_ros.values import Hypothesis, NBest, Person

# The lists' confidences take half of all visitors to be strangers; `user_model` has its own prior.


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
        self._kinds = {person.person_id: (person.has_face, person.has_voice) for person in people}
        self._counts = Counter(self._kinds.values())

    def __len__(self) -> int:
        """How many people are enrolled."""
        return len(self._kinds)

    def has_voice(self, person_id: str) -> bool:
        """Whether this person's voice is enrolled."""
        return self._kinds.get(person_id, (False, False))[1]

    def join(self, face: NBest, voice: NBest) -> list[Hypothesis]:
        """Everyone in either list, with the evidence of both."""
        faces = {hypothesis.person_id: hypothesis.face for hypothesis in face.hypotheses}
        voices = {hypothesis.person_id: hypothesis.voice for hypothesis in voice.hypotheses}
        return [
            Hypothesis(
                person,
                0.0,
                faces.get(person, face.face_rest * kind[0]),
                voices.get(person, voice.voice_rest * kind[1]),
            )
            for person in faces | voices
            if (kind := self._kinds.get(person))
        ]

    def log_likelihood(self, face: NBest, voice: NBest) -> float:
        """Of one person giving both lists, whoever they are, against a stranger doing so."""
        if not self._kinds:
            return 0.0
        listed = self.join(face, voice)
        unlisted = self._counts - Counter(self._kinds[one.person_id] for one in listed)
        rest = [
            math.log(count) + face.face_rest * has_face + voice.voice_rest * has_voice
            for (has_face, has_voice), count in unlisted.items()
        ]
        size = len(self)
        return log_sum([math.log(size), *map(evidence, listed), *rest]) - math.log(2 * size)

    def stranger(self, face: NBest) -> float:
        """The probability that a face is none of these people's."""
        return math.exp(-self.log_likelihood(face, NBest(0.0, ""))) / 2

    def agreement(self, face: NBest, voice: NBest) -> float:
        """The evidence that the two lists are about one person rather than two."""
        nothing = NBest(0.0, "")
        apart = self.log_likelihood(face, nothing) + self.log_likelihood(nothing, voice)
        return self.log_likelihood(face, voice) - apart
