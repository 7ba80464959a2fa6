"""The dialogue paper's two tables, and the closed loop that it could not run."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, product

import numpy as np

from personid_ros.belief.belief import Belief, Prior
from personid_ros.belief.names import Match
from personid_ros.belief.options import VARIANTS, UserModelOptions
from personid_ros.belief.roster import Roster
from personid_ros.evaluation.dialogues.baseline import ConfirmModel, mmid_label
from personid_ros.evaluation.dialogues.heard_names import Half, match_rates
from personid_ros.evaluation.dialogues.strategies import (
    Dialogue,
    best_guess,
    deliver,
    follow_suggestions,
    lead_by_rules,
)
from personid_ros.evaluation.dialogues.visitors import (
    ABSENT,
    GOOD,
    STORE_SIZE,
    WEAK,
    FaceQuality,
    Visitor,
    visitors,
)
from personid_ros.evaluation.metrics import calibration_error
from personid_ros.offline.report import Table

_WHO = {True: "known", False: "unknown"}
_SET = {True: "open", False: "closed"}


def evaluate(dialogues: int = 500, seed: int = 0, half: Half = "scoring") -> list[Table]:
    """Simulate this many dialogues for each condition. The same seed gives the same tables."""
    visits = {
        (face, known): list(islice(visitors(face, known=known, seed=seed, half=half), dialogues))
        for face, known in product((GOOD, WEAK, ABSENT), (True, False))
    }
    face_rows, model_rows, loop_rows = [], [], []
    for face, open_set, known in product((GOOD, WEAK), (False, True), (True, False)):
        condition = face.name, f"{_WHO[known]}/{_SET[open_set]}"
        face_rows.append([*condition, *_score_face(visits[face, known], open_set=open_set)])
        scores = _score_models(visits[face, known], open_set=open_set)
        model_rows += [[*condition, model, *cells] for model, cells in scores.items()]
    for face in (GOOD, WEAK, ABSENT):
        loop_rows += _close_the_loop(face, [*visits[face, True], *visits[face, False]])
    note = f"Simulated: {dialogues} dialogues a condition, {STORE_SIZE} people enrolled."
    return [
        Table(
            "Names as whisper-tiny heard them from Piper voices",
            ["Half", "Name", *(grade.name.lower() for grade in Match)],
            [
                [which, way, *(f"{rate:.2%}" for rate in rates)]
                for which in ("tuning", "scoring")
                for way, rates in match_rates(which).items()
            ],
        ),
        Table("Simulated face ID (Table 1)", ["Face", "Condition", "MMID", "MMID end"], face_rows),
        Table(
            "User models on simulated dialogues (Table 2)",
            ["Face", "Condition", "Model", "UID rows", "UID end", "UID norm"],
            model_rows,
            f"{note} The rules led each dialogue, and every model heard the same one.",
        ),
        Table(
            "Simulated dialogues with the loop closed",
            [
                *("Face", "Led by", "UID end, known", "UID end, unknown", "Wrong names"),
                *("Questions", "With new names checked", "Calibration error"),
            ],
            loop_rows,
            f"{note} Half of the visitors are strangers. Wrong names counts the dialogues in which "
            "one was ever `known`, or, for the rules, in which one was the outcome.",
        ),
    ]


@lru_cache(maxsize=len(VARIANTS))
def _prior(roster: Roster, model: str, *, open_set: bool) -> Prior:
    return Prior(roster, UserModelOptions(model=model, open_set=open_set))


def _count(right: Sequence[bool]) -> str:
    return f"{sum(right) / max(len(right), 1):.1%} ({sum(right)}/{len(right)})"


def _score_face(visits: list[Visitor], *, open_set: bool) -> list[str]:
    right = [
        [mmid_label(nbest, open_set=open_set) == visit.truth for nbest in visit.lists]
        for visit in visits
    ]
    rows = [row for lists in right for row in lists]
    return [_count(rows), _count([bool(lists) and lists[-1] for lists in right])]


def _score_models(visits: list[Visitor], *, open_set: bool) -> dict[str, list[str]]:
    right: dict[str, list[list[bool]]] = defaultdict(list)
    for visit in visits:
        lead_by_rules(dialogue := Dialogue(visit), open_set=open_set)
        models: dict[str, ConfirmModel | Belief] = {
            "confirm": ConfirmModel(visit.roster, open_set=open_set),
            **{name: Belief(_prior(visit.roster, name, open_set=open_set)) for name in VARIANTS},
        }
        for name, model in models.items():
            right[name].append([])
            for row in dialogue.rows:
                deliver(row, model)
                guess = best_guess(model.user) if isinstance(model, Belief) else model.user_id
                right[name][-1].append(guess == visit.truth)
    return {
        name: [
            f"{np.concatenate(sessions).mean():.1%}",
            _count([rows[-1] for rows in sessions]),
            f"{np.mean([np.mean(rows) for rows in sessions]):.1%}",
        ]
        for name, sessions in right.items()
    }


def _close_the_loop(face: FaceQuality, visits: list[Visitor]) -> list[list[str]]:
    by_rules, by_belief = _Outcomes(), _Outcomes()
    for visit in visits:
        rules = ConfirmModel(visit.roster, open_set=True)
        lead_by_rules(dialogue := Dialogue(visit, rules), open_set=True)
        named = {rules.user_id} & visit.roster.index.keys()
        by_rules.add(visit, rules.user_id, named, dialogue.questions, dialogue.questions)

        belief = Belief(_prior(visit.roster, "default", open_set=True))
        heard = follow_suggestions(dialogue := Dialogue(visit, belief), belief)
        user, questions = belief.user, dialogue.questions
        named, again = set(), Belief(_prior(visit.roster, "default", open_set=True))
        for row in dialogue.rows:
            deliver(row, again)
            named.add(again.user.person_id)
            claim = max(again.user.probability, again.user.unknown_probability)
            by_belief.claims.append((claim, best_guess(again.user) == visit.truth))
        if user.next_action == "offer_enrollment":
            for part, text in heard.items():
                dialogue.settle(part, text)
        by_belief.add(visit, best_guess(user), named, questions, dialogue.questions)
    return [[face.name, "rules", *by_rules.cells()], [face.name, "next_action", *by_belief.cells()]]


class _Outcomes:
    """How one strategy's dialogues went."""

    def __init__(self) -> None:
        self.claims: list[tuple[float, bool]] = []
        self._right: dict[bool, list[bool]] = {True: [], False: []}
        self._misnamed: list[bool] = []
        self._questions: list[tuple[int, int]] = []

    def add(self, visit: Visitor, guess: str, named: set[str], asked: int, in_all: int) -> None:
        self._right[visit.truth in visit.roster.index].append(guess == visit.truth)
        self._misnamed.append(bool(named - {"", visit.truth}))
        self._questions.append((asked, in_all))

    def cells(self) -> list[str]:
        rates = self._right[True], self._right[False], self._misnamed
        questions = (f"{mean:.2f}" for mean in np.mean(self._questions, axis=0))
        error = calibration_error(self.claims)
        return [*map(_count, rates), *questions, "" if error is None else f"{error:.3f}"]
