"""Makes more of a far face: its last few frames take out the grain, so it can be sharpened."""

from collections.abc import Sequence

import cv2
import numpy as np

from personid_ros.face.geometry import CROP_SIZE
from personid_ros.values import Floats, Pixels

_SAME_PICTURE = 0.94  # two people reached 0.82 unmasked, and 0.94 masked and in shadow
_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)
_FINE, _COARSE = 1.0, 4.0  # sigmas, in a crop's pixels


def averaged(crop: Pixels, earlier: Sequence[Pixels]) -> Pixels:
    """The mean of `crop` and those of `earlier` that show the same thing, laid over it."""
    if not earlier:
        return crop
    detail, layers = _detail(crop), [crop]
    for other in earlier:
        start = np.eye(2, 3, dtype=np.float32)
        try:
            match, warp = cv2.findTransformECC(
                detail, _detail(other), start, cv2.MOTION_AFFINE, _STEPS
            )
        except cv2.error:  # its way of saying that they do not fit
            continue
        if match >= _SAME_PICTURE:
            warp[:, 2] *= 2
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            size, border = (CROP_SIZE, CROP_SIZE), cv2.BORDER_REPLICATE
            laid = cv2.warpAffine(other, warp, size, flags=flags, borderMode=border)
            layers.append(np.asarray(laid, np.uint8))
    return np.asarray(np.mean(layers, axis=0).round(), np.uint8)


def sharpened(crop: Pixels, amount: float) -> Pixels:
    """Lift the detail that distance has flattened, but not the grain above it."""
    if not amount:
        return crop
    fine, coarse = (cv2.GaussianBlur(crop, (0, 0), sigma) for sigma in (_FINE, _COARSE))
    return np.asarray(cv2.addWeighted(fine, 1 + amount, coarse, -amount, 0), np.uint8)


def _detail(crop: Pixels) -> Floats:
    """At half size, and without the shading, which any two heads share."""
    half = cv2.resize(crop, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    grey = cv2.cvtColor(half, cv2.COLOR_BGR2GRAY).astype(np.float32)
    return np.asarray(grey - cv2.GaussianBlur(grey, (0, 0), _COARSE), np.float32)
