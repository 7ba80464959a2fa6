"""Runs the trackers and encoders over staged visits, once for each.

What they perceive does not depend on who is enrolled, so one take serves many stores and methods.
"""

import hashlib
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from personid_ros.core.encoder import Encoder
from personid_ros.core.parameter import Options
from personid_ros.evaluation.simulation import visits
from personid_ros.evaluation.simulation.audio import Acoustics, Ambience, recording
from personid_ros.evaluation.simulation.clips import Talker
from personid_ros.evaluation.simulation.conditions import Plot
from personid_ros.evaluation.simulation.corpus import FaceSet, VoiceSet
from personid_ros.evaluation.simulation.faults import Fault
from personid_ros.evaluation.simulation.images import Camera, Look
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.photo import faces_in
from personid_ros.face.tracker import Observation, Tracker
from personid_ros.graph.wiring import FACE_ID, VOICE_ID
from personid_ros.media.images import read_photo
from personid_ros.values import SAMPLE_RATE, Floats, Frame, Quality, Sample
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.recording import speech_in
from personid_ros.voice.segmenter import Segment, Segmenter

_CHUNK = 512  # samples, so that a turn's end is timed closely
_ENROLMENT_TAKES = 900_000  # the first of their numbers, which no visit has


@dataclass(frozen=True)
class Shot:
    """Names one take: the same shot always gives the same frames or audio."""

    setting: Look | Acoustics
    plot: Plot
    seconds: float
    people: tuple[str, ...]
    number: int

    def rng(self, seed: int) -> np.random.Generator:
        """The shot's own source of chance."""
        return np.random.default_rng([seed, zlib.crc32(repr(self).encode())])


@dataclass(frozen=True, eq=False)
class Take:
    """One person under one fault, or none. A background voice has templates only."""

    person: str
    fault: Fault | None
    templates: Floats
    probes: Sequence[tuple[Floats, Quality]] = ()


class _CachingEncoder:
    """An encoder that embeds the same joined turns once, however many stores they meet."""

    def __init__(self, encoder: Encoder) -> None:
        self.modality, self.backend, self.key = encoder.modality, encoder.backend, encoder.key
        self.same_setting, self.marks_faintness = encoder.same_setting, encoder.marks_faintness
        self.vectors: dict[bytes, Floats] = {}
        self._encoder = encoder

    def encode(self, data: NDArray[Any]) -> Floats:
        digest = hashlib.sha256(data.tobytes()).digest()
        if digest not in self.vectors:
            self.vectors[digest] = self._encoder.encode(data)
        return self.vectors[digest]


class FeatureCache:
    """Holds the back ends, and remembers every take and template."""

    def __init__(self, options: dict[str, Options], ambience: Ambience, seed: int) -> None:
        """Load the back ends that `options` ask for."""
        face = cast("FaceOptions", options[FACE_ID.name])
        voice = cast("VoiceOptions", options[VOICE_ID.name])
        self.tracker = Tracker(load_face_encoder(face, for_video=True), face)
        self._face_options = face
        self.segmenter = Segmenter(_CachingEncoder(load_voice_encoder(voice)), gap=voice.turn_gap)
        self.ambience, self.seed = ambience, seed
        self.video_features: dict[Hashable, list[Observation]] = {}
        self.audio_features: dict[Hashable, list[tuple[float, Segment]]] = {}
        self.enrolments: dict[tuple[str, str], list[Sample]] = {}
        self.faulty: dict[Hashable, Take] = {}

    def watch(self, key: Hashable, frames: Callable[[], Iterable[Frame]]) -> list[Observation]:
        """What the tracker sees in some frames, which are made only for a new `key`."""
        if key not in self.video_features:
            tracker = Tracker(self.tracker.encoder, self._face_options)
            self.video_features[key] = [
                replace(
                    one, views={t: replace(v, sample=_bare(v.sample)) for t, v in one.views.items()}
                )
                for one in map(tracker.see, frames())
                if one
            ]
        return self.video_features[key]

    def listen(self, key: Hashable, audio: Callable[[], Floats]) -> list[tuple[float, Segment]]:
        """What the listener hears in some audio, and when."""
        if key not in self.audio_features:
            segments = [
                (chunk.stamp + len(chunk.samples) / SAMPLE_RATE, one)
                for chunk in visits.Visit(0.0, None, audio()).sounds(size=_CHUNK)
                for one in self.segmenter.hear(chunk)
            ]
            scores_audio = self.segmenter.encoder.backend == "paper"
            self.audio_features[key] = segments if scores_audio else _lightened(segments)
            self.segmenter.reset()
        return self.audio_features[key]

    def visit_video(
        self,
        look: Look,
        plot: Plot,
        seconds: float,
        faces: Sequence[FaceSet],
        number: int,
        turns: visits.Turns = (),
    ) -> tuple[Camera, list[Observation]]:
        """A visit, and what the tracker sees of it. The visitor's jaw moves with `turns`."""
        shot = Shot(look, plot, seconds, tuple(face.name for face in faces), number)
        camera = visits.camera_for(look, plot, faces, seconds, shot.rng(self.seed), turns)
        key = (shot, *(zlib.crc32(speech.tobytes()) for _, speech in turns))
        return camera, self.watch(key, visits.Visit(seconds, camera, None).frames)

    def visit_audio(
        self, sound: Acoustics, plot: Plot, seconds: float, voices: Sequence[VoiceSet], number: int
    ) -> tuple[visits.Turns, list[tuple[float, Segment]]]:
        """What is said in a visit, and what the listener hears of it."""
        plot = "swap" if plot == "swap" else "alone"  # no other plot changes who speaks
        voices = voices[: 1 + (plot == "swap")]
        shot = Shot(sound, plot, seconds, tuple(voice.name for voice in voices), number)
        rng = shot.rng(self.seed)
        turns = visits.turns_of(sound, plot, voices, seconds, rng)
        return turns, self.listen(
            shot, lambda: recording(turns, seconds, sound, self.ambience, rng)
        )

    def enrolment(self, person: FaceSet | VoiceSet | Talker) -> list[Sample]:
        """The samples that enrolling from the person's files gives."""
        key = type(person).__name__, person.name
        if key not in self.enrolments:
            if isinstance(person, VoiceSet):
                self.enrolments[key] = speech_in(self.segmenter.encoder, person.enrolled)
            elif isinstance(person, Talker):
                faces = [
                    one.sample for one in faces_in(self.tracker.encoder, person.photo, limit=1)
                ]
                self.enrolments[key] = faces + speech_in(self.segmenter.encoder, person.enrolled)
            else:
                self.enrolments[key] = [
                    face.sample
                    for portrait in person.enrolled
                    for face in faces_in(self.tracker.encoder, read_photo(portrait.path), limit=1)
                ]
        return self.enrolments[key]

    def enrolment_through(
        self, look: Look | None, sound: Acoustics | None, person: FaceSet | VoiceSet
    ) -> list[Sample]:
        """The same through any fault of these sensors. None is refused, as in an old store."""
        if isinstance(person, FaceSet) and look and look.fault:
            photos = [replace(person, even=(portrait,)) for portrait in person.enrolled]
            return [
                view.sample
                for number, photo in enumerate(photos, _ENROLMENT_TAKES)
                for observation in self.visit_video(look, "alone", 0.1, [photo], number)[1]
                for view in observation.views.values()
            ]
        if isinstance(person, VoiceSet) and sound and sound.fault:
            key = repr(sound.fault), person.name
            if key not in self.enrolments:
                speech = sound.fault.on_audio(person.enrolled)
                self.enrolments[key] = list(map(_bare, speech_in(self.segmenter.encoder, speech)))
            return self.enrolments[key]
        return self.enrolment(person)


def _lightened(segments: list[tuple[float, Segment]]) -> list[tuple[float, Segment]]:
    """Only speech in noise is embedded again, so the rest need not take memory."""
    if any(one.noisy for _, one in segments):
        return segments
    return [(time, replace(one, sample=one.sample and _bare(one.sample))) for time, one in segments]


def _bare(sample: Sample) -> Sample:
    return replace(sample, data=np.empty(0, np.float32))
