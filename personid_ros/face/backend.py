"""What a face back end provides."""

from typing import Protocol

from personid_ros.encoder import Encoder
from personid_ros.face.geometry import Detection
from personid_ros.values import Pixels


class FaceBackend(Encoder, Protocol):
    """A detector and an encoder of aligned crops."""

    def detect(self, pixels: Pixels) -> list[Detection]:
        """Find faces in an image whose sides are multiples of 32."""
