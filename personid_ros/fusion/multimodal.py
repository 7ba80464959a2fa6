"""The `multimodal_fusion` stage: who is present, who spoke each turn, and who the user is."""

import math
from dataclasses import replace
from functools import partial

from personid_ros import topics
from personid_ros.fusion.attention import Attention
from personid_ros.fusion.av_offset import AvOffset
from personid_ros.fusion.direction import MISMATCH, Directions, check_directions
from personid_ros.fusion.handover import Handover
from personid_ros.fusion.inference import Inference
from personid_ros.fusion.lip_reading import needs_reading, read_lips
from personid_ros.fusion.options import MultimodalOptions
from personid_ros.fusion.person_lists import PersonList
from personid_ros.fusion.scene_state import SceneState, Speech
from personid_ros.fusion.voice_expiry import spent_voices
from personid_ros.scoring.calibration import Calibration, Fit, load_calibration
from personid_ros.scoring.methods import layer_for
from personid_ros.scoring.open_set import Population
from personid_ros.topics import Message
from personid_ros.values import (
    REVISED_FOR,
    Attribution,
    DialogueEvent,
    FaceTracks,
    Gallery,
    NBest,
    Reset,
    RobotSpeech,
    Scene,
    Turn,
)

_REPEAT_SCENE = 0.2
_SPEECH_LAPSES = 1.0  # a turn under way is announced about four times a second
_TURN_LAPSES = 3.0  # and comes in pieces of two seconds
_LIST_WAIT = 0.5  # a turn's list takes one more hop than the turn, and may never come
_MOST_WAITING = 3  # voice timeouts for which a talking robot keeps its listener present


class MultimodalFusion:
    """Infers anew whenever a list, a turn or the set of faces changes."""

    _now: float

    def __init__(self, options: MultimodalOptions, calibration: Calibration) -> None:
        """Start with nobody present or enrolled."""
        self._new_layer = partial(layer_for, "multimodal", options.method, calibration)
        self._calibration, self._timeout = calibration, options.voice_timeout
        if not self._new_layer().reads_lips:
            self._calibration = {backend: Fit() for backend in calibration}
        self.av_offset = AvOffset(options.av_offset)
        self._population, self._robot_speaking = Population(), False
        self._frame_id, self._directions, self._handover = "", Directions(), Handover()
        self._start()

    @property
    def fault(self) -> str:
        """What is wrong with the direction of sound, if anything."""
        return "" if self._directions.trusted else MISMATCH

    def on_gallery(self, gallery: Gallery) -> list[Message]:
        """Learn who has which templates."""
        self._population, self._stale = Population(gallery.people), True
        return []

    def on_list(self, nbest: NBest) -> list[Message]:
        """Take a track's latest sequence list, in place of its previous one."""
        self._stale |= self._state.take_list(nbest)
        return self._update(nbest.stamp)

    def on_face_tracks(self, tracks: FaceTracks) -> list[Message]:
        """Take the faces of one frame."""
        tracks = self._handover.admitted(tracks, self._state)
        self._stale |= self._state.see(tracks)
        self._directions.see(tracks, self._state)
        self._frame_id = tracks.frame_id
        return self._update(tracks.stamp, always=True)

    def on_turn(self, turn: Turn) -> list[Message]:
        """Take a piece of a turn, or the news that one is under way."""
        check_directions(turn)
        if not self._state.hear(turn):
            return []
        self._stale |= self._state.under_way is None
        self._turn, self._turn_came = turn, max(self._now, turn.stamp)
        return self._update(turn.stamp)

    def on_robot_speech(self, speech: RobotSpeech) -> list[Message]:
        """A listener off camera stays present while the robot talks."""
        self._robot_speaking = speech.speaking
        return []

    def on_dialogue(self, event: DialogueEvent) -> list[Message]:
        """Pin the user on `focus`, and note where speech was reported to end."""
        kind, track = event.kind.strip().lower(), self._handover.inner(event.track.strip())
        if kind not in ("focus", "end"):
            self._state.end_sentence(event.stamp)
        elif kind == "focus" and (not track or any(one.has(track) for one in self._scene.people)):
            self._attention.focus = track
        return self._update(self._now) if self._scene.people else []

    def tick(self, now: float) -> list[Message]:
        """Let people leave, and say who is present even if no sensor does."""
        if self._robot_speaking:
            self._robot_spoke = now
        ended = self._handover.publish(self._end_voices(now), self._inference, now)
        self._stale |= self._state.expire(now)
        if not self._turn.finished and now - self._turn_came > _TURN_LAPSES:
            ended += self.on_turn(Turn(self._turn.stamp, self._turn.stamp))
        return ended + self._update(now, always=now - self._scene.stamp >= _REPEAT_SCENE)

    def on_reset(self, reset: Reset) -> list[Message]:
        """Drop tracks, or everything but the audio-visual offset, which is the robot's."""
        self._drop(list(reset.tracks) or self._inference.voices)
        if not reset.tracks:
            self._handover = self._handover if reset.keep_faces else Handover()
            self._start()
        return []

    def _start(self) -> None:
        self._state, self._attention = SceneState(), Attention()
        self._directions.reset()
        self._inference = self._infer()
        self._stale, self._scene, self._turn = False, Scene(-math.inf), Turn(0.0, 0.0)
        self._now = self._robot_spoke = self._turn_came = -math.inf
        self._speaking = ""
        self._lists: dict[str, PersonList] = {}

    def _infer(self) -> Inference:
        return Inference(self._state, self._population, self.av_offset, self._directions)

    def _update(self, stamp: float, *, always: bool = False) -> list[Message]:
        now = self._now = max(self._now, stamp)
        state, turn = self._state, self._turn
        lists, sources, ended = [], [], []
        waiting = state.list_of(turn.track).stamp < turn.stamp and turn.track in state.voices()
        if not waiting or now - self._turn_came > _LIST_WAIT:
            offset, ended = self.av_offset, self._read_lips(now)
            if self._stale:
                self._inference, self._stale = self._infer(), False
                lists, sources = self._fuse(now), self._attribute(now)
            if state.under_way:
                read_lips(state.under_way, state, offset, self._calibration, self._directions)
                self._speaking, state.under_way = self._source_of(state.under_way).track, None
        lists += filter(None, (one.repeat(now) for one in self._lists.values()))
        scene = self._describe(stamp if always else None)
        ended += self._end_voices(now) if sources else []
        news = [*map(topics.MULTIMODAL, lists), *scene, *map(topics.SOURCES, sources), *ended]
        return self._handover.publish(news, self._inference, now)

    def _read_lips(self, now: float) -> list[Message]:
        """Split an utterance with two speakers, and end the voice track that has mixed them."""
        state, mixed = self._state, list[str]()
        while speech := next((one for one in state.speeches if needs_reading(one, state)), None):
            read_lips(speech, state, self.av_offset, self._calibration, self._directions)
            self._stale = True
            if speech.unmixed < 0.5:
                mixed += filter(None, [speech.turn.track])
                state.split(speech)
        return self._end(now, mixed)

    def _fuse(self, now: float) -> list[NBest]:
        people, list_of = self._inference.people(), self._state.list_of
        self._lists = {
            one.track: self._lists.get(one.track) or PersonList(self._new_layer(), one.track)
            for one in people
        }
        fused = (
            self._lists[one.track].update(
                now, list_of(one.face_track), list_of(one.voice_track), self._inference
            )
            for one in people
        )
        return list(filter(None, fused))

    def _attribute(self, now: float) -> list[Attribution]:
        """The source of each recent utterance, where that is news."""
        news = []
        for speech in self._state.speeches:
            # Once a face that was there has been forgotten, the others would look too likely.
            whole = speech.in_view.keys() <= self._state.faces.keys()
            if not speech.published or (whole and now - speech.turn.stamp < REVISED_FOR):
                source = self._source_of(speech)
                if not speech.turn.finished:
                    self._speaking = source.track
                elif source != speech.published:
                    speech.published = source
                    news.append(source)
        return news

    def _source_of(self, speech: Speech) -> Attribution:
        source = self._inference.attribution(speech)
        self._stale |= self._state.note_speaker(source)
        self._attention.note(source.start, source.track, source.certainty)
        return source

    def _describe(self, stamp: float | None) -> list[Message]:
        """The scene, if it has changed or a `stamp` asks for it."""
        still = self._state.still()
        people = [replace(one, still=one.track in still) for one in self._inference.people()]
        # A face that may be a picture is the user only if it is in focus, or there is nobody else.
        alive = [one for one in people if not one.still or one.has(self._attention.focus)]
        user = self._attention.choose(alive or people, self._inference.enrolled, self._now)
        talking = not self._turn.finished and self._now - self._turn_came < _SPEECH_LAPSES
        present = tuple(
            replace(one, speaking=True) if talking and one.track == self._speaking else one
            for one in people
        )
        if stamp is None and replace(self._scene, people=present, user=user) == self._scene:
            return []
        stamp = self._now if stamp is None else stamp
        self._scene = Scene(stamp, present, user, self._frame_id, self._state.visitor_memory)
        return [topics.SCENE(self._scene)]

    def _end_voices(self, now: float) -> list[Message]:
        waited_for = now - self._robot_spoke <= self._timeout
        timeout = self._timeout * (_MOST_WAITING if waited_for else 1)
        return self._end(now, spent_voices(self._state, self._inference, timeout, now))

    def _end(self, now: float, voices: list[str]) -> list[Message]:
        if not voices:
            return []
        self._drop(voices)
        return [topics.RESET(Reset(now, tuple(voices)))]

    def _drop(self, tracks: list[str]) -> None:
        held = {*self._state.faces, *self._state.voices()} & set(tracks)
        for voice, evidence in self._inference.sources.offset_evidence.items():
            if voice in held:
                self.av_offset.settle(evidence)
        self._state.drop(tracks)
        self._lists = {track: one for track, one in self._lists.items() if track not in tracks}
        self._stale |= bool(held)


def build(options: MultimodalOptions) -> MultimodalFusion:
    """Build `multimodal_fusion`."""
    return MultimodalFusion(options, load_calibration(options.calibration))
