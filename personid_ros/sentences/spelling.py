"""Reads a name that is spelled, in the many ways that a recogniser writes letters."""

from personid_ros.sentences.sentence import Sentence

_MOST_WORDS = 80
_MOST_LETTERS = 60


def read_letters(sentence: Sentence, start: int) -> tuple[str, int]:
    """Return the letters from `start` on and the index after them, or "" and `start`."""
    language = sentence.language
    letters, plain, guessed, times = "", 0, 0, 1
    index = end = start
    while index < min(start + _MOST_WORDS, len(sentence)):
        role, after = sentence.phrase(language.spelling, index)
        if role == "example" and letters and sentence.word(after).startswith(letters[-1]):
            plain += 1
            index = end = after + 1
        elif role in ("double", "silent"):
            times, index = (2 if role == "double" else times), after
        elif _begins_phrase(sentence, index):
            break
        elif found := _plain_letters(sentence, index):
            letters, plain, times = letters + found * times, plain + len(found), 1
            index = end = index + 1
        elif found := language.letters.get(sentence.words[index], ""):
            letters, guessed, times = letters + found * times, guessed + 1, 1
            index = end = index + 1
        else:
            break
    # "Oh, I see" is three letters too. So most must be written as letters, or be the longer words
    # of the radio alphabet.
    is_radio = guessed >= 3 and all(len(word) > 3 for word in sentence.words[start:end])
    is_spelled = 2 <= len(letters) <= _MOST_LETTERS and (plain > guessed or is_radio)
    is_whole = sentence.is_break(end) or sentence.words[end] in language.after_name
    return (letters.title(), end) if is_spelled and is_whole else ("", start)


def _begins_phrase(sentence: Sentence, index: int) -> bool:
    """Whether this "I" or "and" is a word after all, as in "I am" or "and my last name"."""
    language = sentence.language
    lists = (language.phrases, language.after_answer)
    return any(sentence.phrase(phrases, index)[1] > index + 1 for phrases in lists)


def _plain_letters(sentence: Sentence, index: int) -> str:
    """Read "k", "K-R-U", or "KRU" where capitals mean something."""
    word, language = sentence.words[index], sentence.language
    pieces = word.split("-")
    if not all(map(str.isalpha, pieces)) or word in language.letters:
        return ""
    if all(len(piece) == 1 for piece in pieces):
        return "".join(pieces)
    is_capitals = sentence.written[index].isupper() and (sentence.has_case or len(pieces) > 1)
    is_word = word in language.after_name or word in language.never_names or word in language.states
    return "".join(pieces) if is_capitals and not is_word else ""
