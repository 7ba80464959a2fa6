"""The fusion paper's face recogniser: local block DCT, and nearest neighbours."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from personid_ros.core.encoder import unit
from personid_ros.face.classic import ClassicFaces
from personid_ros.scoring.knn import Matcher, Scores, with_rest
from personid_ros.values import Floats, Gallery, Pixels

_INNER = np.s_[16:108, 12:100]  # of an aligned crop: little hair and little background
_BLOCK, _BLOCKS = 8, 8
_ROWS, _COLUMNS = [0, 1, 2, 1, 0], [1, 0, 0, 1, 2]  # the zigzag, after the block's mean
_DCT = np.asarray(cv2.dct(np.eye(_BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS)).T


class BlockDct(ClassicFaces):
    """Ekenel's local appearance features, on the faces that the classic detector finds."""

    backend = "paper"
    key = "block-dct-3"
    marks_faintness = False
    same_track = 0.62

    def encode(self, data: NDArray[Any]) -> Floats:
        """Five DCT coefficients of each 8x8 block, normalised block by block."""
        grey = cv2.cvtColor(data[_INNER], cv2.COLOR_BGR2GRAY)
        small = cv2.resize(grey, (_BLOCK * _BLOCKS,) * 2, interpolation=cv2.INTER_AREA)
        blocks = small.reshape(_BLOCKS, _BLOCK, _BLOCKS, _BLOCK).swapaxes(1, 2).astype(np.float32)
        return unit(unit((_DCT @ blocks @ _DCT.T)[:, :, _ROWS, _COLUMNS]).ravel())

    def assess(self, crop: Pixels) -> tuple[Floats, float]:
        """The paper has no measure of how faint a face is."""
        return self.encode(crop), 0.0


class NearestNeighbour(Matcher):
    """A person's score is the cosine to their nearest template, with no correction."""

    def set_gallery(self, gallery: Gallery) -> None:
        """Index everyone's templates."""
        super().set_gallery(gallery)
        if self._people:
            templates = gallery.templates[self._encoder.key]
            self._owners = [gallery.people[owner].person_id for owner in templates.owners]
            self._index = NearestNeighbors(n_neighbors=len(self._owners), metric="cosine")
            self._index.fit(templates.vectors)

    def _scores(self, vector: Floats, speech: Sequence[Floats]) -> Scores:
        if not self._people:
            return {}, {}
        (distances,), (rows,) = self._index.kneighbors(vector[None])
        scores: dict[str, float] = {}
        for distance, row in zip(distances.tolist(), rows.tolist(), strict=True):
            scores.setdefault(self._owners[row], 1 - distance)
        return with_rest(scores)
