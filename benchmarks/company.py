"""The people whom the benchmarks stage: six enrolled, and six strangers."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from personid_ros import topics
from personid_ros.core.parameter import Options
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.simulation import corpus
from personid_ros.evaluation.simulation.audio import read_ambience
from personid_ros.evaluation.trials import gallery_of
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.graph.configuration import load_options
from personid_ros.graph.pipeline import Pipeline
from personid_ros.media.images import read_photo
from personid_ros.people.store import Store
from personid_ros.values import Gallery

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PEERS = Path(__file__).with_name("peers")
ENROLLED = 6


@cache
def people() -> list[tuple[corpus.FaceSet, corpus.VoiceSet]]:
    """Twelve faces, each with an unrelated voice. The first `ENROLLED` are known."""
    finder = load_face_encoder(FaceOptions())
    faces = corpus.people_in([DATA / "faces/caltech"])[-2 * ENROLLED :]
    voices = corpus.people_in([DATA / "voices/librispeech"])[-2 * ENROLLED :]
    return [
        (corpus.read_faces(face, finder, most=8), corpus.read_voice(voice))
        for face, voice in zip(faces, voices, strict=True)
    ]


def options(backend: str) -> Mapping[str, Options]:
    """Every stage's defaults, with this kind of back end."""
    return load_options(None, {"face_backend": backend, "voice_backend": backend})


@cache
def feature_cache(backend: str = "neural") -> FeatureCache:
    """What encodes the people's enrolment files."""
    return FeatureCache(dict(options(backend)), read_ambience(), 0)


def gallery(backend: str = "neural") -> Gallery:
    """The known people, with the IDs `p0`, `p1` and so on."""
    known = {f"p{index}": pair for index, pair in enumerate(people()[:ENROLLED])}
    return gallery_of(known, feature_cache(backend).enrolment)


def store(path: Path) -> Store:
    """A new store of the known people."""
    made, enrolment = Store(path), feature_cache().enrolment
    for number, (face, voice) in enumerate(people()[:ENROLLED]):
        made.add("Person", str(number), enrolment(face) + enrolment(voice))
    return made


def pipeline(known: Gallery, backend: str = "neural") -> Pipeline:
    """The whole graph."""
    graph = Pipeline(options(backend))
    graph.send(topics.GALLERY(known))
    return graph


def peer_enrolment() -> dict[str, np.ndarray]:
    """The same people's photos, for a peer."""
    photos = [
        (index, read_photo(portrait.path))
        for index, (face, _) in enumerate(people()[:ENROLLED])
        for portrait in face.enrolled
    ]
    return {"owners": np.array([i for i, _ in photos]), "photos": np.array([p for _, p in photos])}
