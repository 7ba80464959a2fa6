"""The dialogue paper's `confirm` baseline: rule-based filling of three slots."""

from enum import IntEnum

from personid_ros.belief.names import Match, Name
from personid_ros.belief.roster import PARTS, Roster
from personid_ros.evaluation.dialogues.visitors import UNKNOWN
from personid_ros.values import DialogueEvent, NBest

# Below this confidence, the fusion paper's classifier answers `unknown`.
UNKNOWN_BELOW = 0.3


class Slot(IntEnum):
    """The states of a name's slot."""

    EMPTY = 0
    UNKNOWN_WORD = 1
    SPOKEN = 2
    SPELLED = 3
    CONFIRMED = 4


def mmid_label(nbest: NBest, *, open_set: bool) -> str:
    """Give the multimodal classifier's own decision."""
    if open_set and nbest.confidence < UNKNOWN_BELOW:
        return UNKNOWN
    return nbest.hypotheses[0].person_id


class ConfirmModel:
    """A confirmation beats a name, and a name beats the face. Names match as in the network."""

    def __init__(self, roster: Roster, *, open_set: bool) -> None:
        """Start with every slot empty."""
        self._roster, self._open_set = roster, open_set
        self._mmid = ""
        self._mmid_confirmed = False
        self._names = [(Slot.EMPTY, ""), (Slot.EMPTY, "")]

    def see(self, nbest: NBest) -> None:
        """Set the MMID slot, unless it is confirmed."""
        if not self._mmid_confirmed:
            self._mmid = mmid_label(nbest, open_set=self._open_set)

    def hear(self, event: DialogueEvent) -> None:
        """Fill, confirm or empty the slots that `event` is about."""
        if event.person_id:
            self._mmid_confirmed = event.kind == "confirmed"
            self._mmid = event.person_id if self._mmid_confirmed else ""
            return
        state = Slot.EMPTY if event.kind == "rejected" else Slot[event.kind.upper()]
        for part, text in zip(PARTS, (event.first_name, event.last_name), strict=True):
            if text:
                self._names[part] = state, text

    @property
    def user_id(self) -> str:
        """A person's ID, `UNKNOWN`, or nothing."""
        filled = {part: slot for part, slot in enumerate(self._names) if slot[0]}
        if self._mmid_confirmed or not filled:
            return self._mmid
        if any(state is Slot.UNKNOWN_WORD for state, _ in filled.values()):
            return UNKNOWN
        fit = [Match.SAME] * len(self._roster.people)
        for part, (_, text) in filled.items():
            index = self._roster.parts[part]
            fit = list(map(min, fit, index.match(Name.of(text))[index.rows]))
        bearers = [
            person.person_id
            for person, grade in zip(self._roster.people, fit, strict=True)
            if grade >= max(*fit, Match.ALIKE)
        ]
        return self._mmid if self._mmid in bearers else next(iter(bearers), UNKNOWN)
