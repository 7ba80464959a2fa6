"""The classic back end: a cascade finds faces, and Gabor jets describe them."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.data import lbp_frontal_face_cascade_filename

from personid_ros.core.encoder import unit, with_faintness
from personid_ros.face.gabor import gabor_jets, spatial_pattern
from personid_ros.face.geometry import FACE_IN_CROP, LANDMARKS, Detection, aligned_crop, alignment
from personid_ros.face.landmarks import LandmarkModel
from personid_ros.scoring.fitted import FACE_WHITENING, LANDMARK_MODEL
from personid_ros.scoring.whitening import Whitening
from personid_ros.values import Floats, Modality, Pixels

# Where the five landmarks usually lie in the cascade's box.
_IN_BOX = np.array(
    [[0.31, 0.385], [0.69, 0.385], [0.5, 0.606], [0.335, 0.76], [0.665, 0.76]], np.float32
)
_LEAST_SCORE = 0.3
# From sound photos: the weight at which both signs of a fault vary alike, and their lowest sum.
_LIKENESS_WEIGHT, _CLEAR = 1.7, 1.0


class ClassicFaces:
    """It needs no download, and finds only faces that are nearly frontal."""

    modality: Modality = "face"
    backend = "classic"
    key = "gabor-3"
    same_setting = 0.1
    marks_faintness = True
    same_track = 0.45
    misreads_turned_faces = False
    clear_score = 0.85
    needs_even_light = False

    def __init__(self) -> None:
        """Load scikit-image's cascade into OpenCV, which runs it four times as fast."""
        text = Path(lbp_frontal_face_cascade_filename()).read_text(encoding="ascii")
        text = text.replace("featuhreParams", "featureParams")  # misspelt in that copy
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._cascade = cv2.CascadeClassifier()
        self._cascade.read(storage.getFirstTopLevelNode())
        self._landmarks = LandmarkModel(LANDMARK_MODEL)
        self._whitening = Whitening(FACE_WHITENING)
        self._mean_pattern = self._pattern(self._whitening.mean)

    def detect(self, pixels: Pixels) -> list[Detection]:
        """Find frontal faces, and place their landmarks."""
        grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        boxes = self._cascade.detectMultiScale(grey, scaleFactor=1.13, minNeighbors=2)
        faces = (self._fitted(grey, _IN_BOX * box[2] + box[:2]) for box in np.asarray(boxes, "f"))
        return [face for face in faces if face]

    def encode(self, data: NDArray[Any]) -> Floats:
        """The crop's whitened Gabor jets."""
        return self.assess(data)[0]

    def assess(self, crop: Pixels) -> tuple[Floats, float]:
        """A fault moves the jets far from the mean face's, or hides the pattern of all faces."""
        jets = gabor_jets(self._realigned(crop))
        offset = self._whitening.shrunk(jets - self._whitening.mean)
        likeness = self._pattern(jets) @ self._mean_pattern
        faint = max(float(np.linalg.norm(offset) - _LIKENESS_WEIGHT * likeness) - _CLEAR, 0.0)
        return with_faintness(unit(offset), faint), faint

    def _realigned(self, crop: Pixels) -> Pixels:
        """A stored crop may be another detector's, and jets are sensitive to the difference."""
        landmarks, score = self._landmarks.fit(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), LANDMARKS)
        return aligned_crop(crop, alignment(landmarks)) if score >= _LEAST_SCORE else crop

    def _pattern(self, jets: Floats) -> Floats:
        return unit(self._whitening.shrunk(spatial_pattern(jets)))

    def _fitted(self, grey: NDArray[Any], guess: Floats) -> Detection | None:
        landmarks, score = self._landmarks.fit(grey, guess)
        if score < _LEAST_SCORE:
            return None
        side = FACE_IN_CROP / float(np.linalg.norm(alignment(landmarks)[0, :2]))
        x, y = landmarks[:3].mean(axis=0).tolist()
        return Detection(x, y, side * 0.87, side * 1.15, landmarks, score)
