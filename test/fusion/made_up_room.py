"""Drives `multimodal_fusion` and `user_model` with made-up tracks, lips and lists."""

import numpy as np

from personid_ros import topics
from personid_ros.graph.configuration import load_options
from personid_ros.graph.pipeline import Pipeline
from personid_ros.graph.wiring import MULTIMODAL_FUSION, USER_MODEL
from personid_ros.values import Box, FaceTrack, FaceTracks, Gallery, Hypothesis, NBest, Person, Turn

NEAR, FAR = Box(0.1, 0.3, 0.3, 0.3), Box(0.7, 0.3, 0.2, 0.2)
STEP, CHUNK = 0.08, 0.032
ADA = Person("ada", "Ada", has_face=True, has_voice=True)


class Room:
    """`faces` gives each track's box and its evidence for Ada."""

    def __init__(self, faces, ada=ADA, lag=0.0, quality=None, **parameters):
        self.pipeline = Pipeline(
            load_options(None, parameters), specs=(MULTIMODAL_FUSION, USER_MODEL)
        )
        self.faces, self.lag, self.quality = dict(faces), lag, quality or {}
        self.now, self.published, self.rng = 10.0, [], np.random.default_rng(0)
        self.send(topics.GALLERY(Gallery(1, (ada,))))
        self.wait(1.5)

    def send(self, message):
        self.published += self.pipeline.send(message, self.now)

    def on(self, topic):
        return [value for on, value in self.published if on is topic]

    @property
    def user(self):
        return self.on(topics.USER)[-1]

    @property
    def people(self):
        return {one.presence.track: one for one in self.on(topics.PEOPLE)[-1].people}

    @property
    def utterances(self):
        return list({one.id: one for one in self.on(topics.UTTERANCES)}.values())

    def syllables(self, seconds):
        """A loudness for each chunk."""
        levels = self.rng.uniform(0, 1, round(seconds / CHUNK) + 4)
        return np.convolve(levels, np.hanning(5), "valid")

    def wait(self, seconds, openings=None):
        """`openings` gives how far open some mouths are, for each chunk of that time."""
        start = self.now
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            reports = []
            for track, (box, _) in self.faces.items():
                opening = (openings or {}).get(track, [0.0])
                times = start + CHUNK * np.arange(len(opening))
                change = np.diff(np.interp([self.now - STEP, self.now], times, opening))[0]
                reports.append(
                    FaceTrack(track, box, mouth=3 * change / STEP + self.rng.normal(0, 2))
                )
            self.send(topics.FACE_TRACKS(FaceTracks(self.now + self.lag, tuple(reports))))
            for track, (_, face) in self.faces.items():
                listed = (Hypothesis("ada", 0.5, face=face),)
                self.send(
                    topics.FACE_SEQUENCE(
                        NBest(10.0, track, listed, 0.5, 1, 1, quality=self.quality)
                    )
                )
        return self

    def hears(self, voice, evidence=0.0, *, lips="", mouthing="", seconds=2.0, **same_speaker):
        """A turn of `voice`, with which `lips` move. `mouthing` moves to something else."""
        loudness, start = self.syllables(seconds), self.now
        self.wait(seconds, {lips: loudness, mouthing: self.syllables(seconds)})
        turn = Turn(self.now, start, voice, True, tuple(loudness), same_speaker)
        self.wait(0.24).send(topics.VOICE_TRACKS(turn))
        if voice:
            listed = (Hypothesis("ada", 0.5, voice=evidence),)
            self.send(topics.VOICE_SEQUENCE(NBest(turn.stamp, voice, listed, 0.5, 1, 1)))
        return self
