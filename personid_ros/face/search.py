"""Where, at what scale and at what roll to run the detector."""

from collections.abc import Callable

import cv2
import numpy as np

from personid_ros.face.backends import FaceBackend
from personid_ros.face.geometry import Detection
from personid_ros.values import Pixels

Region = tuple[slice, slice]  # rows and columns

EVERYWHERE = slice(0, None), slice(0, None)
MOST_FACES = 12
_QUICK_SIDE = 320
_THOROUGH_SIDES = (640, 960)
_ENLARGED = 1.5
_WINDOW = 128
_FACE_IN_WINDOW = 72
_SAME_PLACE, _SAME_HEAD = 0.35, 1.1
_SMALLEST = 24
_SURE, _SURE_ALONE, _SURE_ON_A_HEAD = 0.65, 0.75, 0.82
_DARKEST, _DIM, _MID_GREY = 12, 75, 115  # grey levels
_LIGHT_SPREAD = 16  # pixels


def quick(backend: FaceBackend, pixels: Pixels, roll: float = 0.0) -> list[Detection]:
    """Search a small copy of the whole image. Far faces can be missed."""
    return _whole(backend, pixels, _QUICK_SIDE, roll, EVERYWHERE)


def thorough(
    backend: FaceBackend, pixels: Pixels, roll: float = 0.0, within: Region = EVERYWHERE
) -> list[Detection]:
    """Search the image for far faces, and for one so close that it needs a margin."""
    height, width = pixels.shape[:2]
    side = int(np.clip(max(height, width) / 2, *_THOROUGH_SIDES))
    far = _whole(backend, pixels, side, roll, within, enlarge_dim=True)
    if any(face.score >= _SURE_ALONE for face in far):
        return far
    size = (width * height) ** 0.5 * 0.95
    return far + _around(backend, pixels, (width / 2, height / 2), size, roll)


def near(
    backend: FaceBackend, pixels: Pixels, face: Detection, roll: float | None = None
) -> Detection | None:
    """Find `face` again close to where it was, at the scale where landmarks are best."""
    roll = face.roll if roll is None else roll
    found = _around(backend, pixels, (face.x, face.y), face.size, roll)
    return min(found, key=face.distance, default=None)


def confirmed(
    backend: FaceBackend,
    pixels: Pixels,
    faces: list[Detection],
    seen: list[Detection],
    straighten: Callable[[Detection], Detection] = lambda face: face,
) -> list[Detection]:
    """Those of `faces` that are new and sure, after a closer look, largest first."""
    fresh: list[Detection] = []
    for face in sorted(faces, key=lambda face: -face.size)[:MOST_FACES]:
        if face.size >= _SMALLEST and is_apart(face, [*seen, *fresh]):
            closer = near(backend, pixels, face)
            best = closer if closer and closer.score >= _SURE else face
            needed = _SURE if closer else _SURE_ALONE
            if not is_apart(best, [*seen, *fresh], _SAME_HEAD):  # it may be a chin or an ear
                needed = _SURE_ON_A_HEAD
            if best.score >= needed and is_apart(best := straighten(best), [*seen, *fresh]):
                fresh.append(best)
    return sorted(fresh, key=lambda face: -face.size)


def is_apart(face: Detection, others: list[Detection], distance: float = _SAME_PLACE) -> bool:
    """Whether `face` is not just one of `others` found again."""
    return all(face.distance(other) > distance for other in others)


def _whole(
    backend: FaceBackend,
    pixels: Pixels,
    side: int,
    roll: float,
    within: Region,
    *,
    enlarge_dim: bool = False,
) -> list[Detection]:
    """Search a region of the image, which is shrunk if need be to a longer side of `side`."""
    longer, step = max(pixels.shape[:2]), max(pixels.shape[:2]) // 40 + 1
    dim = backend.needs_even_light and pixels[::step, ::step].mean() < _DIM
    scale = min(1.0, side / longer)
    if dim and enlarge_dim:  # a small, dim face has too little detail for the finest level
        scale = min(_ENLARGED, _THOROUGH_SIDES[1] / longer)
    pixels, corner = pixels[within], (within[1].start, within[0].start)
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    small = np.asarray(cv2.resize(pixels, size), np.uint8)
    if dim:
        small = _evenly_lit(small)
    centre, shift = (np.array(size) - 1) / 2, np.zeros(2)
    if roll:
        turn = cv2.getRotationMatrix2D(centre.tolist(), roll, 1)
        width, height = (np.abs(turn[:, :2]) @ size).round().astype(int).tolist()
        shift = (np.array([width, height]) - 1) / 2 - centre
        turn[:, 2] += shift
        small, size = np.asarray(cv2.warpAffine(small, turn, (width, height))), (width, height)
    padded = cv2.copyMakeBorder(small, 0, -size[1] % 32, 0, -size[0] % 32, cv2.BORDER_CONSTANT)
    return [
        face.moved(1, *(-shift).tolist()).turned(roll, *centre.tolist()).moved(1 / scale, *corner)
        for face in backend.detect(np.asarray(padded, np.uint8))
    ]


def _around(
    backend: FaceBackend, pixels: Pixels, centre: tuple[float, float], size: float, roll: float
) -> list[Detection]:
    scale = _FACE_IN_WINDOW / size
    left, top = centre[0] - _WINDOW / 2 / scale, centre[1] - _WINDOW / 2 / scale
    transform = np.array([[scale, 0, -left * scale], [0, scale, -top * scale]])
    if roll:
        transform = transform @ np.vstack([cv2.getRotationMatrix2D(centre, roll, 1), [0, 0, 1]])
    window = np.asarray(cv2.warpAffine(pixels, transform, (_WINDOW, _WINDOW)), np.uint8)
    if backend.needs_even_light:
        window = _evenly_lit(window)
    found = backend.detect(window)
    return [face.moved(1 / scale, left, top).turned(roll, *centre) for face in found]


def _evenly_lit(pixels: Pixels) -> Pixels:
    """Divide by the local brightness: in shadow, a detector puts the landmarks on the lit side."""
    height, width = pixels.shape[:2]
    coarse = cv2.resize(pixels, (width // 4 + 1, height // 4 + 1))
    light = cv2.GaussianBlur(cv2.cvtColor(coarse, cv2.COLOR_BGR2GRAY), (0, 0), _LIGHT_SPREAD / 4)
    lighting = cv2.resize(cv2.merge([np.maximum(light, _DARKEST)] * 3), (width, height))
    return np.asarray(cv2.divide(pixels, lighting, scale=_MID_GREY), np.uint8)
