"""What has been seen and heard lately: face tracks, utterances and each track's latest list."""

import math
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from personid_ros.core.track_names import TrackNames
from personid_ros.errors import InputError
from personid_ros.fusion.av_offset import Curve
from personid_ros.fusion.speaker_change import part_of
from personid_ros.scoring.open_set import evidence
from personid_ros.values import (
    SURELY_SPOKE,
    TRACK_MEMORY,
    Attribution,
    FaceTrack,
    FaceTracks,
    NBest,
    Turn,
)

_FACES_STALE = 2.5  # face_id reports twice a second, with stamps that may be a second old
_LONGEST_UTTERANCE = 12.0  # a television never pauses
_SPEECH_VOUCHES = 30.0  # seconds; not for ever, since a poster may be taken for its subject's voice
_MOST_UTTERANCES = 16
_MOUTH_SAMPLES = 512  # the longest utterance, at a camera's full rate


@dataclass
class Face:
    """A face track, with its mouth's stamped opening speed in the frames that showed it."""

    report: FaceTrack
    arrived: float
    listed: float
    present: bool = True
    spoke: float = -math.inf  # when it last surely did
    mouth: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=_MOUTH_SAMPLES))

    @property
    def talks(self) -> bool:
        """Whether it has spoken lately."""
        return self.listed - self.spoke < _SPEECH_VOUCHES

    @property
    def still(self) -> bool:
        """Whether it has neither moved nor spoken, and so may be a picture."""
        return self.report.still and not self.talks

    def share_of(self, start: float, end: float) -> float:
        """The share of that time for which it was in view."""
        last = self.mouth[-1][0] if self.mouth else self.arrived
        return min(max((min(end, last) - max(start, self.arrived)) / (end - start), 0.0), 1.0)


@dataclass(eq=False)
class Speech:
    """One speaker's pieces of a turn, joined. `lips` and `in_view` are by face track."""

    id: str
    turn: Turn
    lips: dict[str, Curve] = field(default_factory=dict)
    in_view: dict[str, float] = field(default_factory=dict)
    read_until: float | None = None  # the stamp of the last frame that those two took in
    unmixed: float = 1.0  # how sure it is that it has one speaker
    change: int = 0  # the step of its loudness at which another would take over
    published: Attribution | None = None

    @property
    def voice(self) -> str:
        """Its voice track or, if it is too short to have one, that of whoever spoke last."""
        return self.turn.track or next(iter(self.turn.same_speaker), "")

    def append(self, piece: Turn) -> None:
        """Go on with `piece`."""
        finished = piece.finished or piece.stamp - self.turn.start > _LONGEST_UTTERANCE
        self.turn = replace(self.turn, finished=finished)
        if not self.turn.track:
            self.turn = replace(self.turn, track=piece.track, same_speaker=piece.same_speaker)
        if piece.loudness:
            loudness = self.turn.loudness + piece.loudness
            heard = self.turn.directions + piece.directions
            self.turn = replace(self.turn, stamp=piece.stamp, loudness=loudness, directions=heard)
            self.read_until = None


class SceneState:
    """`speeches` come oldest first. `under_way` is what has been said since the last of them."""

    def __init__(self) -> None:
        """Start empty."""
        self.faces: dict[str, Face] = {}
        self.lists: dict[str, NBest] = {}
        self.speeches: list[Speech] = []
        self.under_way: Speech | None = None
        self.seen_until = self.heard_until = -math.inf
        self.sentence_ends: deque[float] = deque(maxlen=_MOST_UTTERANCES)
        self.visitor_memory = 0.0
        self._ids = TrackNames("u")

    def take_list(self, nbest: NBest) -> bool:
        """Take a track's latest list, and say whether it is news."""
        listed = (evidence(one) + one.score for one in nbest.hypotheses)
        _check("a list", *listed, nbest.face_rest, nbest.voice_rest, *nbest.quality.values())
        before, self.lists[nbest.track] = self.lists.get(nbest.track), nbest
        return nbest != before

    def see(self, tracks: FaceTracks) -> bool:
        """Take the latest face tracks, but for pictures. Say whether anyone came, went or moved."""
        _check("a face track", *(one.mouth + one.box.width for one in tracks.faces))
        before, self.seen_until = (self.present(), self.still()), tracks.stamp
        self.visitor_memory = tracks.visitor_memory
        for face in self.faces.values():
            face.present = False
        for report in tracks.faces:
            if report.picture and not (
                report.track in self.faces and self.faces[report.track].talks
            ):
                continue
            face = self.faces.setdefault(report.track, Face(report, tracks.stamp, tracks.stamp))
            face.report, face.listed, face.present = report, tracks.stamp, True
            if report.visible:
                face.mouth.append((tracks.stamp, report.mouth))
        return before != (self.present(), self.still())

    def hear(self, turn: Turn) -> bool:
        """Take a piece of a turn, and say whether it is news: the latest is repeated."""
        _check("a turn", *turn.loudness, *turn.same_speaker.values())
        if not 0 <= turn.stamp - turn.start <= _LONGEST_UTTERANCE:
            raise InputError(f"a piece of a turn must last from 0 to {_LONGEST_UTTERANCE:g} s")
        spoken = bool(turn.loudness) and turn.stamp > turn.start
        if not (turn.track or turn.finished):
            self.under_way = Speech("", turn) if spoken else None
            return True
        if turn.stamp <= self.heard_until and spoken:
            return False
        self.under_way, self.heard_until = None, max(self.heard_until, turn.stamp)
        last = self.speeches[-1] if self.speeches else None
        if last and turn.continues(last.turn) and len({turn.track, last.turn.track} - {""}) < 2:
            last.append(turn)
            return True
        if last:
            last.turn = replace(last.turn, finished=True)
        if spoken:
            self.speeches.append(Speech(self._ids.new(turn.start), turn))
            # A voice keeps its latest utterance for as long as it lasts.
            latest = [speeches[-1] for speeches in self.voices().values()]
            old = [one for one in self.speeches[:-_MOST_UTTERANCES] if one in latest]
            self.speeches = old + self.speeches[-_MOST_UTTERANCES:]
        return True

    def end_sentence(self, stamp: float) -> None:
        """Note where a speech recogniser's sentence ended: speech that goes on may be another's."""
        self.sentence_ends.append(stamp)
        for speech in self.speeches:
            if speech.turn.start < stamp < speech.turn.stamp:
                speech.read_until = None

    def split(self, speech: Speech) -> None:
        """Cut an utterance where its speaker changes. Neither part is a voice track's."""
        turn = speech.turn
        rest = part_of(turn, speech.change, len(turn.loudness))
        speech.turn, speech.read_until = part_of(turn, 0, speech.change), None
        self.speeches.insert(
            self.speeches.index(speech) + 1, Speech(self._ids.new(rest.start), rest)
        )

    def present(self) -> list[str]:
        """The faces that are in view, or hidden for a moment."""
        return [track for track, face in self.faces.items() if face.present]

    def still(self) -> list[str]:
        """The faces that may be pictures."""
        return [track for track, face in self.faces.items() if face.still]

    def note_speaker(self, source: Attribution) -> bool:
        """Take the source of an utterance, and say whether that shows a still face to be alive."""
        face = self.faces.get(source.track)
        if not face or source.certainty < SURELY_SPOKE:
            return False
        was_still, face.spoke = face.still, max(face.spoke, source.stamp)
        return was_still != face.still

    def voices(self) -> dict[str, list[Speech]]:
        """Each voice track's utterances, in the order of their first."""
        voices: dict[str, list[Speech]] = {}
        for speech in self.speeches:
            if speech.turn.track:
                voices.setdefault(speech.turn.track, []).append(speech)
        return voices

    def list_of(self, track: str) -> NBest:
        """A track's latest list, which is empty until one comes."""
        return self.lists.get(track, NBest(0.0, ""))

    def expire(self, now: float) -> bool:
        """Forget faces that have gone, and lists of no track. Say whether a face was affected."""
        before = self.present(), len(self.faces)
        for face in self.faces.values():
            face.present &= now - face.listed < _FACES_STALE
        self.drop([t for t, face in self.faces.items() if now - face.listed > TRACK_MEMORY])
        known = self.faces.keys() | self.voices().keys()
        self.lists = {
            t: one for t, one in self.lists.items() if t in known or now - one.stamp <= TRACK_MEMORY
        }
        return before != (self.present(), len(self.faces))

    def drop(self, tracks: Collection[str]) -> None:
        """Forget all about these tracks."""
        for track in tracks:
            self.faces.pop(track, None)
            self.lists.pop(track, None)
        self.speeches = [speech for speech in self.speeches if speech.turn.track not in tracks]


def _check(what: str, *numbers: float) -> None:
    """One such number would spoil every later answer, and the audio-visual offset."""
    if not math.isfinite(sum(numbers)):
        raise InputError(f"{what} holds a number that is not finite")
