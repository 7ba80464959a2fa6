"""Keeps account of who is present, from face tracks, turns and their lists."""

import math
from collections.abc import Iterator
from dataclasses import replace

from personid_ros.fusion.binding import bind
from personid_ros.fusion.open_set import Population
from personid_ros.fusion.tracks import Face, Voice, recognised
from personid_ros.values import TRACK_MEMORY, FaceTracks, NBest, Presence, Turn

_FACES_STALE = 1.5  # face_id reports at least twice a second while it lives
_SETTLING = 0.5  # a face that fills an empty view this long after a voice fell silent takes over
_EMPTY_AFTER = 0.45  # seconds with no face visible
_MOST_WAITING = 3  # voice timeouts for which a talking robot keeps its listener present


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

    def rebind(self) -> list[str]:
        """Bind every voice anew. Return those that end, because their face has."""
        ended = []
        for track, voice in self._heard():
            if not voice.owner or voice.owner in self._in_view:
                faces = [
                    (face, self.list_of(name))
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

    def list_of(self, track: str) -> NBest:
        """A track's latest list, which is empty until one comes."""
        return self.lists.get(track, NBest(0.0, track))

    def scored_until(self) -> float:
        """The end of the latest turn whose list has come too."""
        ends = (min(voice.turn.stamp, self.lists[track].stamp) for track, voice in self._heard())
        return max(ends, default=-math.inf)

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
