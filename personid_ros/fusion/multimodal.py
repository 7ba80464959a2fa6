"""Fuses face and voice into one list for each person present."""

import math
from collections import deque
from dataclasses import dataclass, field, replace

from personid_ros import topics
from personid_ros.fusion import formulas
from personid_ros.fusion.attention import choose_user
from personid_ros.fusion.calibration import Calibration, load_calibration
from personid_ros.fusion.doubt import Doubt
from personid_ros.fusion.layer import Layer
from personid_ros.fusion.methods import PAPER_WINDOW
from personid_ros.fusion.open_set import Population, evidence
from personid_ros.fusion.options import MultimodalOptions
from personid_ros.fusion.room import Room
from personid_ros.topics import Message
from personid_ros.values import (
    LIST_LENGTH,
    FaceTracks,
    Gallery,
    NBest,
    Presence,
    Reset,
    RobotSpeech,
    Scene,
    Turn,
)

_NO_LIST = NBest(0.0, "")
_NO_TURN = Turn(-math.inf, -math.inf)
_REPEAT_LISTS = 1.0
_REPEAT_SCENE = 0.2
_SPEECH_LAPSES = 1.0  # an open turn is announced about four times a second


@dataclass
class _Published:
    sources: tuple[NBest, NBest] = (_NO_LIST, _NO_LIST)
    nbest: NBest = _NO_LIST
    winners: deque[str] = field(default_factory=lambda: deque(maxlen=PAPER_WINDOW))


class MultimodalFusion:
    """The stage behind `multimodal_fusion`."""

    def __init__(self, options: MultimodalOptions, calibration: Calibration) -> None:
        """Start with nobody present or enrolled."""
        self._layer = Layer("multimodal", options.method, calibration)
        self._room = Room(options.voice_timeout, absolute=self._layer.method.absolute)
        self._robot_speaking = False
        self._turn = _NO_TURN
        self.on_reset(Reset(0.0))

    def on_gallery(self, gallery: Gallery) -> list[Message]:
        """Learn who has which templates."""
        self._room.population = Population(gallery.people)
        for published in self._published.values():
            published.sources = (_NO_LIST, _NO_LIST)
        return []

    def on_list(self, nbest: NBest) -> list[Message]:
        """Take a track's latest sequence list, in place of its previous one."""
        self._room.lists[nbest.track] = nbest
        return self._update(nbest.stamp, rebind=True)

    def on_face_tracks(self, tracks: FaceTracks) -> list[Message]:
        """Take the faces of one frame."""
        return self._update(tracks.stamp, rebind=self._room.see(tracks), always=True)

    def on_turn(self, turn: Turn) -> list[Message]:
        """Take a turn, or the news that one is under way."""
        if turn.stamp >= self._turn.stamp:
            self._turn = turn
        if turn.track:
            self._room.hear(turn)
        elif self._layer.method.absolute:
            self._doubt.overhear(turn)
        heard = self._room.lists.get(turn.track, _NO_LIST)  # the turn's own list may be on its way
        return self._update(turn.stamp, rebind=heard.stamp >= turn.stamp)

    def on_robot_speech(self, speech: RobotSpeech) -> list[Message]:
        """A listener off camera stays present while the robot talks."""
        self._robot_speaking = speech.speaking
        return []

    def tick(self, now: float) -> list[Message]:
        """Let people leave, and say who is present even if no sensor does."""
        if self._robot_speaking:
            self._robot_spoke = now
        silent = self._room.expire(now, self._robot_spoke)
        due = now - self._scene.stamp >= _REPEAT_SCENE
        return self._end(now, silent) + self._update(now, rebind=due, always=due)

    def on_reset(self, reset: Reset) -> list[Message]:
        """Drop tracks, or everything."""
        room = self._room
        room.drop(list(reset.tracks) or [*room.faces, *room.voices, *room.lists])
        if not reset.tracks:
            self._published: dict[str, _Published] = {}
            self._scene = Scene(-math.inf)
            self._turn, self._doubt = _NO_TURN, Doubt(room)
            self._now = self._robot_spoke = -math.inf
        return []

    def _update(self, stamp: float, *, rebind: bool, always: bool = False) -> list[Message]:
        now = self._now = max(self._now, stamp)
        messages = self._end(now, self._room.rebind()) if rebind else []
        people = self._room.people()
        self._published = {p.track: self._published.get(p.track) or _Published() for p in people}
        for person in people:
            messages += self._list_for(person, now)
        user = choose_user(people, self._room.last_spoke(), self._scene.user)
        talking = not self._turn.finished and now - self._turn.stamp < _SPEECH_LAPSES
        speaker = self._speaker(people, user) if talking else ""
        present = tuple(replace(p, speaking=True) if p.track == speaker else p for p in people)
        doubted = any(p.track == user and self._doubt.falls_on(p, now) for p in people)
        if always or Scene(self._scene.stamp, present, user, doubted) != self._scene:
            self._scene = Scene(stamp if always else now, present, user, doubted)
            messages.append(topics.SCENE(self._scene))
        return messages

    def _speaker(self, people: list[Presence], user: str) -> str:
        """Until a turn has been scored, a moving mouth is the best guess, and then the user."""
        movement = {p.track: self._room.faces[p.track].movement() for p in people if p.visible}
        moving = [track for track, amount in movement.items() if amount]
        return max(moving, key=movement.__getitem__, default=user)

    def _end(self, now: float, voices: list[str]) -> list[Message]:
        self._room.drop(voices)
        return [topics.RESET(Reset(now, tuple(voices)))] if voices else []

    def _list_for(self, person: Presence, now: float) -> list[Message]:
        published, lists = self._published[person.track], self._room.lists
        sources = lists.get(person.face_track, _NO_LIST), self._room.voice_list(person)
        if sources == (_NO_LIST, _NO_LIST):
            return []
        if sources != published.sources:
            published.sources = sources
            published.nbest = self._fuse(now, person.track, *sources, published.winners)
        elif now - published.nbest.stamp >= _REPEAT_LISTS:
            published.nbest = replace(published.nbest, stamp=now)
        else:
            return []
        return [topics.MULTIMODAL(published.nbest)]

    def _fuse(
        self, now: float, track: str, face: NBest, voice: NBest, winners: deque[str]
    ) -> NBest:
        population = self._room.population
        blank = NBest(
            now,
            track,
            enrolled=len(population),
            revision=max(face.revision, voice.revision),
            face_rest=face.face_rest,
            voice_rest=voice.voice_rest,
            backend="classic" if "classic" in (face.backend, voice.backend) else "neural",
        )
        if not self._layer.method.absolute:
            scores = formulas.weighted_sum(
                (self._layer.method.weight(one), {h.person_id: h.score for h in one.hypotheses})
                for one in (face, voice)
            )
            winners.extend([max(scores, key=scores.__getitem__)] if scores else [])
            return self._layer.ranked(blank, scores, winners)
        best = sorted(population.join(face, voice), key=evidence, reverse=True)[:LIST_LENGTH]
        total = population.log_likelihood(face, voice) + math.log(2 * max(len(population), 1))
        hypotheses = tuple(replace(one, score=math.exp(evidence(one) - total)) for one in best)
        return self._layer.judged(replace(blank, hypotheses=hypotheses))


def build(options: MultimodalOptions) -> MultimodalFusion:
    """Build `multimodal_fusion`."""
    return MultimodalFusion(options, load_calibration(options.calibration))
