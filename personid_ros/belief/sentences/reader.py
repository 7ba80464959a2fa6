"""Turns a sentence into dialogue events, in one pass from left to right."""

from collections.abc import Collection

from personid_ros.belief.sentences.answer import Answer
from personid_ros.belief.sentences.language import load_language
from personid_ros.belief.sentences.names import Cue, Name, NameFinder, Part
from personid_ros.belief.sentences.sentence import Sentence
from personid_ros.belief.sentences.spelling import divide_letters, read_letters
from personid_ros.errors import InputError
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
_INTRODUCTIONS: dict[str, tuple[Part, Cue]] = {
    "name_is": ("any", Cue.MY_NAME_IS),
    "first_name_is": ("first", Cue.MY_NAME_IS),
    "last_name_is": ("last", Cue.MY_NAME_IS),
    "first_name": ("first", Cue.CALL_ME),
    "last_name": ("last", Cue.CALL_ME),
    "called": ("any", Cue.CALL_ME),
    "i_am": ("any", Cue.I_AM),
}
_DENIALS: dict[str, Part] = {"name_is_not": "any", "last_name_is_not": "last"}
# After these, the sentence has not yet turned to anything else.
_PRELIMINARIES = ("filler", "greeting", "address", "yes", "yes_alone", "no", "not_me")


def read_sentence(
    text: str,
    *,
    asked: str = "none",
    guess: str = "",
    names: Collection[str] = (),
    language: str = "en",
) -> list[DialogueEvent]:
    """Return what `text` says of the speaker's own name, as events with the stamp 0.

    `asked` is the speaker's `next_action`. `guess` is the name that was put to them.
    `names` holds case-folded enrolled names, as a hint that an ordinary word is a name.

    >>> [(one.kind, one.name) for one in read_sentence("no I'm not John I'm James")]
    [('rejected', 'John'), ('spoken', 'James')]
    """
    if len(text) > LONGEST_SENTENCE:
        raise InputError(f"a sentence may have at most {LONGEST_SENTENCE} characters")
    if asked not in _QUESTIONS:
        raise InputError(f"what was asked must be one of {', '.join(_QUESTIONS)}")
    return _Reader(Sentence(text, load_language(language)), asked, guess, names).read()


class _Reader:
    """The state of one pass. A method that reads returns the index after what it read, or 0."""

    def __init__(self, sentence: Sentence, asked: str, guess: str, names: Collection[str]) -> None:
        self.sentence, self.language, self.asked = sentence, sentence.language, asked
        self.finder = NameFinder(sentence, names)
        self.wanted = _QUESTIONS[asked]
        self.events: list[DialogueEvent] = []
        self.answer = Answer(sentence)
        # The role of the last phrase but for fillers: "name" after a name, "" after other words.
        self.previous = "start"
        self.is_opening = True
        self.is_reported = False
        self.unmentioned = set(guess.casefold().split())

    def read(self) -> list[DialogueEvent]:
        index = 0
        while index < len(self.sentence):
            index = self._step(index)
        # A name that is denied says more than a no, and takes a yes back.
        is_denied = any(event.kind == "rejected" for event in self.events)
        answer = [] if is_denied else self.answer.events(self.asked)
        return answer + list(dict.fromkeys(self.events))

    def _step(self, index: int) -> int:
        role, end = self.sentence.role(index)
        if self.sentence.starts_sentence(index):
            self.is_reported = False
        if not self.is_reported:
            if after := self._spelling(role, index, end) or self._name(role, index, end):
                self.previous, self.is_opening = "name", False
                return after
            self.answer.add(role, end, is_opening=self.is_opening)
        if self.sentence.word(index) in self.unmentioned:
            self.unmentioned = set()
            if not self.is_opening:  # "Yes, I'm here to see John" does not come from John
                self.answer.add("doubt", index + 1, is_opening=False)
        if role not in _PRELIMINARIES:
            self.is_opening = False
            self.is_reported = role == "reported"
        if role != "filler":
            self.previous = role
        return max(end, index + 1)

    def _name(self, role: str, index: int, end: int) -> int:
        """Read the name after the phrase from `index` to `end`, or one that stands alone."""
        if self.sentence.is_break(index) or self.previous in (*_PRELIMINARIES, "start", "name"):
            role = role.removeprefix("clause_")
        if role in _INTRODUCTIONS:
            return self._introduction(end, *_INTRODUCTIONS[role])
        if role in _DENIALS:
            return self._add("rejected", self.finder.find(end, _DENIALS[role], Cue.IT_IS))
        answers_guess = self.asked == "confirm" and self.is_opening
        if role == "not" and (self.previous == "name" or answers_guess or self._is_correction()):
            return self._add("rejected", self.finder.find(end, self._part(), Cue.IT_IS))
        if role in ("it_is", "that_is", "this_is", ""):
            return self._reply(role, end)
        return 0

    def _introduction(self, start: int, part: Part, cue: Cue) -> int:
        start = self.sentence.skip_fillers(start)
        role, end = self.sentence.role(start)
        letters = end if role == "spelled" else start
        if cue >= Cue.CALL_ME and (after := self._letters(letters, part)):
            return after
        return self._add("spoken", self.finder.find(start, part, cue))

    def _reply(self, role: str, start: int) -> int:
        """Read a name that only its place makes the speaker's: "Jane", "it's Jane", "Jane here"."""
        is_answer = (bool(self.wanted) and self.is_opening) or self._is_correction()
        if not (self.is_opening or is_answer):
            return 0
        start = self.sentence.skip_fillers(start)
        name = self.finder.find(start, self._part(), Cue.IT_IS if role else Cue.ANSWER)
        if not name:
            return 0
        if role != "that_is" and (after := self._here(name.end)):
            self._add("spoken", name)
            return after
        tail, _ = self.sentence.phrase(self.language.after_answer, name.end)
        arrives = tail == "arrival" and bool(name.first and name.last)
        corrects = self.asked in ("confirm", "greet") and self.sentence.role(name.end)[0] == "not"
        is_greeting, is_address = self.previous == "greeting", self.previous == "address"
        accepted = {
            "": arrives or ((is_answer or corrects) and not (is_greeting or is_address)),
            "it_is": is_answer or corrects or is_greeting or self.asked == "confirm",
            "that_is": is_answer and bool(self.wanted),
        }
        if accepted.get(role) and self._ends_answer(name.end):
            return self._add("spoken", name)
        return 0

    def _here(self, index: int) -> int:
        """Read the end of "Jane here", but not of "Jane here?" or "Jane here wants tea"."""
        sentence = self.sentence
        role, end = sentence.phrase(self.language.here, index)
        if not role or sentence.is_break(index) or sentence.marks[end - 1] == "?":
            return 0
        goes_on = sentence.role(end)[0] in ("i_am", "greeting", "address")
        return end if goes_on or sentence.is_break(end) or self._ends_answer(end) else 0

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
        role, after = self.sentence.role(end)
        if role in ("no", "address") and (again := read_letters(self.sentence, after))[0]:
            letters, end = again
        parts = ("", letters) if part == "last" else (letters, "")
        if part == "any" and self.previous == "name":
            parts = divide_letters(letters, self.events[-1].first_name, self.events[-1].last_name)
        return self._add("spelled", Name(*parts, end)) if any(parts) else 0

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
        return self.asked == "confirm" and self.is_opening and self.answer.denies

    def _ends_answer(self, index: int) -> bool:
        sentence = self.sentence
        role, end = sentence.role(index)
        return (
            sentence.skip_fillers(index) >= len(sentence)
            or bool(sentence.phrase(self.language.after_answer, index)[0])
            or bool(read_letters(sentence, end if role in ("it_is", "that_is") else index)[0])
        )
