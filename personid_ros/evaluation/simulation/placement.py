"""Films portraits at known places in space, through a lens and a depth sensor."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from personid_ros.evaluation.simulation.corpus import Portrait
from personid_ros.values import CameraInfo, Pixels

_WALL = 7.0  # metres
_DEPTH_NOISE, _HOLES = 0.02, 0.2  # of each depth, and the share of pixels that have none

LENSES = {
    "plain": CameraInfo(0.0, 640, 480, 554.3, 554.3, 319.5, 239.5),
    "barrel": CameraInfo(0.0, 640, 480, 420, 423, 331, 228, (-0.28, 0.09, 1e-3, -1e-3, -0.01)),
    "fisheye": CameraInfo(0.0, 640, 480, 330, 330, 315, 244, (-0.03, 0.01, 0, 0), fisheye=True),
}


@dataclass(frozen=True)
class Card:
    """A portrait that faces the camera, with its face's centre at `place`.

    `metres` is the size of one of its pixels.
    """

    portrait: Portrait
    metres: float
    place: tuple[float, float, float]


def project(points: NDArray[np.float64], lens: CameraInfo) -> NDArray[np.float64]:
    """The pixel at which a lens shows each point."""
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]], float)
    terms, still = np.array(lens.distortion or (0.0,) * 4, float), np.zeros(3)
    through = cv2.fisheye.projectPoints if lens.fisheye else cv2.projectPoints
    return np.reshape(through(points[None], still, still, matrix, terms)[0], (-1, 2))


def film(
    cards: list[Card], lens: CameraInfo, rng: np.random.Generator
) -> tuple[Pixels, NDArray[np.uint16]]:
    """A frame, and its depth in millimetres. Later cards stand in front."""
    size = lens.width, lens.height
    pixels, depths = np.full((*size[::-1], 3), 120.0), np.full(size[::-1], _WALL)
    for card in cards:
        head, place = card.portrait, np.array(card.place, float)
        right = np.cross((0, 1, 0), ahead := place / np.linalg.norm(place))
        axes = np.array([right, np.cross(ahead, right)]) / np.linalg.norm(right)
        # The lens is all but a homography over one head.
        grid = np.mgrid[-0.5:0.5:3j, -0.5:0.5:3j].reshape(2, -1).T * head.size
        shown = project(place + grid * card.metres @ axes, lens)
        warp = cv2.findHomography(grid + np.array([head.x, head.y]), shown)[0]
        shrink = head.size / np.linalg.norm(shown[5] - shown[3])
        sharp = cv2.GaussianBlur(head.pixels, (0, 0), max(0.4 * shrink, 0.1))
        rows, columns = np.indices(sharp.shape[:2])
        away = (
            place[2]
            + ((columns - head.x) * axes[0, 2] + (rows - head.y) * axes[1, 2]) * card.metres
        )
        covered = cv2.warpPerspective(np.ones(away.shape), warp, size) > 0.99
        pixels[covered] = cv2.warpPerspective(sharp, warp, size)[covered]
        depths[covered] = cv2.warpPerspective(away, warp, size)[covered]
    pixels += rng.normal(0, 2, (*depths.shape, 1))
    depths *= rng.normal(1, _DEPTH_NOISE, depths.shape) * (rng.random(depths.shape) > _HOLES)
    return pixels.clip(0, 255).astype(np.uint8), (depths * 1000).astype(np.uint16)
