"""A sentence divided into words, with what its capitals and punctuation tell."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby

from personid_ros.belief.sentences.language import Language, Phrases

_PLAIN = str.maketrans("\u2018\u2019\u02bc`\u2010\u2011\u2026", "''''--.")
_MARKS = "?.!,;:()-\u2013\u2014\n"
_FULL_STOPS = ("?", ".", "!")


class Sentence:
    """Parallel lists of the words as written, in lower case, and of the mark after each."""

    def __init__(self, text: str, language: Language) -> None:
        """Divide `text`, and write its contractions out."""
        self.language = language
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
        self.has_case = text not in (text.lower(), text.upper())
        # A recogniser that ends a sentence properly also gives names their capitals.
        self.is_formatted = self.has_case and text.rstrip().endswith(_FULL_STOPS)
        self.written: list[str] = []
        self.words: list[str] = []
        self.marks: list[str] = []
        for piece in _pieces(text):
            if piece[0].isalnum():
                self._add(piece)
            elif self.marks and not self.marks[-1]:
                if (self.words[-1] + piece[0]).endswith(language.possessives):
                    self.words[-1] += piece[0]
                mark = next((mark for mark in _MARKS if mark in piece), "")
                abbreviates = mark == "." and self.words[-1] in language.abbreviations
                self.marks[-1] = "" if abbreviates else mark

    def __len__(self) -> int:
        """Count the words."""
        return len(self.words)

    def word(self, index: int) -> str:
        """Return a word in lower case, or "" past the end."""
        return self.words[index] if index < len(self) else ""

    def phrase(self, phrases: Phrases, start: int) -> tuple[str, int]:
        """Return the role and the end of the longest phrase that no punctuation divides."""
        window = self.words[start : start + phrases.longest]
        whole = next((n + 1 for n in range(len(window)) if self.marks[start + n]), len(window))
        role, length = phrases.match(window[:whole])
        return role, start + length

    def role(self, start: int) -> tuple[str, int]:
        """Return the role and the end of the main phrase at `start`, or "" and `start`."""
        other = self.language.other
        role, length = other.match(self.words[start : start + other.longest])
        return (role, start + length) if role else self.phrase(self.language.phrases, start)

    def skip_fillers(self, index: int) -> int:
        """Return the index after up to three fillers, such as "um"."""
        for _ in range(3):
            role, end = self.role(index)
            index = end if role == "filler" else index
        return index

    def is_possessive(self, index: int) -> bool:
        """Whether this word is like "John's"."""
        return self.word(index).endswith(self.language.possessives)

    def is_break(self, index: int) -> bool:
        """Whether punctuation or either end of the text comes before this word."""
        return index == 0 or index >= len(self) or bool(self.marks[index - 1])

    def starts_sentence(self, index: int) -> bool:
        """Whether this word is the first, or follows a full stop."""
        return index == 0 or self.marks[index - 1] in _FULL_STOPS

    def is_capitalised(self, index: int) -> bool:
        """Whether this word has a capital that its place does not explain."""
        written = self.written[index]
        titled = written[0].isupper() and not written.isupper()
        return self.has_case and titled and not self.starts_sentence(index)

    def _add(self, written: str) -> None:
        word = written.casefold()
        long = self.language.contractions.get(word)
        self.words += long or [word]
        self.written += long or [written]
        self.marks += [""] * len(long or [word])


def _pieces(text: str) -> Iterator[str]:
    """Yield words and what lies between them. A word may hold hyphens and apostrophes."""
    # The `\w` of regular expressions would split words at the vowel signs of Indic scripts.
    is_letter = [unicodedata.category(character)[0] in "LMN" for character in text] + [False]
    in_word = [
        is_letter[n] or (character in "'-" and is_letter[n - 1] and is_letter[n + 1])
        for n, character in enumerate(text)
    ]
    for _, run in groupby(range(len(text)), in_word.__getitem__):
        yield "".join(text[n] for n in run)
