from itertools import islice

import numpy as np
import pytest

from personid_ros.belief.dialogue_evidence import InputMode
from personid_ros.belief.likelihoods import BY_CHANCE, BY_OWNER
from personid_ros.belief.roster import Roster
from personid_ros.evaluation.dialogues import evaluate
from personid_ros.evaluation.dialogues.baseline import ConfirmModel
from personid_ros.evaluation.dialogues.heard_names import load_names, match_rates, parse
from personid_ros.evaluation.dialogues.visitors import WEAK, visitors
from personid_ros.values import DialogueEvent, Hypothesis, NBest, Person


@pytest.fixture(scope="module")
def tables():
    return evaluate(dialogues=25)


def percent(cell):
    return float(cell.split("%")[0])


@pytest.mark.parametrize(
    ("transcript", "names"),
    [
        ("My first name is Ithre, my last name is Hesser.", ("Ithre", "Hesser")),
        ("My first name is taught by last name Sullivan.", ("taught", "Sullivan")),
        ("My first name is T, O-D-D.", ("T, O-D-D", "")),
    ],
)
def test_names_are_taken_from_the_sentence(transcript, names):
    assert parse(transcript) == names


def test_the_halves_share_no_name():
    for tuning, scoring in zip(load_names("tuning"), load_names("scoring"), strict=True):
        assert min(len(tuning), len(scoring)) > 50
        assert not {name.true for name in tuning} & {name.true for name in scoring}


def test_the_networks_error_rates_are_those_of_the_tuning_half():
    rates, count = match_rates("tuning"), sum(map(len, load_names("tuning")))
    for way in (InputMode.SPOKEN, InputMode.SPELLED):
        smoothed = (rates[way.name.lower()] * count + 1) / (count + 5)
        assert BY_OWNER[way] == pytest.approx(smoothed)
    assert (BY_CHANCE[1:] >= rates["someone else's"][1:]).all()


def test_the_weak_face_id_is_as_weak_as_the_papers():
    visits = islice(visitors(WEAK, known=True, seed=0, half="scoring"), 1000)
    right = [
        bool(one.lists) and one.lists[-1].hypotheses[0].person_id == one.truth for one in visits
    ]
    assert np.mean(right) == pytest.approx(0.814, abs=0.03)


def test_the_rules_prefer_a_confirmation_to_a_name_and_a_name_to_the_face():
    roster = Roster([Person("jane", "Jane", "Miller"), Person("tom", "Tom", "Wu")])
    rules = ConfirmModel(roster, open_set=True)
    steps = [
        (DialogueEvent(0, "spoken", "Tom"), "tom"),
        (DialogueEvent(0, "spelled", "", "Miller"), "unknown"),
        (DialogueEvent(0, "rejected", "Tom", "Miller"), "jane"),
        (DialogueEvent(0, "confirmed", person_id="tom"), "tom"),
        (DialogueEvent(0, "spoken", "Jane"), "tom"),
    ]
    rules.see(NBest(0, "a", (Hypothesis("jane", 1),), 0.2))
    assert rules.user_id == "unknown"
    rules.see(NBest(0, "a", (Hypothesis("jane", 1),), 0.9))
    for event, expected in steps:
        rules.hear(event)
        assert rules.user_id == expected


def test_the_default_ends_right_on_a_quick_sample(tables):
    rows = [row for row in tables[2].rows if row[2] == "default" and row[1].endswith("open")]
    assert len(rows) == 4
    assert np.mean([percent(row[4]) for row in rows]) >= 99
    models = {"confirm", "default", "bayes-p", "bayes-bnr", "bayes-blu", "bayes-bl"}
    assert {row[2] for row in tables[2].rows} == models


def test_following_the_suggestions_halves_the_questions(tables):
    rules, suggested = (row for row in tables[3].rows if row[0] == "good")
    assert float(suggested[5]) <= float(rules[5]) / 2
    assert percent(suggested[2]) >= percent(rules[2])
    assert percent(suggested[3]) >= percent(rules[3])


def test_the_same_seed_gives_the_same_tables():
    assert evaluate(dialogues=2, seed=3) == evaluate(dialogues=2, seed=3) != evaluate(2, seed=4)
