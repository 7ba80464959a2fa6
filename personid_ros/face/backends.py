"""Loads the face back end that the options ask for, and no other."""

from pkgutil import resolve_name

from personid_ros.face.backend import FaceBackend
from personid_ros.face.options import FaceOptions
from personid_ros.models.choice import choose


def load_face_encoder(options: FaceOptions) -> FaceBackend:
    """Load it. Raises `ModelError` only if the neural back end was asked for by name."""
    encoder: FaceBackend = choose(
        "face",
        options.face_backend,
        lambda: resolve_name("personid_ros.face.neural:NeuralFaces")(options),
        lambda: resolve_name("personid_ros.face.classic:ClassicFaces")(),  # noqa: PLW0108
    )
    return encoder
