"""How good a view of a face is."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from personid_ros.face.geometry import Detection, alignment
from personid_ros.values import Feature, Pixels

_NEAR_ENOUGH = 100.0  # pixels; a larger face adds no detail to its crop
_TURNED_AWAY = 0.6
_LIPS, _EYES = np.s_[46:66, 20:44], np.s_[6:26, 6:58]  # in the middle of a crop


def measure(crop: Pixels, face: Detection) -> dict[Feature, float]:
    """The fusion paper's `Image` and `Dist`, and five more; each is about 0 to 1."""
    return crop_quality(crop) | {
        "Dist": max(_NEAR_ENOUGH / max(face.size, 25.0) - 1, 0.0) / 2,
        "Turn": turn(face),
        "Doubt": 1 - face.score,
    }


def crop_quality(crop: Pixels) -> dict[Feature, float]:
    """The features that an aligned crop shows by itself."""
    grey = cv2.cvtColor(crop[36:104, 24:88], cv2.COLOR_BGR2GRAY).astype(np.float32)
    mean = float(grey.mean()) + 1
    fine, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (1.0, 2.5))
    detail = float(np.std(fine - coarse) / (np.std(coarse) + 1))
    return {
        "Image": mean / 256,
        "Blur": float(np.clip(1 - detail / 0.3, 0, 1)),
        "Side": min(abs(float(grey[:, :32].mean() - grey[:, 32:].mean())) / mean, 1.0),
        "Covered": _covered(fine),
    }


def _covered(grey: NDArray[Any]) -> float:
    """Lips draw about as strong a line across a face as the eyes do, and a plain mask none."""
    lips, eyes = (float(np.diff(grey[part].mean(axis=1)).std()) for part in (_LIPS, _EYES))
    return float(np.interp(lips / (eyes + 0.1), (0.15, 0.45), (1, 0)))


def turn(face: Detection) -> float:
    """How far the head is turned: 0 is frontal, and 1 has the nose in line with an eye."""
    left, right, nose = face.landmarks[:3] @ alignment(face.landmarks)[0, :2]
    return min(abs(float(2 * nose - left - right)) / max(abs(float(right - left)), 1.0), 1.0)


def turned_away(face: Detection) -> bool:
    """Whether so little of the face shows that it may look like someone else's."""
    return turn(face) > _TURNED_AWAY


def quality_score(quality: dict[Feature, float]) -> float:
    """One number to rank views by; 1 is flawless."""
    dark = max(0.25 - quality["Image"], 0.0) * 2
    return 1 - dark - sum(quality[name] for name in ("Dist", "Blur", "Side", "Turn")) / 2


def advice(quality: dict[Feature, float]) -> str:
    """What the person could do to give a better view than this one."""
    problems = {
        "come_closer": quality["Dist"] / 0.4,
        "face_the_camera": quality["Turn"] / _TURNED_AWAY,
        "more_light": 0.15 / quality["Image"],
    }
    worst = max(problems, key=problems.__getitem__)
    return worst if problems[worst] > 1 else ""
