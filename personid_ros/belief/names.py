"""How well two names match, by spelling and by sound."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import jellyfish
import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

Indices: TypeAlias = NDArray[np.intp]


class Match(IntEnum):
    """Grades of similarity. They are few, so that many people share a state of the network."""

    OTHER = 0
    LOOSE = 1
    CLOSE = 2
    ALIKE = 3
    SAME = 4


# The lowest similarity of letters plus Metaphone code for these two grades. Both were set on the
# tuning half of evaluation/dialogues/transcripts.tsv.
_LOOSE, _CLOSE = 0.551, 0.721
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_ACCENTS = re.compile("[\u02b0-\u036f]")
_LATIN = re.compile("[\u00c0-\u02af]+")
_WORD_BREAK = re.compile(r"[\s_\-\u2010-\u2015]+")
_VOWEL = re.compile("[aeiou]")
_ENDING = re.compile("(?:[aou]h?|ie?|(?<=...)(?:lle|tte|nne))$")


def fold(text: str) -> str:
    """Drop case, accents, spaces and punctuation, but keep the script.

    >>> fold("Zoë O'Brien-Sø"), fold("Z O E"), fold("Иван")
    ('zoeobrienso', 'zoe', 'иван')
    """
    if text.isascii() and text.isalnum():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _LATIN.sub(lambda letters: anyascii(letters[0]).lower(), bare)
    return "".join(letter for letter in plain if unicodedata.category(letter)[0] in "LMN")


def _sound(latin: str, consonants: str) -> str:
    # Metaphone drops vowels, and so cannot tell Jane from John, Maria from Mario, or
    # Michelle from Michael.
    vowels = latin.replace("ey", "y").replace("y", "i")
    first, last = _VOWEL.search(vowels), _ENDING.search(vowels)
    digits = "".join(filter(str.isdigit, latin))
    return f"{consonants} {first[0] if first else ''} {last[0][0] if last else ''}{digits}"


@dataclass(frozen=True)
class Name:
    """A first or a last name, in the forms by which it is compared."""

    key: str
    spellings: frozenset[str]
    sound: str
    words: frozenset[str]
    outline: str

    @classmethod
    def of(cls, text: str) -> Name:
        """Prepare `text`, which may be typed, spoken or spelled letter by letter."""
        key = fold(text)
        latin = fold(anyascii(unicodedata.normalize("NFC", key)))
        consonants = jellyfish.metaphone(latin)
        spellings = {key}
        if not text.isascii():
            spellings.add(fold(unicodedata.normalize("NFC", text).lower().translate(_DIGRAPHS)))
        words = [fold(word) for word in _WORD_BREAK.split(text) if 2 < len(word) < len(text)]
        sound = _sound(latin, consonants) if latin else key
        return cls(key, frozenset(spellings), sound, frozenset(words), latin + consonants)

    def match(self, other: Name) -> Match:
        """Grade the similarity of two names. An empty name matches none."""
        if not (self.key and other.key):
            return Match.OTHER
        if self.spellings & other.spellings:
            return Match.SAME
        if self.sound == other.sound:
            return Match.ALIKE
        similarity = Indel.normalized_similarity(self.outline, other.outline)
        if similarity > _CLOSE or self.key in other.words or other.key in self.words:
            return Match.CLOSE
        return Match.LOOSE if similarity > _LOOSE else Match.OTHER


class NameIndex:
    """Everyone's first names, or last names, for matching one name against all at once."""

    def __init__(self, texts: Sequence[str], earlier: NameIndex | None = None) -> None:
        """Index one text for each person, reusing the work that went into `earlier`."""
        prepared = dict(zip(earlier.texts, earlier.names, strict=True)) if earlier else {}
        self.texts: list[str] = list(dict.fromkeys(texts))
        self.names: list[Name] = [prepared.get(text) or Name.of(text) for text in self.texts]
        row_of = {text: row for row, text in enumerate(self.texts)}
        self.rows: Indices = np.array([row_of[text] for text in texts], dtype=np.intp)
        self.missing = np.array([not name.key for name in self.names], dtype=bool)
        outlines = [name.outline for name in self.names]
        self._outlines = np.array(outlines, dtype=object)
        self._lengths = np.array([len(outline) for outline in outlines], dtype=np.int16)
        self._letters = np.zeros((128, len(outlines)), dtype=np.int16)
        letters = np.frombuffer("".join(outlines).encode(), dtype=np.uint8)
        np.add.at(self._letters, (letters, np.repeat(np.arange(len(outlines)), self._lengths)), 1)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for row, name in enumerate(self.names):
            for form in (*name.spellings, name.sound, *name.words):
                self._holders[form].append(row)

    def of(self, person: int) -> Name:
        """Return the name of the person at this index."""
        return self.names[int(self.rows[person])]

    def match(self, name: Name) -> Indices:
        """Do `name.match` for each distinct name."""
        # Shared letters bound the similarity, which rules out most names at little cost.
        shared = np.zeros(len(self.names), dtype=np.int16)
        for letter, count in Counter(name.outline.encode()).items():
            shared += np.minimum(self._letters[letter], count)
        rows = np.flatnonzero(shared >= (self._lengths + len(name.outline)) * (_LOOSE / 2))
        similarity = process.cdist(
            [name.outline],
            self._outlines[rows].tolist(),
            scorer=Indel.normalized_similarity,
            dtype=np.float64,
        )[0]
        grades: Indices = np.zeros(len(self.names), dtype=np.intp)
        grades[rows] = np.searchsorted([_LOOSE, _CLOSE], similarity)
        for form in (*name.spellings, name.sound, *name.words):
            for row in self._holders.get(form, ()):
                grades[row] = name.match(self.names[row])
        return grades
