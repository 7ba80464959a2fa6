"""The neural back end: YuNet finds faces, and SFace embeds them."""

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

    def __init__(self, options: RuntimeOptions) -> None:
        """Load both models, or raise `ModelError`."""
        self._yunet = Network(model_path(YUNET), options, rewrite="any_input_size")
        self._sface = Network(model_path(SFACE), options, rewrite="plain_floats")

    def detect(self, pixels: Pixels) -> list[Detection]:
        """Find faces in an image whose sides are multiples of 32."""
        outputs = self._yunet(_planes(pixels))
        rows = np.concatenate(
            [
                _decoded(outputs[level :: len(_STRIDES)], stride, pixels.shape[1] // stride)
                for level, stride in enumerate(_STRIDES)
            ]
        )
        corners = np.column_stack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, 2:4]])
        kept = cv2.dnn.NMSBoxes(corners.tolist(), rows[:, 14].tolist(), _MIN_SCORE, _MAX_OVERLAP)
        return [
            Detection(x, y, width, height, row[4:14].reshape(5, 2), float(row[14]), own_box=True)
            for row in rows[list(kept)]
            for x, y, width, height in [row[:4].tolist()]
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
    return pixels.transpose(2, 0, 1)[None].astype(np.float32, order="C")


def _decoded(outputs: list[Floats], stride: int, columns: int) -> Floats:
    """One pyramid level's likely faces, as rows of centre, size, landmarks and score."""
    face, thing, boxes, points = (output[0] for output in outputs)
    squared = (face * thing).ravel()
    (cells,) = (squared > _MIN_SCORE**2).nonzero()
    rows = np.empty((len(cells), 15), np.float32)
    if len(cells):
        origin = np.column_stack([cells % columns, cells // columns])
        rows[:, :2] = (boxes[cells, :2] + origin) * stride
        rows[:, 2:4] = np.exp(boxes[cells, 2:]) * stride
        rows[:, 4:14] = (points[cells].reshape(-1, 5, 2) + origin[:, None]).reshape(-1, 10) * stride
        rows[:, 14] = np.sqrt(squared[cells])
    return rows
