"""The names in transcripts.tsv, and what the recogniser made of each."""

import csv
import re
from dataclasses import dataclass
from importlib.resources import files
from itertools import permutations
from typing import Literal, TypeAlias

import numpy as np

from personid_ros.belief.likelihoods import Weights
from personid_ros.belief.names import Match, Name
from personid_ros.belief.roster import PARTS

Half: TypeAlias = Literal["tuning", "scoring"]

_BETWEEN_NAMES = re.compile(r"(?:\b[mb]y )?\blast name\b(?: is\b)?", re.IGNORECASE)
_OPENING = re.compile(r"^.*?\bname\b(?: is\b)?", re.IGNORECASE)
# The table cycles through locales and voices, so blocks of this size give both halves all of them.
_RUN = 8


@dataclass(frozen=True)
class HeardName:
    """A first or last name, and how it was heard. Empty text could not be made out."""

    true: str
    spoken: str
    spelled: str


def parse(transcript: str) -> tuple[str, str]:
    """Take the names out of "My first name is ... My last name is ...", as a slot filler would."""
    first, last, *_ = *_BETWEEN_NAMES.split(transcript), ""
    return _OPENING.sub("", first).strip(" .,"), last.strip(" .,")


def load_names(half: Half) -> list[list[HeardName]]:
    """Return the first names and the last names of one half of the table."""
    text = files(__package__).joinpath("transcripts.tsv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(text.splitlines(), delimiter="\t"))
    names: list[list[HeardName]] = [[], []]
    for number, (spoken, spelled) in enumerate(zip(rows[::2], rows[1::2], strict=True)):
        if (number // _RUN % 2 == 1) == (half == "tuning"):
            true = spoken["first_name"], spoken["last_name"]
            said, letters = parse(spoken["heard"]), parse(spelled["heard"])
            for part in PARTS:
                names[part].append(HeardName(true[part], said[part], letters[part]))
    return names


def match_rates(half: Half) -> dict[str, Weights]:
    """Count how often each `Match` comes up. The tuning half's rates are the network's."""
    parts = load_names(half)
    everyone = [name for part in parts for name in part]
    pairs = {
        "spoken": [(name.true, name.spoken) for name in everyone],
        "spelled": [(name.true, name.spelled) for name in everyone],
        "someone else's": [(a.true, b.spoken) for part in parts for a, b in permutations(part, 2)],
    }
    rates = {}
    for way, texts in pairs.items():
        grades = [Name.of(true).match(Name.of(heard)) for true, heard in texts]
        rates[way] = np.bincount(grades, minlength=len(Match)) / len(grades)
    return rates
