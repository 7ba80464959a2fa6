"""The neural back end: YuNet finds faces, and SFace embeds them."""

import math
import platform
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from personid_ros.core.encoder import unit, with_faintness
from personid_ros.face.geometry import Detection
from personid_ros.models.catalog import SFACE, YUNET
from personid_ros.models.download import model_path
from personid_ros.models.options import RuntimeOptions
from personid_ros.models.runtime import Network
from personid_ros.values import Floats, Modality, Pixels

_STRIDES = (8, 16, 32)
_MIN_SCORE = 0.5
_LEAST_LOGIT = -math.log(_MIN_SCORE**-2 - 1)
_MAX_OVERLAP = 0.3
_CLEAR, _BLANK = 13.0, 6.0  # lengths of SFace's output


class NeuralFaces:
    """YuNet and SFace on onnxruntime."""

    modality: Modality = "face"
    backend = "neural"
    key = "sface-2021dec-2"
    same_setting = 0.1
    marks_faintness = True
    same_track = 0.5
    misreads_turned_faces = True
    clear_score = 0.85
    needs_even_light = True

    def __init__(self, options: RuntimeOptions, *, int8: bool = False) -> None:
        """Load both models, or raise `ModelError`."""
        self._yunet = Network(model_path(YUNET), options, rewrite="one_head")
        # Elsewhere int8 has not been measured, and other providers lack its operator.
        gains = options.provider == "CPUExecutionProvider" and platform.machine() == "x86_64"
        rewrite = "int8_products" if int8 and gains else "plain_floats"
        self._sface = Network(model_path(SFACE), options, rewrite=rewrite)

    def detect(self, pixels: Pixels) -> list[Detection]:
        """Find faces in an image whose sides are multiples of 32."""
        (rows,) = self._yunet(_planes(pixels))
        # A score is the geometric mean of two probabilities, so neither can be below its square.
        (cells,) = (np.minimum(rows[:, 0], rows[:, 1]) > _LEAST_LOGIT).nonzero()
        likely, grid = rows[cells], _grid(*pixels.shape[:2])[cells]
        origins, strides = grid[:, :2], grid[:, 2:]
        scores = ((1 + np.exp(-likely[:, :2])).prod(axis=1) ** -0.5).tolist()
        centres, sizes = likely[:, 2:4] * strides + origins, np.exp(likely[:, 4:6]) * strides
        boxes = np.hstack([centres - sizes / 2, sizes]).tolist()
        return [
            Detection(x, y, width, height, landmarks, scores[n], own_box=True)
            for n in cv2.dnn.NMSBoxes(boxes, scores, _MIN_SCORE, _MAX_OVERLAP)
            for x, y, width, height in [centres[n].tolist() + sizes[n].tolist()]
            for landmarks in [likely[n, 6:].reshape(5, 2) * strides[n] + origins[n]]
        ]

    def encode(self, data: NDArray[Any]) -> Floats:
        """Embed an aligned crop."""
        return self.assess(data)[0]

    def assess(self, crop: Pixels) -> tuple[Floats, float]:
        """SFace's output is the shorter, the less it finds in a crop."""
        output = self._sface(_planes(crop[:, :, ::-1]))[0][0]
        faint = max(_CLEAR - float(np.linalg.norm(output)), 0.0) / (_CLEAR - _BLANK)
        return with_faintness(unit(output), faint), faint


def _planes(pixels: Pixels) -> Floats:
    return np.array([cv2.split(pixels)], np.float32)


@lru_cache(maxsize=8)
def _grid(height: int, width: int) -> Floats:
    """The x, y and stride of each of YuNet's cells."""
    levels = [
        np.column_stack([x.ravel(), y.ravel(), np.full(x.size, stride)])
        for stride in _STRIDES
        for y, x in [np.mgrid[:height:stride, :width:stride]]
    ]
    return np.concatenate(levels).astype(np.float32)
