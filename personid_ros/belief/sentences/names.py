"""Decides whether the words at one place in a sentence are a name."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeAlias

from personid_ros.belief.sentences.sentence import Sentence

# "any" is a first name, a whole name, or a last name after a title.
Part: TypeAlias = Literal["first", "last", "any"]

_MOST_WORDS = 6  # in one name
_LONGEST_WORD = 40  # characters
_DRAWN_OUT = re.compile(r"(.)\1\1")  # "mmm", "ahhh"


class Cue(IntEnum):
    """How strongly a phrase predicts a name. After a strong cue, more words count as names."""

    IT_IS = 1
    I_AM = 2
    ANSWER = 3
    CALL_ME = 4
    MY_NAME_IS = 5


@dataclass(frozen=True)
class Name:
    """A name, and the index of the word after it."""

    first: str
    last: str
    end: int


class NameFinder:
    """Tells names from ordinary words by the word list, capitals and the enrolled names."""

    def __init__(self, sentence: Sentence, enrolled: Collection[str]) -> None:
        """Prepare for one sentence."""
        self._sentence, self._language, self._enrolled = sentence, sentence.language, enrolled
        self._bare_possessives = tuple(one.strip("'") for one in self._language.possessives)

    def find(self, start: int, part: Part, cue: Cue) -> Name | None:
        """Read a name at `start`, after any titles."""
        words = self._sentence.words
        if part == "any" and self._sentence.word(start) in words[start + 1 : start + 3]:
            whole = self._read(start + 1, part, cue)  # "Bond, James Bond"
            if whole and whole.first and whole.last:
                return whole
        return self._read(start, part, cue)

    def _read(self, start: int, part: Part, cue: Cue) -> Name | None:
        sentence, begin = self._sentence, start
        while begin < start + 3 and self._precedes_last_name(begin):
            begin += 1
        titled = begin > start
        end = self._end(begin, part, expected=cue >= Cue.ANSWER or titled, titled=titled)
        if end == begin and cue is Cue.MY_NAME_IS and self._could_be_name(begin):
            end += 1
            if not sentence.is_break(end):
                end = self._end(end, "last", expected=True, titled=titled)
        # "johns sister" has lost its apostrophe.
        if (
            cue not in (Cue.IT_IS, Cue.ANSWER)
            and end == begin + 1
            and not (sentence.is_formatted or sentence.is_break(end))
            and not sentence.words[begin].endswith(self._bare_possessives)
            and self._could_be_name(end)
        ):
            end += 1
        if end == begin or not self._is_complete(end):
            return None
        words = [self._as_name(index, end) for index in range(begin, end)]
        only_last = len(words) == 1 or sentence.words[begin] in self._language.particles
        if part == "last" or (titled and only_last):
            return Name("", " ".join(words), end)
        if part == "first":
            return Name(" ".join(words), "", end)
        return Name(words[0][0].upper() + words[0][1:], " ".join(words[1:]), end)

    def _precedes_last_name(self, index: int) -> bool:
        word = self._sentence.word(index)
        return word in self._language.titles and not self._sentence.is_break(index + 1)

    def _end(self, begin: int, part: Part, *, expected: bool, titled: bool) -> int:
        sentence, end = self._sentence, begin
        for index in range(begin, min(begin + _MOST_WORDS, len(sentence))):
            word = sentence.words[index]
            is_last = titled or part == "last" or index > begin
            joins = word in self._language.particles and not sentence.is_break(index + 1)
            follows_particle = index > end
            if self._is_name(index, expected=expected or index > begin, is_last=is_last) or (
                follows_particle and self._is_possible(word)
            ):
                end = index + 1
            elif not joins:
                break
            if sentence.marks[index]:
                break
        return end

    def _is_complete(self, end: int) -> bool:
        """Refuse a name that is asked about, or only begins a phrase: "John Miller's sister"."""
        sentence = self._sentence
        if sentence.is_break(end):
            return sentence.marks[end - 1] != "?"
        if sentence.words[end] in self._language.conjunctions:
            return not sentence.is_possessive(end + 1)
        word = sentence.words[end]
        return (
            word in self._language.never_names or word in self._language.titles or _is_letters(word)
        )

    def _could_be_name(self, index: int) -> bool:
        """Whether an ordinary word could be a name that lacks its capital: "grace hopper"."""
        word, language = self._sentence.word(index), self._language
        return (
            self._is_possible(word)
            and word not in language.states
            and not word.endswith(language.suffixes)
        )

    def _is_possible(self, word: str) -> bool:
        language = self._language
        return not (
            word in language.never_names
            or word in language.titles
            or word.endswith(language.clitics)
            or _DRAWN_OUT.search(word)
            or len(word) > _LONGEST_WORD
            or any(map(str.isnumeric, word))
            or _is_letters(word)
        )

    def _is_name(self, index: int, *, expected: bool, is_last: bool) -> bool:
        sentence, language = self._sentence, self._language
        word = sentence.words[index]
        if not self._is_possible(word):
            return expected and word in language.names and self._is_marked(index)
        if word in language.states:
            return is_last and expected and (word in language.names or self._is_marked(index))
        if sentence.has_case and len(word) > 2 and sentence.written[index].isupper():
            return False
        if word in self._enrolled or sentence.is_capitalised(index):
            return True
        if sentence.is_formatted and not expected:
            return False
        pieces = set(word.split("-")) - language.never_names - language.states
        return any(piece in language.names or piece not in language.ordinary for piece in pieces)

    def _is_marked(self, index: int) -> bool:
        return self._sentence.is_capitalised(index) and not self._sentence.is_break(index)

    def _as_name(self, index: int, end: int) -> str:
        """Give a name its capital if the recogniser writes none, since it may be enrolled."""
        written = self._sentence.written[index]
        is_particle = self._sentence.words[index] in self._language.particles
        is_plain = written.islower() or not self._sentence.has_case
        if is_particle and index + 1 < end:
            return written.lower() if is_plain else written
        return written.title() if is_plain else written


def _is_letters(word: str) -> bool:
    pieces = word.split("-")
    return 2 * sum(len(piece) <= 1 for piece in pieces) > len(pieces)
