"""The `face_id` stage: frames in, face tracks and a list for each view out."""

from collections import deque
from dataclasses import dataclass, field, replace
from itertools import compress

from personid_ros import topics
from personid_ros.face import quality
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.position import Locator
from personid_ros.face.tracker import Observation, Tracker
from personid_ros.face.view import View
from personid_ros.face.visitors import Visitors
from personid_ros.scoring.calibration import Calibration, load_calibration
from personid_ros.scoring.knn import matcher_class
from personid_ros.scoring.methods import layer_for
from personid_ros.topics import Message
from personid_ros.values import (
    TRACK_MEMORY,
    CameraInfo,
    Depth,
    FaceTracks,
    Frame,
    Gallery,
    Reset,
    SampleRequest,
    Samples,
)

_NEIGHBOURS = 3
_KEPT_VIEWS = 12
_REPEAT = 1.6  # seconds without a view, after which a list is repeated for restarted nodes


@dataclass
class _Album:
    """One track's latest view, and its best ones."""

    latest: View
    viewed: float
    listed: float
    ranked: float
    best: list[View] = field(default_factory=list)


class FaceId:
    """Ranks the enrolled people for each view that the tracker takes."""

    def __init__(self, tracker: Tracker, options: FaceOptions, calibration: Calibration) -> None:
        """Start with nobody enrolled."""
        self.encoder = tracker.encoder
        self._tracker, self._locator = tracker, Locator(tracker, options)
        layer = layer_for(topics.FACE_SINGLE.name, options.method, calibration)
        self._matcher = matcher_class(self.encoder)(
            self.encoder, layer, calibration, neighbours=_NEIGHBOURS
        )
        self._albums: dict[str, _Album] = {}
        self._visitors = Visitors(self.encoder, calibration, options.visitor_memory)
        self._enrolled: set[str] = set()
        self._anyone = False
        self._newest: float | None = None  # the stamp of a frame that came since the last tick
        self._lags: deque[float] = deque(maxlen=2)

    @property
    def fault(self) -> str:
        """What is wrong with the camera, if anything."""
        return self._tracker.fault or self._locator.fault

    def on_camera_info(self, info: CameraInfo) -> list[Message]:
        """Take the camera's calibration."""
        self._locator.calibrate(info)
        return []

    def on_depth(self, depth: Depth) -> list[Message]:
        """Take a depth image."""
        self._locator.add_depth(depth)
        return []

    def on_frame(self, frame: Frame) -> list[Message]:
        """Look at a frame."""
        self._newest = frame.stamp
        observation = self._locator.see(frame)
        return self.on_observation(observation) if observation else []

    def catch_up(self) -> None:
        """Do the routine embeddings and searches, now that the frame has been answered."""
        self._tracker.catch_up()

    def on_observation(self, observation: Observation) -> list[Message]:
        """Score what the tracker saw."""
        for track, view in observation.views.items():
            if earlier := self._visitors.recall(track, view, observation.tracks):
                observation = self._resume(observation, track, earlier)
        self._visitors.follow(observation.tracks)
        stamp = observation.tracks.stamp
        for track, view in observation.views.items():
            album = self._albums.setdefault(track, _Album(view, stamp, stamp, stamp))
            album.latest, album.viewed, album.ranked = view, stamp, stamp
            album.best = sorted([view, *album.best], key=lambda one: -one.quality_score)[
                :_KEPT_VIEWS
            ]
        lists = [*map(self._rank, observation.views)]
        for view, (_, nbest) in zip(observation.views.values(), lists, strict=True):
            self._visitors.learn(view, nbest)
        return [*lists, *self._repeated(observation.tracks), *self._report(observation.tracks)]

    def on_gallery(self, gallery: Gallery) -> list[Message]:
        """Score everyone in view against the new gallery at once."""
        self._matcher.set_gallery(gallery)
        enrolled, self._enrolled = self._enrolled, {one.person_id for one in gallery.people}
        if enrolled - self._enrolled:  # whoever was forgotten may have been a stranger before
            self._visitors.clear()
        return [*map(self._rank, self._albums)]

    def on_sample_request(self, request: SampleRequest) -> list[Message]:
        """Hand over a track's best views, if it is a face's."""
        album = self._albums.get(request.track)
        if album is None:
            return []
        self._tracker.hurry(request.track)
        # Far or averted faces look like one another. A dim one may be the best there is.
        usable = (one for one in album.best if quality.advice(one.quality) in ("", "more_light"))
        samples = [view.sample for view in usable]
        views = tuple(compress(samples, self._matcher.space.usable(samples)))
        (clear,) = self._matcher.space.usable([album.latest.sample])
        advice = quality.advice(album.latest.quality) or ("" if clear else "unclear_picture")
        return [topics.SAMPLES(Samples(request.stamp, request.track, views, advice))]

    def tick(self, now: float) -> list[Message]:
        """Let tracks end when the camera stops, and their views go with them."""
        if self._newest is not None:
            self._lags.append(now - self._newest)
            self._newest = None
        # On the camera's clock: one whose stamps are steadily old has not stopped.
        now -= min(self._lags, default=0.0)
        self._albums = {t: a for t, a in self._albums.items() if now - a.listed < TRACK_MEMORY}
        self._visitors.expire(now)
        tracks = self._tracker.idle(now)
        return self._report(self._locator.placed(tracks)) if tracks else []

    def on_reset(self, reset: Reset) -> list[Message]:
        """End tracks, and drop their views."""
        if reset.keep_faces and not reset.tracks:
            self._tracker.review()
        else:
            self._tracker.end(reset.tracks)
        if not (reset.tracks or reset.keep_faces):
            self._locator.restart()
            self._newest = None
            self._lags.clear()
            self._tracker.forget_pictures()
            self._visitors.clear()
        self._visitors.forget(reset.tracks)
        for track in reset.tracks or list(self._albums):
            self._albums.pop(track, None)
        return []

    def _resume(self, seen: Observation, track: str, earlier: str) -> Observation:
        """Give a stranger who has come back the track that they had."""
        self._tracker.rename(track, earlier)
        self._albums.pop(earlier, None)
        if track in self._albums:
            self._albums[earlier] = self._albums.pop(track)
        faces = (replace(f, track=earlier) if f.track == track else f for f in seen.tracks.faces)
        views = {earlier if name == track else name: view for name, view in seen.views.items()}
        return replace(seen, tracks=replace(seen.tracks, faces=tuple(faces)), views=views)

    def _rank(self, track: str) -> Message:
        album = self._albums[track]
        vector, measures = album.latest.sample.vector, album.latest.quality
        return topics.FACE_SINGLE(self._matcher.rank(album.viewed, track, vector, measures))

    def _repeated(self, tracks: FaceTracks) -> list[Message]:
        lists = []
        for face in tracks.faces:
            album = self._albums.get(face.track)
            if album and face.visible and tracks.stamp - album.ranked > _REPEAT:
                album.ranked = tracks.stamp
                lists.append(self._rank(face.track))
        return lists

    def _report(self, tracks: FaceTracks) -> list[Message]:
        for face in tracks.faces:
            if album := self._albums.get(face.track):
                album.listed = tracks.stamp
        before, self._anyone = self._anyone, bool(tracks.faces)
        tracks = replace(tracks, visitor_memory=self._visitors.seconds)
        news = self._locator.is_news(tracks) or before or self._anyone
        return [topics.FACE_TRACKS(tracks)] if news else []


def build(options: FaceOptions) -> FaceId:
    """Build `face_id`."""
    tracker = Tracker(load_face_encoder(options, for_video=True), options)
    return FaceId(tracker, options, load_calibration(options.calibration))
