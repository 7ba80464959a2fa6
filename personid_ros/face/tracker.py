"""Follows faces by place, and checks by embedding that each track keeps to one person."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from personid_ros.core.track_names import TrackNames
from personid_ros.face import quality, search
from personid_ros.face.backends import FaceBackend
from personid_ros.face.background import Background
from personid_ros.face.detection_schedule import DetectionSchedule
from personid_ros.face.freeze import FROZEN, FreezeDetector
from personid_ros.face.geometry import Detection
from personid_ros.face.liveness import Liveness
from personid_ros.face.options import FaceOptions
from personid_ros.face.orientation import Orientation
from personid_ros.face.pictures import Pictures
from personid_ros.face.track import Track
from personid_ros.face.view import View, view_of
from personid_ros.media.sampling import FrameSampler
from personid_ros.values import TRACK_MEMORY, FaceTracks, Frame, Pixels

_MISMATCH_FOR = 0.19  # seconds for which a face in a track's place may look like someone else
_IN_PLACE = 0.1  # added to the similarity of the track whose place it is
_PROFILE = 0.4  # of `same_track`: a turned head's similarity to itself
_STILL_VISIBLE = 0.6
_INCUMBENT = 1.2  # times as large as a followed face, a new one takes its place
_BESIDE = 1.5  # face sizes, within which one head can hide another
_TAKEN = 0.8  # face sizes, within which another face has taken a head's place
_OUTLINE_GAP = 0.5  # seconds without head and shoulders, in which nobody else can take their place
_GLANCE = 0.7  # a detector's score below which it may have fired on an ear or on hair


@dataclass(frozen=True)
class Observation:
    """The tracks after one frame, and the views that it added to some of them."""

    tracks: FaceTracks
    views: dict[str, View] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class _Candidate:
    face: Detection
    view: View
    in_place_of: Track | None


@dataclass(frozen=True, eq=False)
class _Postponed:
    """A view to take after the answer, with what was known before the track moved on."""

    track: Track
    pixels: Pixels
    crops: Sequence[Pixels]
    unchanged: bool


class Tracker:
    """Frames in, observations out. It knows nothing of who is enrolled."""

    def __init__(self, backend: FaceBackend, options: FaceOptions) -> None:
        """Start with no tracks."""
        self.encoder = backend
        self._options = options
        self._names = TrackNames("f")
        self._tracks: list[Track] = []
        self._width = 0
        self._before = float("inf")  # the stamp of the frame before the latest
        self._orientation = Orientation(backend, options.rotation)
        self._freeze = FreezeDetector(options.frozen_after)
        self._pictures = Pictures(backend.same_track)
        self._postponed: list[_Postponed] = []
        self._late_views: dict[Track, View] = {}
        self._unlike: list[tuple[float, Pixels, _Candidate]] = []  # of the last moment
        self.end()

    @property
    def fault(self) -> str:
        """What is wrong with the camera, if anything."""
        return FROZEN if self._freeze.frozen else ""

    @property
    def detections(self) -> dict[str, Detection]:
        """Where each track's face was last found."""
        return {track.name: track.face for track in self._tracks}

    def end(self, names: tuple[str, ...] = ()) -> None:
        """End the tracks with these names, or all if none is named."""
        if not names:
            self._freeze.restart()
            self._orientation.confirmed = False
            self._postponed, self._late_views, self._unlike = [], {}, []
        kept = [track for track in self._tracks if names and track.name not in names]
        if not names or len(kept) < len(self._tracks):
            self._tracks, self._schedule, self._stamp = (
                kept,
                DetectionSchedule(self._orientation),
                float("-inf"),
            )
            self._sampler = FrameSampler(self._options.max_rate)

    def forget_pictures(self) -> None:
        """Forget which faces were found to be pictures."""
        self._pictures.clear()

    def review(self) -> None:
        """End all tracks, but let a face that is found again at once resume its own."""
        in_view = [track for track in self._tracks if track.seen == self._stamp]
        self.end()
        self._tracks = in_view
        for track in in_view:
            track.seen -= self._options.face_timeout + _MISMATCH_FOR  # so it is no longer followed
            track.hurry()

    def rename(self, name: str, earlier: str) -> None:
        """Let a track go on under the name of an `earlier` one, which has ended."""
        self._tracks = [track for track in self._tracks if track.name != earlier]
        for track in self._tracks:
            if track.name == name:
                track.name = earlier

    def hurry(self, name: str) -> None:
        """Take the next few views of a track soon, because it is being enrolled."""
        for track in self._tracks:
            if track.name == name:
                track.hurry()

    def see(self, frame: Frame) -> Observation | None:
        """Look at a frame, unless it comes too soon after the last."""
        stamp = frame.stamp
        if not self._sampler.takes(stamp):
            return None
        self.catch_up()
        pixels = frame.decode()
        if stamp < self._stamp:
            self.end()
            self._sampler.takes(stamp)
        self._prepare(stamp, pixels)
        self._freeze.see(stamp, pixels)
        if self._freeze.frozen:
            self._stamp = stamp
            return Observation(self._report(stamp))

        steady = self._steady(stamp, pixels)
        followed = self._found_again(stamp, pixels, steady)
        # Someone who has turned away is taken up again only by a face that says who it is.
        averted = [followed.pop(t) for t, face in list(followed.items()) if self._averted(t, face)]
        lost = [one for one in self._tracks if one.seen == self._stamp and one not in followed]
        for track in lost:
            beside = (one for one in followed if one.face.distance(track.face) < _BESIDE)
            track.behind = next(beside, None)
        missing = bool(lost or self._screens(stamp))
        known = [*followed.values(), *averted]
        fresh = self._schedule.new_faces(stamp, pixels, known, missing=missing)
        self._before, self._stamp = self._stamp, stamp
        followed, fresh = self._nearest(followed, fresh)
        self._sampler.saw(pixels, face=bool(followed or fresh))

        # Even an unlike face keeps its track for a moment, so this answer needs no embedding.
        calm = not missing and stamp - self._before < _MISMATCH_FOR
        candidates, longest = [], self._options.embed_interval
        for track, face in followed.items():
            if track in steady or not track.needs_view(stamp, pixels, face, longest):
                track.follow(stamp, pixels, face)
            elif calm and track.seen == self._before and track.can_wait(longest):
                crops, unchanged = tuple(track.crops), track.is_unchanged(pixels)
                self._postponed.append(_Postponed(track, pixels, crops, unchanged))
                track.mismatched_since = stamp  # until `catch_up` shows otherwise
                track.follow(stamp, pixels, face)
            else:
                candidates.append(self._embedded(track, pixels, face, track.crops))
        candidates += [_Candidate(one, view_of(self.encoder, pixels, one), None) for one in fresh]
        views = self._assign(stamp, pixels, candidates)
        in_view = [track for track in self._tracks if track.seen == stamp]
        self._orientation.note([track.face for track in in_view])
        self._follow_outlines(stamp, pixels, in_view)
        self._watch_for_life(stamp, pixels, in_view)
        late, self._late_views = self._late_views, {}
        views = {track.name: late[track] for track in in_view if track in late} | views
        return Observation(self._report(stamp), views)

    def catch_up(self) -> None:
        """Do the routine work that the last frame's answer did not wait for.

        What it finds comes with the next frame. `see` calls it, if nobody else has.
        """
        self._schedule.catch_up()
        while self._postponed:
            job = self._postponed.pop()
            track, pixels = job.track, job.pixels
            candidate = self._embedded(track, pixels, track.face, job.crops)
            if job.unchanged or self._fit(pixels, candidate, track):
                track.face, self._late_views[track] = candidate.face, candidate.view
                track.accept(track.seen, pixels, candidate.face, candidate.view)
            else:
                self._unlike.append((track.seen, pixels, candidate))

    def idle(self, now: float) -> FaceTracks | None:
        """The tracks at `now`, if there are any and the camera has stopped."""
        if not self._tracks or now - self._stamp < _STILL_VISIBLE:
            return None
        self._forget_old(now)
        return self._report(now)

    def _prepare(self, stamp: float, pixels: Pixels) -> None:
        self._forget_old(stamp)
        self._unlike = [one for one in self._unlike if stamp - one[0] < 2 * _MISMATCH_FOR]
        if pixels.shape[1] != self._width:
            for track in self._tracks:
                track.face = track.face.moved(pixels.shape[1] / self._width, 0, 0)
            self._width = pixels.shape[1]

    def _forget_old(self, now: float) -> None:
        memory = self._options.face_timeout + TRACK_MEMORY / 2
        self._tracks = [track for track in self._tracks if now - track.noticed <= memory]

    def _steady(self, stamp: float, pixels: Pixels) -> dict[Track, Detection]:
        return {
            track: face
            for track in self._tracks
            if track.seen == self._stamp
            and (face := track.find_steady(stamp, pixels, self._options.embed_interval))
        }

    def _found_again(
        self, stamp: float, pixels: Pixels, steady: dict[Track, Detection]
    ) -> dict[Track, Detection]:
        found = [
            (track, face)
            for track in self._present(stamp)
            if (face := steady.get(track) or self._orientation.follow(pixels, track.face))
        ]
        followed: dict[Track, Detection] = {}
        for track, face in sorted(found, key=lambda f: (-f[0].seen, f[0].face.distance(f[1]))):
            if search.is_apart(face, list(followed.values())):
                followed[track] = face
        return followed

    def _embedded(
        self, track: Track, pixels: Pixels, face: Detection, crops: Sequence[Pixels]
    ) -> _Candidate:
        straight = self._orientation.recheck(pixels, face)
        return _Candidate(straight, view_of(self.encoder, pixels, straight, crops), track)

    def _averted(self, track: Track, face: Detection) -> bool:
        return track.outlined == self._stamp and (quality.turned_away(face) or face.score < _GLANCE)

    def _follow_outlines(self, stamp: float, pixels: Pixels, in_view: list[Track]) -> None:
        """Keep those who have turned away, for as long as their head and shoulders show."""
        longest = self._options.turned_away_timeout - self._options.face_timeout
        for track in self._tracks:
            unbroken = stamp - track.noticed <= _OUTLINE_GAP or track.noticed == self._before
            if not unbroken or not 0 < stamp - track.seen <= longest or track.liveness.left_out:
                continue
            if not search.is_apart(track.face, [one.face for one in in_view], _TAKEN):
                track.forget_outline()  # whoever is there afterwards may be either of them
            else:
                track.follow_outline(stamp, pixels)

    def _note_pictures(self, stamp: float) -> None:
        self._pictures.in_view = [t.liveness.picture for t in self._tracks if t.seen == stamp]

    def _watch_for_life(self, stamp: float, pixels: Pixels, in_view: list[Track]) -> None:
        self._note_pictures(stamp)
        if not self._freeze.photo:
            background = Background(pixels, [track.face for track in self._present(stamp)])
            for track in in_view:
                if track.mismatched_since is None:
                    track.liveness.see(stamp, background, track.face, track.template)

    def _nearest(
        self, followed: dict[Track, Detection], fresh: list[Detection]
    ) -> tuple[dict[Track, Detection], list[Detection]]:
        """Give the places to the largest faces, and end the tracks that lose theirs."""
        sizes = [face.size * _INCUMBENT for face in followed.values()] + [f.size for f in fresh]
        kept = sorted(range(len(sizes)), key=lambda n: -sizes[n])[: search.MOST_FACES]
        ended = [track for n, track in enumerate(followed) if n not in kept]
        self._tracks = [track for track in self._tracks if track not in ended]
        return (
            {track: face for track, face in followed.items() if track not in ended},
            [face for n, face in enumerate(fresh, len(followed)) if n in kept],
        )

    def _assign(self, stamp: float, pixels: Pixels, left: list[_Candidate]) -> dict[str, View]:
        """Give each embedded face to the track that it is most like, or to a new one."""
        present = self._present(stamp)
        views: dict[str, View] = {}

        def give(candidate: _Candidate, track: Track) -> None:
            if track not in present:
                track.arrived = stamp
            track.follow(stamp, pixels, candidate.face)
            track.accept(stamp, pixels, candidate.face, candidate.view)
            views[track.name] = candidate.view

        matches = [
            (fit, candidate, track)
            for candidate in left
            for track in self._tracks
            if (fit := self._fit(pixels, candidate, track))
        ]
        # Greedy: SciPy's assignment would cost this process 0.5 s and 44 MB to import.
        for _, candidate, track in sorted(matches, key=lambda match: -match[0]):
            if candidate in left and track.seen != stamp:
                left.remove(candidate)
                if track is not candidate.in_place_of:
                    self._note_pictures(stamp)
                    track.liveness.found_again(pixels, candidate.face)
                give(candidate, track)
        screens = [one.face for one in self._screens(stamp)]
        for candidate in left:
            # Someone who is still half hidden looks like nobody, and is no newcomer.
            emerging = not search.is_apart(candidate.face, screens, _BESIDE)
            if self._held(stamp, pixels, candidate):
                self._unlike.append((stamp, pixels, candidate))
            elif candidate.in_place_of or not emerging:
                liveness = self._liveness_of(stamp, candidate)
                self._tracks.append(Track(self._names.new(stamp), stamp, candidate.face, liveness))
                give(candidate, self._tracks[-1])
        return views

    def _liveness_of(self, stamp: float, newcomer: _Candidate) -> Liveness:
        """Begin with the frames in which this face was still held by the track that it replaces."""
        self._note_pictures(stamp)
        vector, people = newcomer.view.sample.vector, [one.face for one in self._present(stamp)]
        liveness = Liveness(self._pictures, self._options.picture_after, vector)
        for then, pixels, held in self._unlike:
            alike = held.view.sample.vector @ vector >= self.encoder.same_track
            if alike and held.in_place_of is newcomer.in_place_of:
                liveness.see(then, Background(pixels, people), held.face, vector)
        return liveness

    def _fit(self, pixels: Pixels, candidate: _Candidate, track: Track) -> float:
        """How well a face suits a track; zero if it is someone else's."""
        similarity, in_place = track.similarity(candidate.view), track is candidate.in_place_of
        if similarity >= self.encoder.same_track:
            return similarity + _IN_PLACE * in_place
        # Landmarks that slip make a face unlike itself.
        return self.encoder.same_track if in_place and track.is_unchanged(pixels) else 0.0

    def _held(self, stamp: float, pixels: Pixels, candidate: _Candidate) -> bool:
        """Keep a track on an unlike face for a moment, or while its head is turned."""
        track = candidate.in_place_of
        if track is None or track.seen == stamp:
            return False
        if track.mismatched_since is None:
            track.mismatched_since = stamp
        if track.outlined > track.seen:  # it may be whoever has taken their place
            return track.outlined == self._before and stamp - track.mismatched_since < _MISMATCH_FOR
        in_profile = (
            quality.turned_away(candidate.face)
            and track.similarity(candidate.view) >= _PROFILE * self.encoder.same_track
        )
        if not in_profile and stamp - track.mismatched_since >= _MISMATCH_FOR:
            return False
        track.follow(stamp, pixels, candidate.face)
        return True

    def _present(self, now: float) -> list[Track]:
        """Someone out of sight stays for a while, unless a newcomer may have replaced them."""
        newest = max((track.arrived for track in self._tracks), default=now)
        return [
            track
            for track in self._tracks
            if now - track.noticed <= self._options.face_timeout
            and (track.noticed >= newest or (track.behind and track.behind.seen >= newest))
        ]

    def _screens(self, now: float) -> list[Track]:
        """The people whom someone present is hidden behind."""
        return [track.behind for track in self._present(now) if track.behind]

    def _report(self, stamp: float) -> FaceTracks:
        photo = self._freeze.photo
        return FaceTracks(stamp, tuple(t.report(stamp, photo=photo) for t in self._present(stamp)))
