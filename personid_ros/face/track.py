"""What is remembered of one face from frame to frame."""

import math
from collections import deque

import numpy as np

from personid_ros.core.encoder import unit
from personid_ros.face.geometry import Detection, aligned_crop
from personid_ros.face.glimpse import INNER, best_match, glimpse, shifted
from personid_ros.face.liveness import Liveness
from personid_ros.face.mouth import Mouth
from personid_ros.face.silhouette import Silhouette
from personid_ros.face.view import View
from personid_ros.values import Box, FaceTrack, Floats, Pixels

_SAME_LOOK, _UNCHANGED = 0.88, 0.94  # two people reach 0.9 at best when shifted to fit
_FAR = 75  # pixels
_FIRST_INTERVAL = 0.09
_SURPRISE = 0.75  # a view less like the track than this brings the next ones forward
_REPEAT = 0.9  # a clear view more like the track than this has told nothing new
_BACKOFF, _REPEAT_BACKOFF = 2, 8  # by which the interval between views grows
_HURRIED_VIEWS = 3
_ROUTINE = 0.5  # seconds between views, from which one frame more makes no difference
_OUTLINE_EVERY = 0.15  # seconds
_DETECT_EVERY = 0.35  # seconds
_GLIMPSE_DRIFT = 10


class Track:
    """A face's place, its recent embeddings, and when it needs another."""

    def __init__(self, name: str, stamp: float, face: Detection, liveness: Liveness) -> None:
        """Start a track at `face`."""
        self.name, self.liveness = name, liveness
        self.face = face
        self.seen = self.arrived = stamp
        self.outlined = -math.inf  # when its head and shoulders last showed, without the face
        self.mismatched_since: float | None = None
        self.behind: Track | None = None  # whom it went out of sight next to
        self.crops: deque[Pixels] = deque(maxlen=3)  # the latest, while it is far
        self.template: Floats = np.empty(0, np.float32)  # the mean of its recent embeddings
        self._box, self._opening = Box(), 0.0
        self._mouth = Mouth()
        self._vectors: deque[Floats] = deque(maxlen=6)
        self._glimpse: Floats | None = None
        self._detected: tuple[float, Floats] | None = None  # the last time, and its glimpse
        self._embedded, self._interval = stamp, _FIRST_INTERVAL
        self._settled = False  # its last view was clear, and repeated the earlier ones
        self._wanted = 0  # views, however little they may add
        self._last_sight: tuple[Pixels, Detection] | None = None
        self._silhouette: Silhouette | None = None
        self._outline_found = -math.inf

    @property
    def noticed(self) -> float:
        """When anything of the person last showed."""
        return max(self.seen, self.outlined)

    def follow(self, stamp: float, pixels: Pixels, face: Detection) -> None:
        """Move to `face`."""
        self.face, self.seen, self._box = face, stamp, face.box(pixels)
        self.behind = self._silhouette = None
        self.outlined = self._outline_found = -math.inf
        if self.mismatched_since is None:
            self._last_sight = pixels, face
        transform = face.aligning()
        self._opening = self._mouth.opening(stamp, pixels, transform)
        if face.size < _FAR:
            self.crops.append(aligned_crop(pixels, transform))
        else:
            self.crops.clear()

    def follow_outline(self, stamp: float, pixels: Pixels) -> None:
        """Move with the head and shoulders, if they are still there."""
        if stamp - self._outline_found < _OUTLINE_EVERY:
            self.outlined = stamp
        elif self._last_sight:
            self._silhouette = self._silhouette or Silhouette(*self._last_sight)
            if face := self._silhouette.find(pixels, self.face):
                self.face, self._box = face, face.box(pixels)
                self.outlined = self._outline_found = stamp

    def forget_outline(self) -> None:
        """Let only the face itself take this track further."""
        self._last_sight, self._outline_found = None, -math.inf

    def find_steady(self, stamp: float, pixels: Pixels, longest: float) -> Detection | None:
        """Find a settled face without the detector, if it has only shifted since that last ran."""
        if not self._settled or self._detected is None or self._is_due(stamp, longest):
            return None
        when, template = self._detected
        if stamp - when >= _DETECT_EVERY:
            return None
        return shifted(pixels, self.face, template, _UNCHANGED)

    def needs_view(self, stamp: float, pixels: Pixels, face: Detection, longest: float) -> bool:
        """Whether a newly detected `face` must be embedded: it is due, or may be someone else's."""
        self._detected = None
        if self._glimpse is None or self._is_due(stamp, longest):
            return True
        now = glimpse(pixels, face)
        changed = best_match(now, self._glimpse) < _SAME_LOOK
        # Mostly it is the landmarks that have strayed. A poor face gains by another view even so.
        if changed and not (self._settled and self.is_unchanged(pixels)):
            return True
        self._detected = stamp, now
        return False

    def can_wait(self, longest: float) -> bool:
        """Whether it is known well enough for its next view to come a frame late."""
        return self.mismatched_since is None and min(self._interval, longest) >= _ROUTINE

    def is_unchanged(self, pixels: Pixels) -> bool:
        """Whether the image still shows what the last view did, wherever the landmarks now lie."""
        if self._glimpse is None:
            return False
        around = glimpse(pixels, self.face, _GLIMPSE_DRIFT)
        return best_match(around, self._glimpse[INNER]) >= _UNCHANGED

    def similarity(self, view: View) -> float:
        """How like this track's recent views `view` is."""
        vector = view.sample.vector
        return float(max(self.template @ vector, self._vectors[-1] @ vector))

    def accept(self, stamp: float, pixels: Pixels, face: Detection, view: View) -> None:
        """Take `view` as this person's."""
        similarity = self.similarity(view) if self._vectors else 0.0
        self._settled = view.clear and similarity > _REPEAT and not self._wanted
        self._wanted = max(self._wanted - 1, 0)
        longer = self._interval * (_REPEAT_BACKOFF if self._settled else _BACKOFF)
        self._interval = min(longer, 60.0) if similarity > _SURPRISE else _FIRST_INTERVAL
        self._vectors.append(view.sample.vector)
        self.template = unit(np.sum(self._vectors, axis=0))
        self._last_sight = pixels, face
        self._glimpse, self._embedded, self.mismatched_since = glimpse(pixels, face), stamp, None
        self._detected = stamp, self._glimpse

    def hurry(self) -> None:
        """Bring the next views forward."""
        self._interval = min(self._interval, 2 * _FIRST_INTERVAL)
        self._wanted = _HURRIED_VIEWS

    def report(self, stamp: float, *, photo: bool) -> FaceTrack:
        """The track as the next stages see it at `stamp`. A `photo` stands for a person."""
        visible = self.seen == stamp
        picture = bool(self.liveness.picture) or (self.liveness.left_out and not photo)
        return FaceTrack(
            self.name,
            self._box,
            visible,
            self._opening if visible else 0.0,
            still=picture or (self.liveness.still and not photo),
            picture=picture,
        )

    def _is_due(self, stamp: float, longest: float) -> bool:
        doubted = self.mismatched_since is not None
        interval = min(self._interval, longest if self._settled else longest / 2)
        return doubted or stamp - self._embedded >= interval
