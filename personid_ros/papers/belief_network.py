"""Holzapfel and Waibel's four configurations of the belief network."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from personid_ros.belief.dialogue_evidence import DialogueEvidence, Heard, InputMode
from personid_ros.belief.likelihoods import Weights
from personid_ros.belief.names import Indices, Match
from personid_ros.belief.options import UserModelOptions
from personid_ros.belief.roster import PARTS
from personid_ros.belief.variants import Variant
from personid_ros.values import NBest

# The paper gives no values for these.
_OFFSET, _SCALE = 0.5, 0.49
_NAME_CONFIDENCE = {InputMode.SPOKEN: 0.8, InputMode.SPELLED: 0.9, InputMode.CONFIRMED: 1.0}


def equation_1(score: ArrayLike, confidence: float) -> Weights:
    """Weigh a hypothesis: w = m + conf * a * (2 * score - 1)."""
    return _OFFSET + confidence * _SCALE * (2 * np.asarray(score, dtype=np.float64) - 1)


@dataclass(frozen=True)
class Published(Variant):
    """Weighs the latest list and the latest names by equation 1."""

    unknown_factor: float = 1.0
    names_kept, confirmation, borrowed = 1, 1.0, (0.0, 0.0)

    def stranger_prior(self, enrolled: int, options: UserModelOptions) -> float:
        """That of any one person, even in a closed set."""
        return 1 / (enrolled + 1)

    def mmid(self, nbest: NBest, scores: Weights, llrs: Weights, *, open_set: bool) -> Weights:
        """In an open set, a stranger's score is one minus the confidence."""
        everyone = np.append(scores, (1 - nbest.confidence) * open_set)
        return equation_1(everyone.clip(0, 1), nbest.confidence)

    def name_likelihood(self, heard: Heard, grades: Indices) -> Weights:
        """A name matches or it does not."""
        return equation_1(grades >= Match.ALIKE, _NAME_CONFIDENCE[heard.way] * heard.confidence)

    def unknown_detection(self, evidence: DialogueEvidence) -> float:
        """It applies to a first and last name that nobody has together."""
        grades = {part: heard.grades for part in PARTS for heard in evidence.heard[part]}
        unknown = len(grades) == len(PARTS) and not len(evidence.bearers(grades))
        return self.unknown_factor if unknown else 1.0

    def may_name(self, lead: float, llr: float, *, rejected: bool) -> bool:
        """The likeliest state wins."""
        return lead > 0


BAYES_P = Published(blacklist=False, reset=False)
BAYES_BNR = Published(reset=False)
BAYES_BLU = Published(unknown_factor=100.0)
BAYES_BL = Published()
