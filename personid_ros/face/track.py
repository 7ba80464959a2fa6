"""What is remembered of one face from frame to frame."""

import math
from collections import deque

import cv2
import numpy as np

from personid_ros.core.encoder import unit
from personid_ros.face.geometry import Detection, aligned_crop
from personid_ros.face.liveness import Liveness
from personid_ros.face.mouth import Mouth
from personid_ros.face.silhouette import Silhouette
from personid_ros.face.view import View
from personid_ros.values import Box, FaceTrack, Floats, Pixels

_SAME_LOOK, _UNCHANGED = 0.88, 0.94  # two people reach 0.9 at best when shifted to fit
_FAR = 75  # pixels
_FIRST_INTERVAL = 0.09
_SURPRISE = 0.75  # a view less like the track than this brings the next ones forward
_OUTLINE_EVERY = 0.15  # seconds
_GLIMPSE_SIDE, _GLIMPSE_DRIFT = 36, 10
_INNER = np.s_[5:-5, 5:-5]  # of a glimpse: its filters are wrong at the edge
_GLIMPSE_CORNER = np.array([[0, 0, 20], [0, 0, 28]], np.float32)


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
        self._box, self._opening = Box(), 0.0
        self._mouth = Mouth()
        self._vectors: deque[Floats] = deque(maxlen=6)
        self._glimpse: Floats | None = None
        self._embedded, self._interval = stamp, _FIRST_INTERVAL
        self._last_sight: tuple[Pixels, Detection] | None = None
        self._silhouette: Silhouette | None = None
        self._outline_found = -math.inf

    @property
    def noticed(self) -> float:
        """When anything of the person last showed."""
        return max(self.seen, self.outlined)

    @property
    def template(self) -> Floats:
        """The mean of its recent embeddings."""
        return unit(np.sum(self._vectors, axis=0))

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

    def needs_view(self, stamp: float, pixels: Pixels, face: Detection, longest: float) -> bool:
        """Whether `face` must be embedded: it is due, or may be someone else's."""
        if self._glimpse is None or self.mismatched_since is not None:
            return True
        if stamp - self._embedded >= min(self._interval, longest):
            return True
        return _best_match(_glimpse(pixels, face), self._glimpse) < _SAME_LOOK

    def is_unchanged(self, pixels: Pixels) -> bool:
        """Whether the image still shows what the last view did, wherever the landmarks now lie."""
        if self._glimpse is None:
            return False
        around = _glimpse(pixels, self.face, _GLIMPSE_DRIFT)
        return _best_match(around, self._glimpse[_INNER]) >= _UNCHANGED

    def similarity(self, view: View) -> float:
        """How like this track's recent views `view` is."""
        vector = view.sample.vector
        return float(max(self.template @ vector, self._vectors[-1] @ vector))

    def accept(self, stamp: float, pixels: Pixels, face: Detection, view: View) -> None:
        """Take `view` as this person's."""
        expected = bool(self._vectors) and self.similarity(view) > _SURPRISE
        self._interval = min(self._interval * 2, 60.0) if expected else _FIRST_INTERVAL
        self._vectors.append(view.sample.vector)
        self._last_sight = pixels, face
        self._glimpse, self._embedded, self.mismatched_since = _glimpse(pixels, face), stamp, None

    def hurry(self) -> None:
        """Bring the next views forward."""
        self._interval = min(self._interval, 2 * _FIRST_INTERVAL)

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


def _glimpse(pixels: Pixels, face: Detection, margin: int = 0) -> Floats:
    """A band-passed thumbnail: a hundredth of an embedding's cost, and enough to see a swap."""
    transform = (face.aligning() - _GLIMPSE_CORNER) * 0.5
    transform[:, 2] += margin
    patch = cv2.warpAffine(pixels, transform, (_GLIMPSE_SIDE + 2 * margin,) * 2)
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 1.3) - cv2.GaussianBlur(grey, (0, 0), 4))


def _best_match(within: Floats, glimpse: Floats) -> float:
    return float(cv2.matchTemplate(within, glimpse, cv2.TM_CCORR_NORMED).max())
