"""One embedded look at a face."""

from dataclasses import dataclass

from personid_ros.face import quality
from personid_ros.face.backends import FaceBackend
from personid_ros.face.geometry import Detection, aligned_crop, alignment
from personid_ros.values import Pixels, Sample


@dataclass(frozen=True)
class View:
    """An aligned crop with its embedding and quality."""

    sample: Sample
    quality: dict[str, float]

    @property
    def merit(self) -> float:
        """Higher for a better view."""
        return quality.merit(self.quality)


def view_of(backend: FaceBackend, pixels: Pixels, face: Detection) -> View:
    """Align and embed `face`."""
    crop = aligned_crop(pixels, alignment(face.landmarks))
    vector, faint = backend.assess(crop)
    sample = Sample("face", crop, backend.key, vector)
    return View(sample, quality.measure(crop, face) | {"Faint": faint})
