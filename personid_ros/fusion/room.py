"""Keeps account of who is present, from face tracks, turns and their lists."""

import math
from collections.abc import Iterator
from dataclasses import replace

from personid_ros.fusion.binding import bind
from personid_ros.fusion.open_set import Population
from personid_ros.fusion.synchrony import movement_during
from personid_ros.fusion.tracks import Face, Voice, lips_show, recognised
from personid_ros.values import TRACK_MEMORY, FaceTracks, NBest, Presence, Turn

_FACES_STALE = 1.5  # face_id reports at least twice a second while it lives
_SETTLING = 0.5  # a face that fills an empty view this long after a voice fell silent takes over
_EMPTY_AFTER = 0.45  # seconds with no face visible
_MOST_WAITING = 3  # voice timeouts for which a talking robot keeps its listener present
_MORE_THAN_A_WORD = 0.5  # seconds of a turn, with its lead-in
_ECHO = 0.5
_DOUBT_LASTS = 3.0  # after speech that is never scored


class Room:
    """Faces and voices by track. `lists` holds the latest sequence list of each."""

    def __init__(self, voice_timeout: float, *, absolute: bool = True) -> None:
        """Start empty. `absolute` says that the lists will carry scores that are not normalised."""
        self._voice_timeout, self._absolute = voice_timeout, absolute
        self.population = Population()
        self.faces: dict[str, Face] = {}
        self.voices: dict[str, Voice] = {}
        self.lists: dict[str, NBest] = {}
        self._in_view: list[str] = []
        self._filled = self._seen = -math.inf  # when the view last filled, and last had a face
        self._empty = True

    def see(self, tracks: FaceTracks) -> bool:
        """Take the latest face tracks, and say whether anyone came or went."""
        for report in tracks.faces:
            face = self.faces.setdefault(report.track, Face(report, tracks.stamp, tracks.stamp))
            face.report, face.listed = report, tracks.stamp
            if report.visible:
                face.mouth.append((tracks.stamp, report.mouth))
        before, self._in_view = self._in_view, [report.track for report in tracks.faces]
        visible = {report.track for report in tracks.faces if report.visible}
        if visible:
            # A slow or stalled camera leaves gaps too, but then the view never showed nobody.
            newcomers = visible.isdisjoint(before)
            if newcomers and self._empty and not 0 <= tracks.stamp - self._seen < _EMPTY_AFTER:
                self._filled = tracks.stamp
            self._seen = tracks.stamp
        self._empty = not visible
        if before != self._in_view:
            self._hand_over(before)
        return before != self._in_view

    def hear(self, turn: Turn) -> None:
        """Take a turn whose speaker is known. One that comes again is counted once."""
        voice = self.voices.setdefault(turn.track, Voice(turn))
        if not voice.seconds or turn.stamp > voice.turn.stamp:
            voice.add(turn, self.faces.values())

    def overhear(self, turn: Turn) -> None:
        """Take speech whose speaker is not known, and note whose lips it did not move.

        In quiet, a turn under way is scored as soon as it ends, so that can be waited for.
        """
        overdue = turn.noisy or turn.finished
        if self._absolute and overdue and turn.stamp - turn.start >= _MORE_THAN_A_WORD:
            for face in self.faces.values():
                face.silent_during = turn if movement_during(turn, face.mouth) == 0 else None

    def in_doubt(self, person: Presence, now: float) -> bool:
        """Whether the latest speech is not scored, and nothing suggests that it was this face's."""
        face = self.faces.get(person.face_track)
        if not face or not (turn := face.silent_during):
            return False
        own = self.voices.get(person.voice_track)
        # They may have spoken with these still lips before, or this may be their last turn's echo.
        if own and (not face.talking or turn.start < own.turn.stamp + _ECHO):
            return False
        seen = self._list(person.face_track)
        scored = (min(voice.turn.stamp, self.lists[track].stamp) for track, voice in self._heard())
        return (
            now - turn.stamp < _DOUBT_LASTS
            and max(scored, default=-math.inf) < (turn.start + turn.stamp) / 2
            and lips_show(seen)
            and self.population.has_voice(recognised(seen))
        )

    def rebind(self) -> list[str]:
        """Bind every voice anew. Return those that end, because their face has."""
        ended = []
        for track, voice in self._heard():
            if not voice.owner or voice.owner in self._in_view:
                faces = [
                    (face, self._list(name))
                    for name, face in self.faces.items()
                    if name in self._in_view or name in voice.mouths
                ]
                bind(voice, self.lists[track], faces, self.population, absolute=self._absolute)
            if voice.owner and voice.owner not in self._in_view:
                ended.append(track)
        return ended

    def expire(self, now: float, robot_spoke: float) -> list[str]:
        """Forget faces that have gone. Return the voices off camera that have timed out."""
        self._in_view = [t for t in self._in_view if now - self.faces[t].listed < _FACES_STALE]
        self.drop([t for t, face in self.faces.items() if now - face.listed > TRACK_MEMORY])
        known = self.faces.keys() | self.voices.keys()
        self.drop(
            [
                t
                for t, one in self.lists.items()
                if t not in known and now - one.stamp > TRACK_MEMORY
            ]
        )
        timeout = self._voice_timeout
        return [
            track
            for track, voice in self.voices.items()
            if not voice.owner
            and now - voice.turn.stamp > timeout
            and (now - robot_spoke > timeout or now - voice.turn.stamp > _MOST_WAITING * timeout)
        ]

    def drop(self, tracks: list[str]) -> None:
        """Forget all about these tracks."""
        for track in tracks:
            for table in (self.faces, self.voices, self.lists):
                table.pop(track, None)
        self._in_view = [track for track in self._in_view if track in self.faces]

    def people(self) -> list[Presence]:
        """Each face, with its voice, and each voice off camera."""
        people = [self._person(track) for track in self._in_view]
        return people + [
            Presence(track, voice_track=track, voice_certainty=voice.certainty)
            for track, voice in self._heard()
            if not voice.owner and not self._gives_way(voice)
        ]

    def voice_list(self, person: Presence) -> NBest:
        """The list of their voice. Off camera, it must also outweigh the strangers in view."""
        heard = self.lists.get(person.voice_track, NBest(0.0, ""))
        if person.face_track or not self._absolute:
            return heard
        doubt = round(math.log1p(self.voices[person.voice_track].stranger_in_view), 1)
        doubted = tuple(replace(one, voice=one.voice - doubt) for one in heard.hypotheses)
        return replace(heard, hypotheses=doubted, voice_rest=heard.voice_rest - doubt)

    def last_spoke(self) -> dict[str, float]:
        """When each person's latest turn ended."""
        by_time = sorted(self._heard(), key=lambda item: item[1].turn.stamp)
        places = {track: face.spoke for track, face in self.faces.items() if face.spoke is not None}
        return places | {voice.owner or track: voice.turn.stamp for track, voice in by_time}

    def _gives_way(self, voice: Voice) -> bool:
        """Whether someone new has filled the view since a voice off camera fell silent."""
        if not self._in_view or self._filled < voice.turn.stamp + _SETTLING:
            return False
        return not voice.listeners or any(
            track in self.lists and recognised(self.lists[track]) not in voice.listeners
            for track in self._in_view
        )

    def _list(self, track: str) -> NBest:
        return self.lists.get(track, NBest(0.0, track))

    def _hand_over(self, before: list[str]) -> None:
        """When a newcomer displaces a speaker, they get the attention, but none of the evidence.

        Otherwise a slip of the tracker would make a silent bystander the user.
        """
        last_spoke = self.last_spoke()
        newcomers = [track for track in self._in_view if track not in before]
        for gone in before:
            if gone not in self._in_view and gone in last_spoke:
                for track in (gone, *newcomers):
                    self.faces[track].spoke = last_spoke[gone]

    def _heard(self) -> Iterator[tuple[str, Voice]]:
        return ((track, voice) for track, voice in self.voices.items() if track in self.lists)

    def _person(self, track: str) -> Presence:
        report = self.faces[track].report
        voices = {name: voice for name, voice in self._heard() if voice.owner == track}
        main = max(voices, key=lambda name: voices[name].seconds, default="")
        certainty = 0.0
        if main:  # a second voice on one face may be a rival's
            share = voices[main].seconds / sum(voice.seconds for voice in voices.values())
            certainty = voices[main].certainty * share
        return Presence(track, track, main, report.box, report.visible, voice_certainty=certainty)
