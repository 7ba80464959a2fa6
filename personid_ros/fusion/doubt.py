"""Whether a known face's name must wait for speech to be scored."""

from personid_ros.fusion.room import Room
from personid_ros.fusion.synchrony import movement_during
from personid_ros.fusion.tracks import lips_show, recognised
from personid_ros.values import Presence, Turn

_MORE_THAN_A_WORD = 0.5  # seconds of a turn, with its lead-in
_ECHO = 0.5
_LASTS = 3.0  # after speech that is never scored


class Doubt:
    """Remembers the latest speech that had no speaker, and whose lips it did not move."""

    def __init__(self, room: Room) -> None:
        """Start with nothing heard."""
        self._room = room
        self._turn = Turn(0.0, 0.0)
        self._still: set[str] = set()

    def overhear(self, turn: Turn) -> None:
        """In quiet, a turn under way is scored as soon as it ends, so that can be waited for."""
        if (turn.noisy or turn.finished) and turn.stamp - turn.start >= _MORE_THAN_A_WORD:
            faces = self._room.faces
            self._turn = turn
            self._still = {t for t in faces if movement_during(turn, faces[t].mouth) == 0}

    def falls_on(self, person: Presence, now: float) -> bool:
        """Whether that speech is still not scored, and nothing suggests that it was theirs."""
        room, turn = self._room, self._turn
        if person.face_track not in self._still or now - turn.stamp >= _LASTS:
            return False
        own, face = room.voices.get(person.voice_track), room.faces[person.face_track]
        # They may have spoken with these still lips before, or this may be their last turn's echo.
        if own and (not face.talking or turn.start < own.turn.stamp + _ECHO):
            return False
        seen = room.list_of(person.face_track)
        return (
            room.scored_until() < (turn.start + turn.stamp) / 2
            and lips_show(seen)
            and room.population.has_voice(recognised(seen))
        )
