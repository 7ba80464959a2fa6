"""Turns a sentence into dialogue events, in one pass from left to right."""

from collections.abc import Collection
from difflib import SequenceMatcher

from personid_ros.errors import InputError
from personid_ros.sentences.language import load_language
from personid_ros.sentences.names import Name, NameFinder, Part
from personid_ros.sentences.sentence import Sentence
from personid_ros.sentences.spelling import read_letters
from personid_ros.values import DialogueEvent

LONGEST_SENTENCE = 2000

_QUESTIONS: dict[str, Part | None] = {
    "none": None,
    "greet": None,
    "confirm": None,
    "ask_first_name": "any",
    "ask_last_name": "last",
    "spell_first_name": "any",
    "spell_last_name": "last",
    "offer_enrollment": None,
}
_INTRODUCTIONS: dict[str, Part] = {
    "name_is": "any",
    "first_name_is": "first",
    "last_name_is": "last",
}
_DENIALS: dict[str, Part] = {"name_is_not": "any", "last_name_is_not": "last"}
# After these, the sentence has not yet turned to anything else.
_PRELIMINARIES = ("filler", "greeting", "address", "yes", "yes_alone", "no", "not_me")


def read_sentence(
    text: str, *, asked: str = "none", names: Collection[str] = (), language: str = "en"
) -> list[DialogueEvent]:
    """Return what `text` says of the speaker's own name, as events with the stamp 0.

    `asked` is the speaker's `next_action`. `names` holds case-folded enrolled names, as a hint
    that an ordinary word is a name.

    >>> [(one.kind, one.name) for one in read_sentence("no I'm not John I'm James")]
    [('rejected', 'John'), ('spoken', 'James')]
    """
    if len(text) > LONGEST_SENTENCE:
        raise InputError(f"a sentence may have at most {LONGEST_SENTENCE} characters")
    if asked not in _QUESTIONS:
        raise InputError(f"what was asked must be one of {', '.join(_QUESTIONS)}")
    return _Reader(Sentence(text, load_language(language)), asked, names).read()


class _Reader:
    """The state of one pass. A method that reads returns the index after what it read, or 0."""

    def __init__(self, sentence: Sentence, asked: str, names: Collection[str]) -> None:
        self.sentence, self.language, self.asked = sentence, sentence.language, asked
        self.finder = NameFinder(sentence, names)
        self.wanted = _QUESTIONS[asked]
        self.events: list[DialogueEvent] = []
        self.answers: set[str] = set()
        # The role of the last phrase but for fillers: "name" after a name, "" after other words.
        self.previous = "start"
        self.is_opening = True
        self.is_reported = False

    def read(self) -> list[DialogueEvent]:
        index = 0
        while index < len(self.sentence):
            index = self._step(index)
        return self._answer() + list(dict.fromkeys(self.events))

    def _step(self, index: int) -> int:
        role, end = self.sentence.phrase(self.language.phrases, index)
        if self.sentence.starts_sentence(index):
            self.is_reported = False
        if not self.is_reported:
            if after := self._spelling(role, index, end) or self._name(role, index, end):
                self.previous, self.is_opening = "name", False
                return after
            self._note_answer(role, end)
        if role not in _PRELIMINARIES:
            self.is_opening = False
            self.is_reported = role == "reported"
        if role != "filler":
            self.previous = role
        return max(end, index + 1)

    def _name(self, role: str, index: int, end: int) -> int:
        """Read the name after the phrase from `index` to `end`, or one that stands alone."""
        starts_clause = self.sentence.is_break(index) or self.previous != ""
        role = role.removeprefix("clause_") if starts_clause else role
        if role in _INTRODUCTIONS:
            return self._introduction(end, _INTRODUCTIONS[role], expected=True)
        if role in _DENIALS:
            return self._add("rejected", self.finder.find(end, _DENIALS[role], expected=False))
        if role == "i_am":
            return self._introduction(end, "any", expected=False)
        if role == "not" and (self.previous == "name" or self._is_correction()):
            return self._add("rejected", self.finder.find(end, self._part(), expected=False))
        if role in ("it_is", "that_is", "this_is", ""):
            return self._reply(role, end)
        return 0

    def _introduction(self, start: int, part: Part, *, expected: bool) -> int:
        start = self._skip_fillers(start)
        role, end = self.sentence.phrase(self.language.phrases, start)
        if expected and (after := self._letters(end if role == "spelled" else start, part)):
            return after
        name = self.finder.find(start, part, expected=expected, introduced=True)
        if name and part == "any" and self.wanted == "last" and not name.last and not expected:
            name = Name("", name.first, name.end)
        return self._add("spoken", name)

    def _reply(self, role: str, start: int) -> int:
        """Read a name that only its place makes the speaker's: "Jane", "it's Jane", "Jane here"."""
        is_answer = (bool(self.wanted) and self.is_opening) or self._is_correction()
        if not (self.is_opening or is_answer):
            return 0
        start = self._skip_fillers(start)
        name = self.finder.find(start, self._part(), expected=not role)
        if not name:
            return 0
        is_here, after = self.sentence.phrase(self.language.here, name.end)
        if is_here and not self.sentence.is_break(name.end) and role in ("", "this_is", "it_is"):
            stands = self.sentence.is_break(after) or self._ends_answer(after)
            if stands and self.sentence.marks[after - 1] != "?":
                self._add("spoken", name)
                return after
        accepted = {
            "": is_answer and self.previous not in ("greeting", "address"),
            "it_is": is_answer or self.previous == "greeting" or self._corrects_guess(name),
            "that_is": is_answer and bool(self.wanted),
        }
        return (
            self._add("spoken", name) if accepted.get(role) and self._ends_answer(name.end) else 0
        )

    def _spelling(self, role: str, index: int, end: int) -> int:
        """Read letters that answer a question, or spell the name that was just given."""
        follows_name = self.previous == "name" and self.events[-1].kind != "rejected"
        if not (follows_name or (self.wanted and self.is_opening)):
            return 0
        start = end if role in ("spelled", "it_is", "that_is") else index
        return self._letters(start, "any" if follows_name else self._part())

    def _letters(self, start: int, part: Part) -> int:
        letters, end = read_letters(self.sentence, start)
        if not letters:
            return 0
        if part == "any" and self.events:
            said = self.events[-1]
            first, last = (_likeness(letters, name) for name in (said.first_name, said.last_name))
            if max(first, last) < 0.5:
                return 0
            part = "last" if last > first else "first"
        name = Name("", letters, end) if part == "last" else Name(letters, "", end)
        return self._add("spelled", name)

    def _add(self, kind: str, name: Name | None) -> int:
        if name is None:
            return 0
        self.events.append(DialogueEvent(0.0, kind, name.first, name.last))
        return name.end

    def _part(self) -> Part:
        """The part of a name that an answer or a correction is about."""
        if self.previous == "name" and not self.events[-1].first_name:
            return "last"
        return self.wanted or "any"

    def _is_correction(self) -> bool:
        """Whether a name was denied just before, or is being denied in answer to `confirm`."""
        if self.previous == "name":
            return self.events[-1].kind == "rejected"
        if self.asked == "greet":
            return self.previous == "not_me"
        return self.asked == "confirm" and self.is_opening and bool(self.answers & {"no", "not_me"})

    def _corrects_guess(self, name: Name) -> bool:
        """Whether this is "Joanna, not Joanne", just after the robot has used a name."""
        role, _ = self.sentence.phrase(self.language.phrases, name.end)
        return role == "not" and self.asked in ("confirm", "greet")

    def _ends_answer(self, index: int) -> bool:
        sentence = self.sentence
        return (
            self._skip_fillers(index) >= len(sentence)
            or bool(sentence.phrase(self.language.after_answer, index)[0])
            or bool(read_letters(sentence, index)[0])
        )

    def _skip_fillers(self, index: int) -> int:
        for _ in range(3):
            role, end = self.sentence.phrase(self.language.phrases, index)
            index = end if role == "filler" else index
        return index

    def _note_answer(self, role: str, end: int) -> None:
        sentence = self.sentence
        if not role or sentence.marks[end - 1] == "?":
            return
        if role in ("not_me", "doubt") or (self.is_opening and role in ("yes", "no")):
            self.answers.add(role)
        elif self.is_opening and self._skip_fillers(end) >= len(sentence):
            self.answers.add({"yes_alone": "yes", "i_am": "yes", "name_is_not": "no"}.get(role, ""))
        elif role == "i_am" and sentence.word(end).endswith(self.language.possessive):
            self.answers.add("doubt")

    def _answer(self) -> list[DialogueEvent]:
        """The yes or no to the robot's own guess. A name that is denied says more than a no."""
        answers = self.answers
        if self.asked not in ("confirm", "greet") or any(
            event.kind == "rejected" for event in self.events
        ):
            return []
        if "not_me" in answers or (self.asked == "confirm" and answers & {"yes", "no"} == {"no"}):
            return [DialogueEvent(0.0, "rejected")]
        if self.asked == "confirm" and answers & {"yes", "no", "doubt"} == {"yes"}:
            return [DialogueEvent(0.0, "confirmed")]
        return []


def _likeness(letters: str, name: str) -> float:
    return SequenceMatcher(None, letters.casefold(), name.casefold()).ratio()
