"""Compares a face with an earlier patch of it, as if it were flat.

A print looks the same from anywhere, up to a homography and the lighting. A head does not: its
eyes and lips move, and its nose shifts against its cheeks when it turns.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from personid_ros.face.geometry import Detection
from personid_ros.values import Floats, Pixels

# The patch runs from brows to chin, at 0.6 of an aligned crop's scale, and holds no background.
_SCALE, _CORNER, _SIDE = 0.6, np.array([[0, 0, 19], [0, 0, 32]]), 44
_CENTRE = np.array([_SIDE / 2, _SIDE / 2, 1])
_SEARCHED = 68  # pixels square, around the patch
_FINE, _COARSE = 1.0, 3.0  # sigmas of the band that is compared: above noise, below shading
_BLACK_LEVEL = 12  # keeps the logarithm of a dark pixel from being all noise
_UNTIL = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS
_ROUGHLY, _CLOSELY = (_UNTIL, 10, 1e-2), (_UNTIL, 30, 2e-5)
_ALL = np.empty((0, 0), np.uint8)  # no mask
_BLOCK, _STRIDE = 12, 6
_RESAMPLING = 0.01  # of a block's energy: the error that aligning a noiseless print leaves
_RIM = 3  # pixels
_INNER, _RESEMBLES = np.s_[4:-4, 4:-4], 0.6


@dataclass(frozen=True)
class Comparison:
    """What differs between two patches. Errors are shares of a patch's energy.

    `place` is the homography from the patch to the image, and `match` is the correlation.
    `deformation` is the error that local shifts explain, over the error that they do not.
    `rim_error` is that of the worst stretch of the edge, where anything in front must come in.
    `least_error` is that of the fifth of the face that has changed least.
    """

    place: Floats
    match: float
    deformation: float
    rim_error: float
    least_error: float


def patch_centre(place: Floats) -> Floats:
    """Where the middle of a patch lies in the image."""
    centre = place @ _CENTRE
    return np.asarray(centre[:2] / centre[2], np.float32)


class Appearance:
    """The detail of one face in one frame, without the lighting."""

    def __init__(self, pixels: Pixels, face: Detection) -> None:
        """Cut out the face, and a margin in which to align it. It is `whole` if in the frame."""
        to_patch = np.vstack([(face.aligning() - _CORNER) * _SCALE, [0, 0, 1]])
        zoom = float(np.hypot(*to_patch[0, :2]))
        self.place = np.linalg.inv(to_patch).astype(np.float32)
        centre, reach = patch_centre(self.place), _SIDE / 2 / zoom
        self.whole = bool(
            (centre > reach).all() and (centre < np.subtract(pixels.shape[1::-1], reach)).all()
        )
        # Whole pixels are averaged first, so that a near face costs no more than a far one.
        step = max(int(0.5 / zoom), 1)
        side = round(_SEARCHED / zoom / step)
        left, top = np.round(centre - side * step / 2).tolist()
        middle = (side * step - 1) / 2
        cut = cv2.getRectSubPix(pixels, (side * step,) * 2, (left + middle, top + middle))
        grey = cv2.cvtColor(cut, cv2.COLOR_BGR2GRAY).astype(np.float32)
        binned = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA)
        small = cv2.warpAffine(
            cv2.GaussianBlur(binned, (0, 0), _FINE / zoom / step),
            np.eye(2, 3) * zoom * step,
            (_SEARCHED, _SEARCHED),
            borderMode=cv2.BORDER_REPLICATE,
        )
        levels = cv2.log(small + _BLACK_LEVEL)
        self._detail = levels - cv2.GaussianBlur(levels, (0, 0), _COARSE)
        x, y = left + (step - 1) / 2, top + (step - 1) / 2
        self._to_image = np.array([[1 / zoom, 0, x], [0, 1 / zoom, y], [0, 0, 1]])
        self._warp = np.linalg.inv(to_patch @ self._to_image).astype(np.float32)
        self.patch = self._patch_at(self._warp)

    def resembles(self, earlier: Floats) -> bool:
        """Whether `compare` is worth its cost, going by the best plain shift."""
        around = cv2.matchTemplate(self.patch, earlier[_INNER], cv2.TM_CCORR_NORMED)
        return bool(around.max() > _RESEMBLES)

    def compare(self, earlier: Floats) -> Comparison | None:
        """Lay this face over an `earlier` one's `patch`. None if they do not fit at all."""
        warp = self._warp.copy()
        try:
            # The landmarks may be several pixels out, and a homography converges only from near.
            _, warp[:2] = cv2.findTransformECC(
                earlier, self._detail, warp[:2].copy(), cv2.MOTION_AFFINE, _ROUGHLY, _ALL, 3
            )
            _, fitted = cv2.findTransformECC(
                earlier, self._detail, warp, cv2.MOTION_HOMOGRAPHY, _CLOSELY, _ALL, 1
            )
        except cv2.error:  # its way of saying that they do not fit
            return None
        return self.compare_at(earlier, self._to_image @ fitted)

    def compare_at(self, earlier: Floats, place: Floats) -> Comparison:
        """Compare an `earlier` patch with what is now at `place`."""
        now = self._patch_at(np.linalg.solve(self._to_image, place).astype(np.float32))
        shifted, rest, energy = _block_errors(earlier, now)
        ratios = shifted / (rest + np.median(rest) + _RESAMPLING * energy)
        return Comparison(
            place,
            float(cv2.matchTemplate(now, earlier, cv2.TM_CCOEFF_NORMED)[0, 0]),
            float(np.sort(ratios)[-3]),  # blocks overlap, so one odd spot shows in two
            _rim_error(earlier, now),
            float(np.sort(shifted + rest)[len(rest) // 5] / energy),
        )

    def _patch_at(self, warp: Floats) -> Floats:
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpPerspective(self._detail, warp, (_SIDE, _SIDE), flags=flags))


def _block_errors(before: Floats, now: Floats) -> tuple[Floats, Floats, float]:
    """For each block, the squared error that a shift explains, and the rest; and the mean energy.

    It is one Lucas-Kanade step, with gain, blur and offset as nuisance terms.
    """
    mean = (before + now) / 2
    shift = [cv2.Sobel(mean, -1, 1, 0), cv2.Sobel(mean, -1, 0, 1)]
    planes = np.dstack([*shift, mean, cv2.Laplacian(mean, -1), np.ones_like(mean), now - before])
    windows = sliding_window_view(planes[1:-1, 1:-1], (_BLOCK, _BLOCK), (0, 1))
    blocks = windows[::_STRIDE, ::_STRIDE].reshape(-1, planes.shape[2], _BLOCK**2).astype(float)
    gram = blocks @ blocks.transpose(0, 2, 1) + 1e-9 * np.eye(planes.shape[2])

    def residual(first: int) -> Floats:
        terms, target = gram[:, first:-1, first:-1], gram[:, first:-1, -1:]
        return np.asarray(gram[:, -1, -1] - (np.linalg.solve(terms, target) * target).sum((1, 2)))

    rest = residual(0)
    return residual(len(shift)) - rest, rest, float(gram[:, 2, 2].mean())


def _rim_error(before: Floats, now: Floats) -> float:
    squared = (now * (before.std() / (now.std() + 1e-9)) - before) ** 2
    edges = squared[:_RIM], squared[-_RIM:], squared.T[:_RIM], squared.T[-_RIM:]
    stretches = sliding_window_view(np.mean(edges, axis=1), _BLOCK, axis=1).mean(axis=2)
    return float(stretches.max() / (before.var() + 1e-9))
