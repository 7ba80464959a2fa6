"""Decides whether the words at one place in a sentence are a name."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypeAlias

from personid_ros.sentences.sentence import Sentence

# "any" is a first name, a whole name, or a last name after a title.
Part: TypeAlias = Literal["first", "last", "any"]

_MOST_WORDS = 6
_LONGEST_WORD = 40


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

    def find(
        self, start: int, part: Part, *, expected: bool, introduced: bool = False
    ) -> Name | None:
        """Read a name at `start`.

        It is `expected` after "my name is" but not after "I am", and `introduced` after either.
        """
        sentence, begin = self._sentence, start
        while begin < start + 3 and self._precedes_last_name(begin):
            begin += 1
        end = self._end(begin, part, expected=expected or begin > start, titled=begin > start)
        if introduced and end == begin + 1 and self._is_unlisted_last_name(end):
            end += 1
        if end == begin or not self._is_complete(end):
            return None
        words = [self._as_name(index) for index in range(begin, end)]
        only_last = len(words) == 1 or sentence.words[begin] in self._language.particles
        if part == "last" or (begin > start and only_last):
            return Name("", " ".join(words), end)
        if part == "first":
            return Name(" ".join(words), "", end)
        return Name(words[0], " ".join(words[1:]), end)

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
        return sentence.words[end] in self._language.after_name or _is_letters(sentence.words[end])

    def _is_unlisted_last_name(self, index: int) -> bool:
        """Whether an ordinary word ends a whole name, where no capital can tell: "grace hopper"."""
        sentence, language = self._sentence, self._language
        return not (
            sentence.is_formatted
            or sentence.is_break(index)
            or not self._is_possible(sentence.words[index])
            or sentence.words[index] in language.states
            or sentence.words[index].endswith(language.endings)
            # "johns sister" has lost its apostrophe.
            or sentence.words[index - 1][-1] == language.possessive[-1:]
        )

    def _is_possible(self, word: str) -> bool:
        language = self._language
        return not (
            word in language.after_name
            or word in language.never_names
            or word in language.titles
            or (language.possessive and word.endswith(language.possessive))
            or len(word) > _LONGEST_WORD
            or any(map(str.isnumeric, word))
            or _is_letters(word)
        )

    def _is_name(self, index: int, *, expected: bool, is_last: bool) -> bool:
        sentence, language = self._sentence, self._language
        word = sentence.words[index]
        if not self._is_possible(word):
            return False
        if word in language.states:
            return is_last and expected and (word in language.names or self._is_marked(index))
        if word in self._enrolled or sentence.is_capitalised(index):
            return True
        if sentence.is_formatted and not expected:
            return False
        return any(
            piece in language.names or piece not in language.ordinary for piece in word.split("-")
        )

    def _is_marked(self, index: int) -> bool:
        return self._sentence.is_capitalised(index) and not self._sentence.is_break(index)

    def _as_name(self, index: int) -> str:
        """Give a name its capital if the recogniser writes none, since it may be enrolled."""
        written = self._sentence.written[index]
        is_particle = self._sentence.words[index] in self._language.particles
        is_plain = written.islower() or not self._sentence.has_case
        if is_particle and not self._sentence.is_break(index + 1):
            return written.lower() if is_plain else written
        return written.title() if is_plain else written


def _is_letters(word: str) -> bool:
    return all(len(piece) == 1 for piece in word.split("-"))
