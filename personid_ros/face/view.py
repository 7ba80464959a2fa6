"""One embedded look at a face."""

from collections.abc import Sequence
from dataclasses import dataclass

from personid_ros.face import quality
from personid_ros.face.backends import FaceBackend
from personid_ros.face.geometry import Detection, aligned_crop
from personid_ros.face.multi_frame_denoising import averaged, sharpened
from personid_ros.values import Feature, Pixels, Sample

_SHARPENING = 2.0
_FAINT, _COVERED = 0.15, 0.5


@dataclass(frozen=True)
class View:
    """An aligned crop with its embedding and quality. A `clear` one leaves little to gain."""

    sample: Sample
    quality: dict[Feature, float]
    clear: bool = False

    @property
    def quality_score(self) -> float:
        """Higher for a better view."""
        return quality.quality_score(self.quality)


def view_of(
    backend: FaceBackend, pixels: Pixels, face: Detection, earlier: Sequence[Pixels] = ()
) -> View:
    """Align and embed `face`, helped by its crops from `earlier` frames."""
    crop = aligned_crop(pixels, face.aligning())
    restored = sharpened(averaged(crop, earlier), _SHARPENING * face.vague)
    vector, faint = backend.assess(restored)
    sample = Sample("face", restored, backend.key, vector)
    measures = quality.measure(crop, face)
    measures["Faint"] = faint
    flawed = faint > _FAINT or measures["Covered"] > _COVERED or quality.advice(measures)
    return View(sample, measures, clear=backend.marks_faintness and not flawed)
