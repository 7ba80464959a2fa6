"""The faces in a still photo, as samples for enrolment."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from personid_ros.core.encoder import Encoder
from personid_ros.face import search
from personid_ros.face.backends import FaceBackend
from personid_ros.face.orientation import Orientation, rotation_of
from personid_ros.face.view import view_of
from personid_ros.values import Box, Feature, Pixels, Sample

_LONGEST_SIDE = 1920


@dataclass(frozen=True)
class PhotoFace:
    """A face in a photo. A higher `quality_score` is a better view."""

    box: Box
    sample: Sample
    quality_score: float
    quality: dict[Feature, float]
    rotation: int = 0  # degrees clockwise that turn the photo upright


def faces_in(encoder: Encoder, pixels: Pixels, *, limit: int = 8) -> list[PhotoFace]:
    """Find and encode the `limit` largest faces, largest first."""
    if pixels.shape[:2] == (1, 1):  # which OpenCV 4.5, on Humble, fails to read
        return []
    backend = cast("FaceBackend", encoder)
    if (step := -(-max(pixels.shape[:2]) // _LONGEST_SIDE)) > 1 and min(pixels.shape[:2]) > step:
        shrunk = cv2.resize(pixels, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
        pixels = np.asarray(shrunk, np.uint8)
    orientation = Orientation(backend)
    faces = (
        orientation.find(search.quick, pixels, [])
        or orientation.find(search.thorough, pixels, [])
        or orientation.find_turned(search.thorough, pixels)
    )
    views = [(face, view_of(backend, pixels, face)) for face in faces[:limit]]
    return [
        PhotoFace(
            face.box(pixels), view.sample, view.quality_score, view.quality, rotation_of(face) or 0
        )
        for face, view in views
    ]
