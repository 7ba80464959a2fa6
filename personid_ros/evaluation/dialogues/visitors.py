"""Simulated visitors: what face ID makes of them, and how they answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from personid_ros.belief.names import Match, Name
from personid_ros.belief.roster import Roster
from personid_ros.evaluation.dialogues.heard_names import Half, HeardName, load_names
from personid_ros.papers.formulas import normalise
from personid_ros.values import LIST_LENGTH, NO_ANSWER, DialogueEvent, Hypothesis, NBest, Person

STORE_SIZE = 25
# The share of yeses that are taken for a no, and the reverse. It is assumed, not measured.
SLIP = 0.02
UNKNOWN = "unknown"
_VISITS_PER_STORE = 25
# The share of all that a face will ever reveal which each of a visit's lists has seen.
_LOOKS = (0.6, 0.8, 0.9, 0.95, 1.0)


@dataclass(frozen=True)
class FaceQuality:
    """Scores are unit normals, and the visitor's own is higher by `separation`."""

    name: str
    separation: float
    never_seen: float = 0.0


GOOD = FaceQuality("good", 6.0)
WEAK = FaceQuality("weak", 3.3, never_seen=0.07)
ABSENT = FaceQuality("none", 0.0, never_seen=1.0)


@dataclass(frozen=True)
class Visitor:
    """One visit. `truth` is a person's ID, or `UNKNOWN`."""

    roster: Roster
    truth: str
    names: tuple[HeardName, HeardName]
    lists: tuple[NBest, ...]
    seed: int


class Answers:
    """A visitor's answers as the robot hears them. Every strategy meets the same luck."""

    def __init__(self, visitor: Visitor) -> None:
        """Start a dialogue."""
        self._visitor = visitor
        self._random = np.random.default_rng(visitor.seed)
        self._spelled: set[int] = set()

    def name(self, part: int, kind: str) -> DialogueEvent:
        """Say or spell a name. There is one take of each, so a second spelling is heard right."""
        name = self._visitor.names[part]
        text = name.spoken
        if kind == "spelled":
            text = name.true if part in self._spelled else name.spelled
            self._spelled.add(part)
        if not Name.of(text).key:
            kind, text = "unknown_word", NO_ANSWER
        return about_part(kind, part, text)

    def confirm(self, question: DialogueEvent) -> DialogueEvent:
        """Agree to a name that sounds right when the robot says it."""
        asked = question.first_name, question.last_name
        right = all(
            not text or Name.of(text).match(Name.of(name.true)) >= Match.ALIKE
            for text, name in zip(asked, self._visitor.names, strict=True)
        )
        slipped = self._random.random() < SLIP
        return replace(question, kind="confirmed" if right != slipped else "rejected")


def about_part(kind: str, part: int, text: str) -> DialogueEvent:
    """Make an event about a first or a last name alone."""
    return DialogueEvent(0.0, kind, "" if part else text, text if part else "")


def visitors(face: FaceQuality, *, known: bool, seed: int, half: Half) -> Iterator[Visitor]:
    """Yield visits without end. People share first and last names, but never both."""
    random = np.random.default_rng([seed, known])
    pairs = list(product(*load_names(half)))
    while True:
        drawn = random.choice(len(pairs), STORE_SIZE + _VISITS_PER_STORE, replace=False)
        names = [pairs[index] for index in drawn]
        roster = Roster(
            [
                Person(f"p{index}", first.true, last.true, has_face=True)
                for index, (first, last) in enumerate(names[:STORE_SIZE])
            ]
        )
        for index in range(_VISITS_PER_STORE):
            truth = roster.people[index].person_id if known else UNKNOWN
            first, last = names[index if known else STORE_SIZE + index]
            lists = _face_lists(roster, truth, face, random)
            yield Visitor(roster, truth, (first, last), lists, int(random.integers(2**32)))


def _face_lists(
    roster: Roster, truth: str, face: FaceQuality, random: np.random.Generator
) -> tuple[NBest, ...]:
    """Let evidence accumulate as a random walk, so that a visit's errors persist."""
    ids = [person.person_id for person in roster.people]
    information = face.separation**2 * np.diff(_LOOKS, prepend=0.0)[:, None]
    drift = information * (np.equal(ids, truth) - 0.5)
    steps = drift + np.sqrt(information) * random.standard_normal(drift.shape)
    if random.random() < face.never_seen:
        return ()
    lists = []
    for evidence in steps.cumsum(axis=0):
        order = np.argsort(-evidence)
        best, ratios = order[:LIST_LENGTH], np.exp(evidence)
        scores = normalise(evidence[best].tolist())
        hypotheses = tuple(
            Hypothesis(ids[person], score, face=float(evidence[person]))
            for person, score in zip(best, scores, strict=True)
        )
        confidence = float(ratios.max() / (ratios.sum() + len(ids)))
        rest = float(np.log(ratios[order[LIST_LENGTH:]].mean()))
        lists.append(NBest(0.0, "visitor", hypotheses, confidence, len(ids), face_rest=rest))
    return tuple(lists)
