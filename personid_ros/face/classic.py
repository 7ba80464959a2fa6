"""The classic back end: a cascade finds faces, and Gabor jets describe them."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.data import lbp_frontal_face_cascade_filename

from personid_ros.core.encoder import unit, with_faintness
from personid_ros.face.gabor import gabor_jets, spatial_pattern
from personid_ros.face.geometry import LANDMARKS, Detection, alignment
from personid_ros.scoring.fitted import FACE_WHITENING, MEAN_FACE
from personid_ros.scoring.whitening import Whitening
from personid_ros.values import Floats, Modality, Pixels

# Where the five landmarks usually lie in the cascade's box.
_IN_BOX = np.array(
    [[0.31, 0.385], [0.69, 0.385], [0.5, 0.606], [0.335, 0.76], [0.665, 0.76]], np.float32
)
_TO_PATCH = np.array([[0.5, 0, -10], [0, 0.5, -16], [0, 0, 1]], np.float32)
_PATCH_SIZE = (36, 38)
_FIT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)
_MOST_WARP = 0.5
# From sound photos: the weight at which both signs of a fault vary alike, and their lowest sum.
_LIKENESS_WEIGHT, _CLEAR = 1.7, 1.0


class ClassicFaces:
    """It needs no download, and finds only faces that are nearly frontal."""

    modality: Modality = "face"
    backend = "classic"
    key = "gabor-2"
    same_setting = 0.1
    marks_faintness = True
    same_track = 0.45
    misreads_turned_faces = False
    clear_score = 0.7
    needs_even_light = False

    def __init__(self) -> None:
        """Load scikit-image's cascade into OpenCV, which runs it four times as fast."""
        text = Path(lbp_frontal_face_cascade_filename()).read_text(encoding="ascii")
        text = text.replace("featuhreParams", "featureParams")  # misspelt in that copy
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._cascade = cv2.CascadeClassifier()
        self._cascade.read(storage.getFirstTopLevelNode())
        self._mean_face = np.load(MEAN_FACE)
        self._whitening = Whitening(FACE_WHITENING)
        self._mean_pattern = self._pattern(self._whitening.mean)

    def detect(self, pixels: Pixels) -> list[Detection]:
        """Find frontal faces, and place their landmarks by fitting the mean face."""
        grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        boxes = self._cascade.detectMultiScale(grey, scaleFactor=1.13, minNeighbors=2)
        faces = (self._fitted(grey, _IN_BOX * box[2] + box[:2]) for box in np.asarray(boxes, "f"))
        return [face for face in faces if face]

    def encode(self, data: NDArray[Any]) -> Floats:
        """The crop's whitened Gabor jets."""
        return self.assess(data)[0]

    def assess(self, crop: Pixels) -> tuple[Floats, float]:
        """A fault moves the jets far from the mean face's, or hides the pattern of all faces."""
        jets = gabor_jets(crop)
        offset = self._whitening.shrunk(jets - self._whitening.mean)
        likeness = self._pattern(jets) @ self._mean_pattern
        faint = max(float(np.linalg.norm(offset) - _LIKENESS_WEIGHT * likeness) - _CLEAR, 0.0)
        return with_faintness(unit(offset), faint), faint

    def _pattern(self, jets: Floats) -> Floats:
        return unit(self._whitening.shrunk(spatial_pattern(jets)))

    def _fitted(self, grey: NDArray[Any], guess: Floats) -> Detection | None:
        to_patch = _TO_PATCH @ np.vstack([alignment(guess), np.array([0, 0, 1], np.float32)])
        margin = 8
        to_patch[:2, 2] += margin
        size = (_PATCH_SIZE[0] + 2 * margin, _PATCH_SIZE[1] + 2 * margin)
        patch = _relief(cv2.warpAffine(grey, to_patch[:2], size, borderMode=cv2.BORDER_REPLICATE))
        start = np.array([[1, 0, margin], [0, 1, margin]], np.float32)
        try:
            match, warp = cv2.findTransformECC(
                self._mean_face, patch, start, cv2.MOTION_AFFINE, _FIT
            )
        except cv2.error:  # it diverges on what is no face
            return None
        if np.abs(warp[:, :2] - np.eye(2)).max() > _MOST_WARP:  # or it settles on nonsense
            return None
        back = np.linalg.inv(to_patch)[:2, :2], np.linalg.inv(to_patch)[:2, 2]
        in_patch = cv2.transform(LANDMARKS[None], _TO_PATCH[:2])
        landmarks = np.asarray(cv2.transform(in_patch, warp)[0] @ back[0].T + back[1], np.float32)
        side = 2.6 * float(np.linalg.norm(landmarks[1] - landmarks[0]))
        x, y = landmarks[:3].mean(axis=0).tolist()
        return Detection(x, y, side * 0.87, side * 1.15, landmarks, (1 + match) / 2)


def mean_face(crops: list[Pixels]) -> Floats:
    """The average relief of aligned crops and their mirror images."""
    greys = [cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY) for crop in crops]
    reliefs = [_relief(cv2.resize(grey, None, fx=0.5, fy=0.5))[16:54, 10:46] for grey in greys]
    mean = np.mean(reliefs, axis=0)
    return np.asarray((mean + mean[:, ::-1]) / 2, np.float32)


def _relief(grey: NDArray[Any]) -> Floats:
    """Each pixel against its surroundings, which takes out most of the lighting."""
    levels = grey.astype(np.float32)
    return np.asarray(np.tanh(2 * (levels / (cv2.GaussianBlur(levels, (0, 0), 4) + 4) - 1)))
