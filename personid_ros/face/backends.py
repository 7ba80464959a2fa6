"""What a face back end provides. Only the one that the options ask for is loaded."""

from pkgutil import resolve_name
from typing import Protocol, cast

from personid_ros.core.encoder import Encoder
from personid_ros.face.geometry import Detection
from personid_ros.face.options import FaceOptions
from personid_ros.models.choice import choose
from personid_ros.values import Floats, Pixels


class FaceBackend(Encoder, Protocol):
    """A detector and an encoder of aligned crops."""

    @property
    def needs_even_light(self) -> bool:
        """Whether `detect` does better on an image whose lighting has been evened out."""

    @property
    def misreads_turned_faces(self) -> bool:
        """Whether `detect` takes a turned face for an upright one, rather than miss it."""

    @property
    def clear_score(self) -> float:
        """The score that a face must reach to be believed at an unexpected angle."""

    @property
    def same_track(self) -> float:
        """The similarity below which two samples, moments apart, are of different people."""

    def detect(self, pixels: Pixels) -> list[Detection]:
        """Find faces in an image whose sides are multiples of 32."""

    def assess(self, crop: Pixels) -> tuple[Floats, float]:
        """Return a crop's template, and how little it shows of who it is, from 0 to about 1."""


def load_face_encoder(options: FaceOptions, *, for_video: bool = False) -> FaceBackend:
    """Load it. Raises `ModelError` only if the neural back end was asked for by name.

    Only one `for_video` may use int8. A photo that is enrolled is worth the exact template.
    """
    if options.face_backend == "paper":
        return cast("FaceBackend", resolve_name("personid_ros.papers.faces:BlockDct")())
    int8 = for_video and options.int8
    encoder: FaceBackend = choose(
        "face",
        options.face_backend,
        lambda: resolve_name("personid_ros.face.neural:NeuralFaces")(options, int8=int8),
        lambda: resolve_name("personid_ros.face.classic:ClassicFaces")(),  # noqa: PLW0108
    )
    return encoder
