"""Scores the reader on model-written, model-labelled sentences, as whisper-tiny heard them."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(ROOT / "scripts/score_sentences.py")


def load(name):
    return SCRIPT["load"](Path(__file__).with_name(f"{name}.tsv"))


@pytest.mark.parametrize("form", SCRIPT["FORMS"])
@pytest.mark.parametrize("name", ["scoring-1", "scoring-2"])
def test_at_most_one_mention_in_a_hundred_is_taken_for_an_introduction(name, form):
    taken, total = SCRIPT["score"](load(name), "Other mentions taken for one", form)
    assert total >= 100
    assert taken <= total / 100


def test_the_manual_gives_the_figures_as_they_are():
    assert SCRIPT["table"](load("scoring-2")) in (ROOT / "docs/sentences.md").read_text("utf-8")
