"""Stock face recognition on every frame, in an environment of its own.

    python faces.py PEER JOB.npz YUNET SFACE

Prints the processor time of a frame, and the enrolled people whom it named in each.
"""

import json
import sys
import time

import numpy as np

Pixels = np.ndarray


class OpenCv:
    """`FaceDetectorYN` and `FaceRecognizerSF`, at the documented threshold."""

    def __init__(self, yunet: str, sface: str) -> None:
        """Load both models, for one thread."""
        import cv2

        cv2.setNumThreads(1)
        self.name = f"OpenCV {cv2.__version__}"
        self._detector = cv2.FaceDetectorYN.create(yunet, "", (640, 480), 0.7)
        self._recognizer = cv2.FaceRecognizerSF.create(sface, "")

    def embed(self, pixels: Pixels) -> list[Pixels]:
        """Every face's embedding, largest first."""
        self._detector.setInputSize(pixels.shape[1::-1])
        _, faces = self._detector.detect(pixels)
        faces = sorted([] if faces is None else faces, key=lambda face: -face[2])
        crops = (self._recognizer.alignCrop(pixels, face) for face in faces)
        vectors = (self._recognizer.feature(crop).ravel() for crop in crops)
        return [vector / np.linalg.norm(vector) for vector in vectors]

    def margins(self, known: Pixels, vector: Pixels) -> Pixels:
        """How far above the threshold each known face is."""
        return known @ vector - 0.363


class Dlib:
    """`face_recognition`, at its default settings."""

    name = "face_recognition"

    def embed(self, pixels: Pixels) -> list[Pixels]:
        """Every face's embedding, largest first."""
        import face_recognition

        rgb = np.ascontiguousarray(pixels[:, :, ::-1])
        boxes = sorted(face_recognition.face_locations(rgb), key=lambda box: box[0] - box[2])
        return face_recognition.face_encodings(rgb, boxes)

    def margins(self, known: Pixels, vector: Pixels) -> Pixels:
        """How far within the tolerance each known face is."""
        return 0.6 - np.linalg.norm(known - vector, axis=1)


def namer(peer: OpenCv | Dlib, photos: Pixels, owners: Pixels):  # noqa: ANN201
    """Enrol `photos`, and return what names the faces in a frame."""
    found = [
        (owner, vector)
        for owner, photo in zip(owners.tolist(), photos, strict=True)
        for vector in peer.embed(photo)[:1]
    ]
    known = np.array([vector for _, vector in found])

    def names(pixels: Pixels) -> list[int]:
        margins = (peer.margins(known, vector) for vector in peer.embed(pixels))
        return [found[margin.argmax()][0] for margin in margins if margin.max() > 0]

    return names


if __name__ == "__main__":
    kind, job, *models = sys.argv[1:]
    chosen = Dlib() if kind == "dlib" else OpenCv(*models)
    with np.load(job) as arrays:
        name_faces, frames = namer(chosen, arrays["photos"], arrays["owners"]), arrays["frames"]
    name_faces(frames[0])
    start = time.process_time()
    named = [name_faces(frame) for frame in frames]
    seconds = (time.process_time() - start) / len(frames)
    print(json.dumps({"name": chosen.name, "seconds": seconds, "named": named}))
