"""Follows a head and shoulders by their colours, while the face cannot be seen."""

import cv2
import numpy as np
from numpy.typing import NDArray

from personid_ros.face.geometry import Detection, quarter_turn
from personid_ros.values import Floats, Pixels

_CELLS = 10  # to a face's size
_SEARCH = 5  # cells each way
_SIDE, _ORIGIN = 42, 21 + 16j  # of the grid, and the face's centre in it
_Y, _X = (np.mgrid[:_SIDE, :_SIDE] + 0.5 - [[[_ORIGIN.imag]], [[_ORIGIN.real]]]) / _CELLS
# The parts of an upright person, in face sizes.
_HEAD = np.flatnonzero(np.hypot(_X / 0.4, _Y / 0.55) < 1)
_WITH_HAIR = np.flatnonzero(np.hypot(_X / 0.52, (_Y + 0.1) / 0.7) < 1)
_SHOULDERS = np.flatnonzero((_Y > 0.65) & (_Y < 1.5) & (abs(_X) < np.minimum(_Y, 1.0)))
_BESIDE = np.flatnonzero((abs(_X) > 0.9) & (abs(_X) < 1.5) & (_Y > -1.0) & (_Y < 0.3))
_ABOVE = np.flatnonzero((abs(_X) < 0.9) & (_Y > -1.1) & (_Y < -1.0))
_STEPS = sorted(np.ndindex(2 * _SEARCH + 1, 2 * _SEARCH + 1), key=lambda s: np.ptp([*s, _SEARCH]))
_SHIFTS: NDArray[np.int_] = np.array(_STEPS) - _SEARCH  # down and across, the smallest first
_OFFSETS: NDArray[np.int_] = _SHIFTS[:, 0] * _SIDE + _SHIFTS[:, 1]

_SAME_COLOUR = 10.0  # CIE76 distance
_USUAL = 0.08  # the share of a region that must have a colour, for it to be one of its colours
_FEWEST_CELLS = 10
_SHOULDERS_KEPT, _HEAD_KEPT = 0.65, 0.6  # shares of their cells
_ONE_COLOUR = 0.8
_OUTSIDE = 1e3  # a colour that is like no other


class Silhouette:
    """The colours of a person, and of what is behind them, when their face was last seen."""

    def __init__(self, pixels: Pixels, face: Detection) -> None:
        """Only shoulders that stand out from the background can show that someone is there."""
        colours, inside = _sample(pixels, face)
        self._background = colours[_BESIDE[inside[_BESIDE]]][::2]
        shoulders, head = (part[inside[part]] for part in (_SHOULDERS, _WITH_HAIR))
        self._shoulders = shoulders[_share(colours[shoulders], self._background) < _USUAL]
        self._clothes, self._head = colours[self._shoulders], colours[head][::2]

    def find(self, pixels: Pixels, face: Detection) -> Detection | None:
        """Where the face would be, if both head and shoulders are near where `face` was."""
        if min(len(self._shoulders), len(self._background)) < _FEWEST_CELLS:
            return None
        colours, inside = _sample(pixels, face)
        change = colours[self._shoulders + _OFFSETS[:, None]] - self._clothes
        shoulders = (np.linalg.norm(change, axis=2) < _SAME_COLOUR).mean(axis=1)
        if shoulders.max() < _SHOULDERS_KEPT:
            return None
        heads = _HEAD + _OFFSETS[:, None]
        near = np.unique(heads)
        theirs = np.zeros(len(colours), bool)
        behind = _share(colours[near], self._background)
        theirs[near] = _share(colours[near], self._head) > 2 * behind
        head = theirs[heads].mean(axis=1)
        best = int((np.round(shoulders + head / 2, 1) * (shoulders >= _SHOULDERS_KEPT)).argmax())
        if head[best] < _HEAD_KEPT and not _stands_out(colours, inside, _OFFSETS[best]):
            return None
        if not _has_edge(colours, inside, _OFFSETS[best]):
            return None
        shift = complex(*_SHIFTS[best][::-1]) * _cell(face)
        return face.moved(1, shift.real, shift.imag)


def _sample(pixels: Pixels, face: Detection) -> tuple[Floats, NDArray[np.bool_]]:
    """The L*a*b* colour of each cell around `face`, and whether it lies in the image."""
    centre, step = complex(face.x, face.y), _cell(face) / 2
    corner = centre - (2 * _ORIGIN - 0.5 - 0.5j) * step
    to_image = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(pixels, to_image, (2 * _SIDE,) * 2, flags=flags).astype(np.float32)
    cells = cv2.resize(fine / 255, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    at = centre + (_X + 1j * _Y).ravel() * _CELLS * _cell(face)
    down, across = np.array(pixels.shape[:2]) / 2
    inside = (abs(at.real - across) < across - abs(step)) & (abs(at.imag - down) < down - abs(step))
    colours = cv2.cvtColor(cells, cv2.COLOR_BGR2Lab).reshape(-1, 3)
    return np.where(inside[:, None], colours, _OUTSIDE).astype(np.float32), inside


def _cell(face: Detection) -> complex:
    """One cell to the person's right, in the image."""
    return complex(face.size / _CELLS * 1j ** (quarter_turn(face.roll) // 90))


def _share(colours: Floats, region: Floats) -> Floats:
    """For each colour, the share of `region` that has it."""
    # Not SciPy's `cdist`, whose import would slow the start of `face_id`.
    squared = (colours**2).sum(axis=1)[:, None] + (region**2).sum(axis=1) - 2 * colours @ region.T
    return np.asarray((squared < _SAME_COLOUR**2).sum(axis=1) / max(len(region), 1))


def _has_edge(colours: Floats, inside: NDArray[np.bool_], offset: int) -> bool:
    """A bare wall may have a person's colours, but they change smoothly."""
    cells = np.concatenate([_WITH_HAIR, _SHOULDERS]) + offset
    cells = cells[inside[cells - 1] & inside[cells + 1]]
    steps = np.linalg.norm(colours[cells + 1] + colours[cells - 1] - 2 * colours[cells], axis=1)
    return bool(steps.max(initial=0.0) > _SAME_COLOUR)


def _stands_out(colours: Floats, inside: NDArray[np.bool_], offset: int) -> bool:
    """The back of a head, or a hood, may have a colour that did not show from the front."""
    head, around = _HEAD + offset, np.concatenate([_BESIDE, _ABOVE]) + offset
    colour = np.median(colours[head], axis=0, keepdims=True)
    return bool(
        inside[head].all()
        and _share(colour, colours[head]) > _ONE_COLOUR
        and _share(colour, colours[around[inside[around]]]) < _USUAL
    )
