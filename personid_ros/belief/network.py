"""The belief network, reduced to the states that the evidence tells apart.

    ID ──▶ MMID, blacklist, unknown detection
     └───▶ Name ──▶ FirstName ──▶ first names heard
             ├────▶ LastName ───▶ last names heard
             └────▶ confirmation, unknown word

`Name` is whose name the user gives: an enrolled person's, or a new one. pgmpy eliminates the
nodes below it when a name is heard. What is left is one weight for each state of `ID`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from personid_ros.belief import likelihoods as edges
from personid_ros.belief.dialogue_evidence import DialogueEvidence
from personid_ros.belief.likelihoods import Weights
from personid_ros.belief.names import Indices, Match
from personid_ros.belief.options import UserModelOptions
from personid_ros.belief.roster import PARTS
from personid_ros.values import LIST_LENGTH, NBest

# Nodes are numbers: pgmpy orders them by hash, and that of a string differs from run to run.
_FIRST_NAME, _LAST_NAME, _NAME = range(3)
# Evidence beyond this changes no probability, and would overflow.
_STRONGEST = 300.0


@dataclass(frozen=True)
class Ranked:
    """One person's probability, and what each source gave them."""

    person: int
    probability: float
    face: float
    voice: float
    name: float


@dataclass(frozen=True)
class Posterior:
    """The likeliest people, best first, and the probability of a stranger."""

    ranked: tuple[Ranked, ...]
    unknown: float


class Network:
    """The network for what has been said so far, ready for any multimodal list."""

    def __init__(self, evidence: DialogueEvidence, options: UserModelOptions) -> None:
        """Group the people whom no evidence tells apart, and weigh the names for each group."""
        self._roster = roster = evidence.roster
        self._variant, self._open_set = evidence.variant, options.open_set
        self._stranger_prior = evidence.variant.stranger_prior(len(roster.people), options)
        parts = [_NamePart(evidence, part) for part in PARTS if evidence.heard[part]]
        traits = roster.modalities.copy()
        for bit, trait in enumerate((roster.typed, evidence.rejected, evidence.confirmed), 2):
            traits += trait.view(np.int8) * np.int8(1 << bit)
        codes = traits.astype(np.intp)
        for part in parts:
            codes = codes * part.states + part.state_of
        self._group_of, members, self._sizes = _group(codes)
        self._modalities = roster.modalities[members]
        cap = np.log(edges.REJECTED_ODDS * max(len(roster.people), 1))
        self._caps = np.where(evidence.rejected[members], cap, _STRONGEST)
        self._members: dict[int, list[int]] = {}

        by_name = name_verdicts(evidence, members)
        for part in parts:
            by_name *= part.message(members)
        # P(Name|ID) is the same mixture for everyone, so it needs no table.
        borrowed = borrowed_share(evidence)
        anyones = self._sizes @ by_name[:-1] / max(len(roster.people), 1)
        by_id = (1 - borrowed) * by_name + borrowed * anyones
        by_id *= id_verdicts(evidence, members)
        self._names: Weights = by_id[:-1] / by_id[-1]

    def infer(self, nbest: NBest) -> Posterior:
        """P(ID | the names, and `nbest`). The states are the listed, the groups and `unknown`."""
        index = self._roster.index
        listed = {index[one.person_id]: one for one in nbest.hypotheses if one.person_id in index}
        own_group = self._group_of[list(listed)]
        rest = self._sizes - np.bincount(own_group, minlength=len(self._sizes))
        sizes = np.concatenate([np.ones(len(listed)), rest])
        face = np.array([one.face for one in listed.values()])
        voice = np.array([one.voice for one in listed.values()])
        face = np.concatenate([face, (self._modalities & 1) * nbest.face_rest])
        voice = np.concatenate([voice, (self._modalities >> 1) * nbest.voice_rest])
        scores = np.append([one.score for one in listed.values()], np.zeros(len(rest)))
        llrs = (face + voice).clip(-_STRONGEST, np.append(self._caps[own_group], self._caps))
        mmid = self._variant.mmid(nbest, scores, llrs, open_set=self._open_set)
        names = np.concatenate([self._names[own_group], self._names, [1.0]])
        each = (1 - self._stranger_prior) / max(len(index), 1)

        belief = np.append(sizes * each, self._stranger_prior) * (mmid * names)
        belief /= belief.sum()

        shares = belief[:-1] / np.maximum(sizes, 1)
        people, ranked = list(listed), list[Ranked]()
        for state in np.argsort(-shares, kind="stable").tolist():
            group = state - len(people)
            found = [people[state]] if group < 0 else self._unlisted(group, people)
            row = float(shares[state]), float(face[state]), float(voice[state])
            weight = float(np.log(names[state]))
            ranked += [Ranked(one, *row, weight) for one in found[: LIST_LENGTH - len(ranked)]]
            if len(ranked) == LIST_LENGTH:
                break
        return Posterior(tuple(ranked), float(belief[-1]))

    def _unlisted(self, group: int, listed: list[int]) -> list[int]:
        if group not in self._members:
            members = np.flatnonzero(self._group_of == group)
            self._members[group] = members[: 2 * LIST_LENGTH].tolist()
        return [person for person in self._members[group] if person not in listed]


def borrowed_share(evidence: DialogueEvidence) -> float:
    """P(Name is drawn from the store, not the user's own). A confirmation lowers it."""
    return evidence.variant.borrowed[bool(evidence.confirmed.any())]


def name_verdicts(evidence: DialogueEvidence, people: Indices) -> Weights:
    """P(confirmation, unknown word | Name), for the names of `people` and for a new name."""
    weights = np.full(len(people), edges.UNKNOWN_WORD if evidence.unknown_word else 1.0)
    strength = evidence.variant.confirmation**evidence.confirmation_confidence
    weights[evidence.confirmed[people]] *= strength
    return np.append(weights, 1.0)


def id_verdicts(evidence: DialogueEvidence, people: Indices) -> Weights:
    """P(blacklist, unknown detection | ID), for `people` and for a stranger."""
    blacklist = np.where(evidence.rejected[people], edges.BLACKLIST, 1.0)
    return np.append(blacklist, evidence.variant.unknown_detection(evidence))


class _NamePart:
    """`FirstName` or `LastName`. Enrolled names that match the heard ones alike share a state."""

    def __init__(self, evidence: DialogueEvidence, part: int) -> None:
        index, heard = evidence.roster.parts[part], evidence.heard[part]
        codes = index.missing.astype(np.intp)
        for one in heard:
            codes = codes * len(Match) + one.grades
        self.state_of, people, counts = _group(codes[index.rows])
        self.states = len(counts)
        examples = index.rows[people]
        outside, shares = edges.outside_names(heard)
        self._node = (_FIRST_NAME, _LAST_NAME)[part]
        self._typed = evidence.roster.typed
        self._missing = index.missing[examples]
        self._population = np.append(counts * ~self._missing, edges.NAME_PRIOR_PEOPLE * shares)
        self._population /= self._population.sum()
        self._evidence = np.ones(len(self._population))
        for column, one in enumerate(heard):
            grades = np.append(one.grades[examples], outside[:, column])
            self._evidence *= evidence.variant.name_likelihood(one, grades)

    def message(self, members: Indices) -> Weights:
        """P(the names heard | Name), for the names of `members` and a new name."""
        states = self.state_of[members]
        trust = np.where(self._typed[members], edges.TYPED_TRUST, edges.EAR_TRUST)
        trust[self._missing[states]] = 0.0
        table = np.outer(np.append(1 - trust, 1.0), self._population)
        table[np.arange(len(members)), states] += trust
        factor = load_pgmpy()
        joint = factor([_NAME, self._node], table.shape, table)
        joint.product(factor([self._node], self._evidence.shape, self._evidence))
        joint.marginalize([self._node])
        return np.asarray(joint.values)


def load_pgmpy() -> Any:
    """Return pgmpy's factor class. Importing it takes seconds, so it waits until it is needed."""
    from pgmpy.factors.discrete import DiscreteFactor

    return DiscreteFactor


def _group(codes: Indices) -> tuple[Indices, Indices, Indices]:
    """Each one's group, and each group's example and size. Unlike `np.unique`, it sorts nothing."""
    counts = np.bincount(codes)
    used = np.flatnonzero(counts)
    group_of_code = np.empty(len(counts), dtype=np.intp)
    group_of_code[used] = np.arange(len(used))
    group_of = group_of_code[codes]
    examples = np.empty(len(used), dtype=np.intp)
    examples[group_of] = np.arange(len(codes))
    return group_of, examples, counts[used]
