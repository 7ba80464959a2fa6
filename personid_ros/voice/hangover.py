"""Holds speech back until the VAD is sure of it: clatter triggers it weakly and briefly."""

from personid_ros.voice.speech import Speech

# One chunk must be `_CERTAIN`, or the last few seconds hold the activity of `_ENOUGH` such chunks.
_CERTAIN, _ENOUGH, _FADING = 0.98, 12.0, 0.994
_HELD_FOR = 4.0


class Hangover:
    """Holds pieces back until the detector is `sure` of speech."""

    def __init__(self) -> None:
        """Start with nothing heard."""
        self.sure = False
        self._credit = 0.0
        self._held: list[Speech] = []

    def note(self, activity: float, *, in_turn: bool) -> None:
        """Take the next chunk's probability of speech. A turn that is sure stays so."""
        self._credit = self._credit * _FADING + activity**2
        self.sure = (self.sure and in_turn) or activity > _CERTAIN or self._credit > _ENOUGH

    def release(self, piece: Speech) -> list[Speech]:
        """Take a piece, and give it up with the recent ones if that is sure by now."""
        pieces = [*(one for one in self._held if piece.start - one.end < _HELD_FOR), piece]
        self._held = [] if self.sure else pieces
        return pieces if self.sure else []
