"""Whether a face is turned towards the camera, from its five landmarks."""

import math

from personid_ros.face.geometry import Detection
from personid_ros.scoring.logit import logistic

# The nose tip's distance in front of the eyes, over the distance between them: about 26 mm in 63.
_NOSE_DEPTH = 0.42
_FACES_WITHIN, _YAW_ERROR = math.radians(45), math.radians(6)


def yaw(face: Detection) -> float:
    """The radians by which a face is turned away from the line to the camera, to either side.

    A turn moves the nose off the midline with its sine, and narrows the eyes with its cosine.
    """
    left, right, nose, *corners = (complex(x, y) for x, y in face.landmarks.tolist())
    eyes = (left + right) / 2
    midline = (sum(corners) / 2 - eyes).conjugate()
    return math.atan2(
        abs(((nose - eyes) * midline).imag), _NOSE_DEPTH * abs(((right - left) * midline).imag)
    )


def facing(face: Detection) -> float:
    """The probability that a face is turned by less than 45 degrees."""
    return logistic((_FACES_WITHIN - yaw(face)) / _YAW_ERROR)
