"""Reads a name that is spelled, in the many ways that a recogniser writes letters."""

from difflib import SequenceMatcher

from personid_ros.belief.sentences.sentence import Sentence

# Limits on one spelling, which bound the work on a long sentence.
_MOST_WORDS = 80
_MOST_LETTERS = 60
_LEAST_SIMILARITY = 0.5  # difflib's ratio between the letters and the name that was just said


def read_letters(sentence: Sentence, start: int) -> tuple[str, int]:
    """Return the letters from `start` on and the index after them, or "" and `start`."""
    language = sentence.language
    letters, plain, guessed, times = "", 0, 0, 1
    index = end = start

    def is_radio() -> bool:
        """Whether all are words of the radio alphabet, which are longer than letters' names."""
        return guessed >= 3 and all(len(word) > 3 for word in sentence.words[start:end])

    while index < min(start + _MOST_WORDS, len(sentence)):
        role, after = sentence.phrase(language.spelling, index)
        if role == "example" and letters and sentence.word(after).startswith(letters[-1]):
            plain += 1
            index = end = after + 1
        elif role in ("double", "silent"):
            times, index = (2 if role == "double" else times), after
        elif _begins_phrase(sentence, index) or (guessed > plain + 2 and not is_radio()):
            break
        elif found := _plain_letters(sentence, index):
            letters, plain, times = letters + found * times, plain + len(found), 1
            index = end = index + 1
        elif found := language.letters.get(sentence.words[index], ""):
            letters, guessed, times = letters + found * times, guessed + 1, 1
            index = end = index + 1
        else:
            break
    # "Oh, you see" is three letters too, so most must be written as letters.
    is_spelled = (
        len(letters) <= _MOST_LETTERS
        and len(set(letters)) > 1
        and (plain > max(guessed, 1) or is_radio())
    )
    is_whole = sentence.is_break(end) or sentence.words[end] in language.never_names
    is_word = language.spelling.match([letters])[0] == "word"
    return (letters.title(), end) if is_spelled and is_whole and not is_word else ("", start)


def divide_letters(letters: str, first_name: str, last_name: str) -> tuple[str, str]:
    """Give letters to the parts of the name that was just said, or to neither if they differ.

    >>> divide_letters("Smyth", "Jo", "Smith"), divide_letters("Josmyth", "Jo", "Smith")
    (('', 'Smyth'), ('Jo', 'Smyth'))
    """

    def similarity(parts: tuple[str, str]) -> float:
        return sum(
            len(part) * SequenceMatcher(None, part.casefold(), name.casefold()).ratio()
            for part, name in zip(parts, (first_name, last_name), strict=True)
        ) / len(letters)

    cuts = range(len(letters) + 1)
    best = max(((letters[:cut], letters[cut:].title()) for cut in cuts), key=similarity)
    return best if similarity(best) >= _LEAST_SIMILARITY else ("", "")


def _begins_phrase(sentence: Sentence, index: int) -> bool:
    """Whether this "I" or "and" is a word after all, as in "I am" or "and my last name"."""
    _, end = sentence.phrase(sentence.language.after_answer, index)
    return max(end, sentence.role(index)[1]) > index + 1


def _plain_letters(sentence: Sentence, index: int) -> str:
    """Read "k", "K-R-U", or "KRU" where capitals mean something."""
    word, language = sentence.words[index], sentence.language
    pieces = word.split("-")
    if not all(map(str.isalpha, pieces)) or word in language.letters:
        return ""
    if all(len(piece) == 1 for piece in pieces):
        return "".join(pieces)
    is_capitals = sentence.written[index].isupper() and sentence.has_case
    is_word = word in language.never_names or word in language.states
    return "".join(pieces) if is_capitals and not is_word else ""
