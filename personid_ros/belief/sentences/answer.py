"""Reads a yes or no to the robot's own guess of who the speaker is."""

from personid_ros.belief.sentences.sentence import Sentence
from personid_ros.values import DialogueEvent

# With nothing after them, these phrases answer "Are you Jane?".
_ALONE = {"yes_alone": "yes", "i_am": "yes", "name_is_not": "no"}


class Answer:
    """Collects the phrases of a sentence that agree, deny or cast doubt."""

    def __init__(self, sentence: Sentence) -> None:
        """Start with none."""
        self._sentence = sentence
        self._roles: set[str] = set()

    @property
    def denies(self) -> bool:
        """Whether there has been a no."""
        return bool(self._roles & {"no", "not_me"})

    def add(self, role: str, end: int, *, is_opening: bool) -> None:
        """Take in the phrase before `end`. A yes or no counts only in the sentence's opening."""
        sentence = self._sentence
        if not role or sentence.marks[end - 1] == "?":
            return
        following, after = sentence.role(end)
        if role == "no" and not following and self._is_qualified(end):
            return
        if role == "name_is_not" and following == "address":
            end = after
        if role in ("not_me", "doubt") or (is_opening and role in ("yes", "no")):
            self._roles.add(role)
        elif is_opening and role in _ALONE and sentence.skip_fillers(end) >= len(sentence):
            self._roles.add(_ALONE[role])
        elif role == "i_am" and sentence.is_possessive(end):
            self._roles.add("doubt")

    def events(self, asked: str) -> list[DialogueEvent]:
        """Return a confirmation or rejection without a name. A plain no to `greet` is ignored."""
        if "not_me" in self._roles and asked in ("confirm", "greet"):
            return [DialogueEvent(0.0, "rejected")]
        if asked == "confirm" and self._roles == {"yes"}:
            return [DialogueEvent(0.0, "confirmed")]
        if asked == "confirm" and self.denies and "yes" not in self._roles:
            return [DialogueEvent(0.0, "rejected")]
        return []

    def _is_qualified(self, index: int) -> bool:
        """Whether the preceding "no" only modifies this word, as in "no parking"."""
        word, language = self._sentence.word(index), self._sentence.language
        is_other = word in language.never_names or word in language.names
        return word in language.ordinary and not (is_other or self._sentence.is_break(index))
