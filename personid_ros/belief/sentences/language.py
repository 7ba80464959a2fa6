"""A language's phrases and words, as its data file gives them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from configparser import ConfigParser
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from personid_ros.errors import InputError

_FOLDER = Path(__file__).parent


class Phrases:
    """Phrases of one or more words, each with a role."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        """Take each role's list, in the notation of the data file."""
        self._roles = {phrase: role for role, text in lists.items() for phrase in _expand(text)}
        self.longest = max(map(len, self._roles), default=0)

    def match(self, words: Sequence[str]) -> tuple[str, int]:
        """Return the role and length of the longest phrase that begins `words`, or "" and 0."""
        for length in range(len(words), 0, -1):
            if role := self._roles.get(tuple(words[:length])):
                return role, length
        return "", 0


@dataclass(frozen=True)
class Language:
    """All that the reader knows of a language. The comments in en.ini explain the fields."""

    phrases: Phrases
    other: Phrases
    here: Phrases
    after_answer: Phrases
    spelling: Phrases
    possessives: tuple[str, ...]
    clitics: tuple[str, ...]
    suffixes: tuple[str, ...]
    contractions: Mapping[str, Sequence[str]]
    letters: Mapping[str, str]
    ordinary: frozenset[str]
    titles: frozenset[str]
    particles: frozenset[str]
    conjunctions: frozenset[str]
    abbreviations: frozenset[str]
    never_names: frozenset[str]
    states: frozenset[str]
    names: frozenset[str]


def languages() -> tuple[str, ...]:
    """Return the codes of the languages that can be read."""
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.ini")))


@cache
def load_language(code: str) -> Language:
    """Read a language's file, or raise `InputError` if there is none."""
    if code not in languages():
        raise InputError(f"the language of a sentence must be one of {', '.join(languages())}")
    file = ConfigParser(interpolation=None)
    file.read(_FOLDER / f"{code}.ini", encoding="utf-8")
    phrases = dict(file["phrases"])
    # These are looked for in places of their own, so they may repeat other phrases.
    other, here, after_answer = (
        Phrases({role: phrases.pop(role) for role in roles})
        for roles in (["other"], ["here"], ["after_answer", "arrival"])
    )
    word_list = file["language"].get("word_list")
    lines = (_FOLDER / word_list).read_text("utf-8").splitlines() if word_list else []
    endings: dict[str, Any] = {key: tuple(text.split()) for key, text in file["endings"].items()}
    words: dict[str, Any] = {key: frozenset(text.split()) for key, text in file["words"].items()}
    return Language(
        phrases=Phrases(phrases),
        other=other,
        here=here,
        after_answer=after_answer,
        spelling=Phrases(file["spelling"]),
        contractions={short: long.split() for short, long in file["contractions"].items()},
        letters={word: key for key, text in file["letters"].items() for word in text.split()},
        ordinary=frozenset(word for line in lines if line[:1] != "#" for word in line.split()),
        **endings,
        **words,
    )


def _expand(text: str) -> Iterable[tuple[str, ...]]:
    for pattern in text.split(","):
        for choice in product(*(piece.split("|") for piece in re.split(r"[()]", pattern))):
            if phrase := tuple(" ".join(choice).split()):
                yield phrase
