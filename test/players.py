"""Real people from ../shared for the stages' tests. The first four are enrolled, as p0 to p3."""

from functools import cache

import numpy as np

from personid_ros import topics
from personid_ros.evaluation.dataset import Dataset
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.simulation import corpus, room
from personid_ros.evaluation.simulation.audio import Acoustics, excerpt, read_ambience, recording
from personid_ros.evaluation.simulation.clips import read_talker
from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.evaluation.trials import gallery_of
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.graph.configuration import load_options
from personid_ros.graph.pipeline import Pipeline
from personid_ros.media.images import read_photo
from personid_ros.values import Frame, Reset

ENROLLED = 4


@cache
def dataset(shared):
    finder = load_face_encoder(FaceOptions(face_backend="neural"))
    faces = corpus.people_in([shared / "data/faces/caltech"])[12:20]
    voices = corpus.people_in([shared / "data/voices/librispeech"])[8:16]
    return Dataset(
        tuple(corpus.read_faces(folder, finder, most=8) for folder in faces),
        tuple(corpus.read_voice(folder) for folder in voices),
    )


@cache
def talkers(shared):
    """Every sixth of the people who were filmed talking."""
    finder = load_face_encoder(FaceOptions(face_backend="neural"))
    folders = corpus.people_in([shared / "data/audiovisual/talking"])[::6]
    return [read_talker(folder, finder) for folder in folders]


def options(backend="neural"):
    return load_options(None, {"face_backend": backend, "voice_backend": backend})


@cache
def feature_cache(shared, backend="neural"):
    acoustics = shared / "data/acoustics"
    ambience = read_ambience(acoustics / "kitchen_noise.flac", acoustics / "room_response.flac")
    return FeatureCache(options(backend), ambience, 0)


@cache
def _pipeline():
    return Pipeline(options())


class Robot:
    """The whole graph, and all that it has published."""

    def __init__(self, shared, modalities=("face", "voice"), enrolled=ENROLLED):
        self.dataset, self.ambience = dataset(shared), feature_cache(shared).ambience
        self.rng = np.random.default_rng(0)
        people = {
            f"p{n}": (
                self.dataset.faces[n] if "face" in modalities else None,
                self.dataset.voices[n] if "voice" in modalities else None,
            )
            for n in range(enrolled)
        }
        self.pipeline, self.published = _pipeline(), []
        self.pipeline.advance(-10.0)
        self.pipeline.send(topics.RESET(Reset(-10.0)))
        self.pipeline.send(topics.GALLERY(gallery_of(people, feature_cache(shared).enrolment)))

    def figure(self, who, start=0.0, end=99.0, places=(0.5, 0.5), size=140, photo=0):
        return Figure(self.dataset.faces[who].even[photo], size, start, end, places)

    def visit(self, seconds, figures=None, turns=None, **look):
        """Turns are (who, start, seconds)."""
        camera = None if figures is None else Camera(figures, Look(**look), self.rng)
        audio = None
        if turns is not None:
            speech = [(t, excerpt(self.dataset.voices[n].test, s, self.rng)) for n, t, s in turns]
            audio = recording(speech, seconds, Acoustics(), self.ambience, self.rng)
        return Visit(seconds, camera, audio)

    def poster(self, who, x=0, size=110):
        return room.flat(lambda _: self.dataset.faces[who].even[0], size, x)

    def person(self, who, clothes=(40, 60, 180), photo=1, **acting):
        return room.Person(self.dataset.faces[who].even[photo], clothes, **acting)

    def film(self, seconds, *painters, rate=5, plain=False, **sensor):
        """Frames of a room whose wall is made of the backgrounds of the photos."""
        photos = [read_photo(face.even[0].path) for face in self.dataset.faces]
        wall = room.plain_wall(self.rng) if plain else room.cluttered_wall(photos, self.rng)
        frames = room.Room(wall, painters, room.Sensor(**sensor)).frames(seconds, rate)
        return list(map(topics.IMAGE, frames))

    def play(self, messages, retouch=None):
        for topic, value in messages:
            if retouch and topic is topics.IMAGE:
                pixels = retouch(value.stamp, value.decode())
                value = Frame(value.stamp, lambda pixels=pixels: pixels)  # noqa: PLW2901
            self.published += self.pipeline.send(topic(value), value.stamp)

    def wait_until(self, now):
        self.published += self.pipeline.advance(now)

    def on(self, topic, start=-1.0, end=1e9):
        return [value for on, value in self.published if on is topic and start <= value.stamp < end]

    def users(self, start=0.05, end=1e9):
        """The answers that held during a span: an ID, or else the status."""
        held = self.on(topics.USER, end=start)[-1:] + self.on(topics.USER, start, end)
        return {user.person_id or user.status for user in held}

    def face_tracks(self):
        return {face.track for tracks in self.on(topics.FACE_TRACKS) for face in tracks.faces}
