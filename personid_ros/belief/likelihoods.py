"""The belief network's conditional probabilities. They are assumed, unless a source is given."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from personid_ros.belief.dialogue_evidence import Heard, InputMode
from personid_ros.belief.names import Indices, Match

Weights: TypeAlias = NDArray[np.float64]

BLACKLIST = 0.1  # the paper's factor
# Below this sum of face and voice LLRs, no name can make a person `known`.
DISAGREEMENT = -1.0

# P(name|ID): how likely the stored name is to be the one that its owner gives.
TYPED_TRUST, EAR_TRUST = 1.0, 0.8
# An enrolled person's name is less likely than a stranger's to be outside the vocabulary.
UNKNOWN_WORD = 0.25
# After a rejection, the odds from face and voice against a stranger are capped at this, before
# the blacklist applies. Otherwise a look-alike could never be identified as anyone else.
REJECTED_ODDS = 5.0
# The likelihood ratio of confirming a full name, on top of those of its two parts.
CONFIRMATION = 5000.0
# How often the name given is another enrolled person's: a namesake, a joke, or the error of a
# recogniser that knows only those names. It caps what names can prove.
BORROWED, BORROWED_IF_CONFIRMED = 0.02, 0.002
# The pseudo-count that smooths the store's name frequencies.
NAME_PRIOR_PEOPLE = 100.0

# How often a heard name gets each `Match` against someone else's name, and against the speaker's.
# The spoken and spelled rows are the rates in the tuning half of the recogniser's transcripts,
# with one added to each count. Chance is rounded up from there, as real names repeat more often.
BY_CHANCE = np.array([0.973, 0.021, 0.002, 0.001, 0.003])
BY_OWNER = {
    InputMode.SPOKEN: np.array([14, 16, 17, 14, 56]) / 117,
    InputMode.SPELLED: np.array([1, 4, 16, 6, 90]) / 117,
    InputMode.CONFIRMED: np.array([0.02, 0.005, 0.015, 0.16, 0.80]),
}


def outside_names(heard: list[Heard]) -> tuple[Indices, Weights]:
    """List the names that a stranger may have beyond the store's, as grades and shares.

    There is one for each grade of similarity to each heard name, and one for all the rest.
    """
    between = np.array([[one.name.match(other.name) for other in heard] for one in heard])
    similarity = np.arange(Match.LOOSE, Match.SAME + 1)
    grades = np.minimum(between[:, None, :], similarity[None, :, None]).reshape(-1, len(heard))
    shares = np.tile(BY_CHANCE[similarity], len(heard))
    return np.vstack([grades, np.zeros_like(grades[:1])]), np.append(shares, 1 - shares.sum())
