"""What is remembered of one face from frame to frame."""

from collections import deque

import cv2
import numpy as np

from personid_ros.core.encoder import unit
from personid_ros.face.geometry import Detection, aligned_crop
from personid_ros.face.mouth import Mouth
from personid_ros.face.view import View
from personid_ros.values import Box, FaceTrack, Floats, Pixels

_SAME_LOOK, _UNCHANGED = 0.88, 0.94  # two people reach 0.9 at best when shifted to fit
_FAR = 75  # pixels
_FIRST_INTERVAL = 0.09
_SURPRISE = 0.75  # a view less like the track than this brings the next ones forward
_GLIMPSE_SIDE, _GLIMPSE_DRIFT = 36, 10
_INNER = np.s_[5:-5, 5:-5]  # of a glimpse: its filters are wrong at the edge
_GLIMPSE_CORNER = np.array([[0, 0, 20], [0, 0, 28]], np.float32)


class Track:
    """A face's place, its recent embeddings, and when it needs another."""

    def __init__(self, name: str, stamp: float, face: Detection) -> None:
        """Start a track at `face`."""
        self.name = name
        self.face = face
        self.seen = self.arrived = stamp
        self.mismatched_since: float | None = None
        self.behind: Track | None = None  # whom it went out of sight next to
        self.crops: deque[Pixels] = deque(maxlen=3)  # the latest, while it is far
        self._box, self._opening = Box(), 0.0
        self._mouth = Mouth()
        self._vectors: deque[Floats] = deque(maxlen=6)
        self._glimpse: Floats | None = None
        self._embedded, self._interval = stamp, _FIRST_INTERVAL

    def follow(self, stamp: float, pixels: Pixels, face: Detection) -> None:
        """Move to `face`."""
        self.face, self.seen, self._box = face, stamp, face.box(pixels)
        self.behind = None
        transform = face.aligning()
        self._opening = self._mouth.opening(stamp, pixels, transform)
        if face.size < _FAR:
            self.crops.append(aligned_crop(pixels, transform))
        else:
            self.crops.clear()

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
        mean = unit(np.sum(self._vectors, axis=0))
        return float(max(mean @ view.sample.vector, self._vectors[-1] @ view.sample.vector))

    def accept(self, stamp: float, pixels: Pixels, face: Detection, view: View) -> None:
        """Take `view` as this person's."""
        expected = bool(self._vectors) and self.similarity(view) > _SURPRISE
        self._interval = min(self._interval * 2, 60.0) if expected else _FIRST_INTERVAL
        self._vectors.append(view.sample.vector)
        self._glimpse, self._embedded, self.mismatched_since = _glimpse(pixels, face), stamp, None

    def hurry(self) -> None:
        """Bring the next views forward."""
        self._interval = min(self._interval, 2 * _FIRST_INTERVAL)

    def report(self, stamp: float) -> FaceTrack:
        """The track as the next stages see it at `stamp`."""
        visible = self.seen == stamp
        return FaceTrack(self.name, self._box, visible, self._opening if visible else 0.0)


def _glimpse(pixels: Pixels, face: Detection, margin: int = 0) -> Floats:
    """A band-passed thumbnail: a hundredth of an embedding's cost, and enough to see a swap."""
    transform = (face.aligning() - _GLIMPSE_CORNER) * 0.5
    transform[:, 2] += margin
    patch = cv2.warpAffine(pixels, transform, (_GLIMPSE_SIDE + 2 * margin,) * 2)
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 1.3) - cv2.GaussianBlur(grey, (0, 0), 4))


def _best_match(within: Floats, glimpse: Floats) -> float:
    return float(cv2.matchTemplate(within, glimpse, cv2.TM_CCORR_NORMED).max())
