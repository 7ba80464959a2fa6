"""Puts a take in front of the real stages, with a store of chosen people."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import cast

import numpy as np

from personid_ros import topics
from personid_ros.core.parameter import Options
from personid_ros.core.stage import Stage
from personid_ros.evaluation.dataset import Dataset
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.simulation.corpus import FaceSet, VoiceSet
from personid_ros.face.options import FaceOptions
from personid_ros.face.stage import FaceId
from personid_ros.face.tracker import Observation
from personid_ros.fusion.av_offset import AvOffset
from personid_ros.fusion.multimodal import MultimodalFusion
from personid_ros.fusion.options import FaceSequenceOptions, MultimodalOptions
from personid_ros.fusion.sequence import SequenceFusion
from personid_ros.graph import wiring
from personid_ros.graph.pipeline import Pipeline
from personid_ros.scoring.calibration import Calibration
from personid_ros.topics import Message
from personid_ros.values import MODALITIES, Gallery, Person, Reset, Sample, Templates
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.segmenter import Segment
from personid_ros.voice.stage import VoiceId

VISITOR, OTHER = "p0", "p1"
Member = tuple[FaceSet | None, VoiceSet | None]


@dataclass(frozen=True)
class Trial:
    """What was perceived of a visit, and who is enrolled.

    Frames are stamped `lag` seconds late. `av_offset` is what the robot has learned of that so far.
    """

    seconds: float
    observations: Sequence[Observation]
    segments: Sequence[tuple[float, Segment]]
    gallery: Gallery
    lag: float = 0.0
    av_offset: AvOffset | None = None

    @property
    def end(self) -> float:
        """When its last frame has arrived."""
        return self.seconds + max(self.lag, 0.0)


def members(
    dataset: Dataset, faces: Sequence[FaceSet], voices: Sequence[VoiceSet], rng: np.random.Generator
) -> list[Member]:
    """The given faces and voices, then the rest in pairs. When faces run out, voices go on."""
    other_faces = [face for face in dataset.faces if face not in faces]
    other_voices = [voice for voice in dataset.voices if voice not in voices]
    extras = list(dataset.extras)
    for group in (other_faces, other_voices, extras):
        rng.shuffle(group)
    return list(zip_longest([*faces, *other_faces], [*voices, *other_voices, *extras]))


def gallery_of(
    people: Mapping[str, Member], enrol: Callable[[FaceSet | VoiceSet], list[Sample]]
) -> Gallery:
    """Enrol `people`, by ID, from the samples that `enrol` gives."""
    return gallery_from(
        {
            person_id: [sample for part in member if part for sample in enrol(part)]
            for person_id, member in people.items()
        }
    )


def gallery_from(people: Mapping[str, Sequence[Sample]]) -> Gallery:
    """Enrol each ID from its samples."""
    persons = []
    rows: dict[str, list[tuple[int, Sample]]] = {}
    for index, (person_id, samples) in enumerate(people.items()):
        face, voice = (any(one.modality == kind for one in samples) for kind in MODALITIES)
        persons.append(Person(person_id, person_id, has_face=face, has_voice=voice))
        for sample in samples:
            rows.setdefault(sample.encoder, []).append((index, sample))
    templates = {
        key: Templates(
            np.array([owner for owner, _ in found], np.int32),
            np.array([sample.vector for _, sample in found]),
        )
        for key, found in rows.items()
    }
    return Gallery(1, tuple(persons), templates)


def run(
    trial: Trial,
    cache: FeatureCache,
    options: Mapping[str, Options],
    calibration: Calibration,
    last: wiring.StageSpec = wiring.USER_MODEL,
) -> list[tuple[float, Message]]:
    """Everything that the stages up to `last` publish, and when."""
    return list(play(trial, pipeline_for(trial, cache, options, calibration, last)))


def pipeline_for(
    trial: Trial,
    cache: FeatureCache,
    options: Mapping[str, Options],
    calibration: Calibration,
    last: wiring.StageSpec = wiring.USER_MODEL,
) -> Pipeline:
    """The stages up to `last`, with the trial's store."""
    face = FaceId(cache.tracker, cast("FaceOptions", options[wiring.FACE_ID.name]), calibration)
    voice = VoiceId(
        cache.segmenter, cast("VoiceOptions", options[wiring.VOICE_ID.name]), calibration
    )
    fusion = MultimodalFusion(
        cast("MultimodalOptions", options[wiring.MULTIMODAL_FUSION.name]), calibration
    )
    fusion.av_offset = trial.av_offset or fusion.av_offset
    stages: dict[str, Stage] = {
        wiring.FACE_ID.name: face,
        wiring.VOICE_ID.name: voice,
        wiring.MULTIMODAL_FUSION.name: fusion,
    }
    for spec in (wiring.FACE_SEQUENCE, wiring.VOICE_SEQUENCE):
        window = cast("FaceSequenceOptions", options[spec.name])
        stages[spec.name] = SequenceFusion(spec.outputs[0], window, calibration)
    specs = wiring.STAGES[: wiring.STAGES.index(last) + 1]
    pipeline = Pipeline(options, stages=stages, specs=specs)
    pipeline.send(topics.GALLERY(trial.gallery))
    return pipeline


def play(trial: Trial, pipeline: Pipeline) -> Iterator[tuple[float, Message]]:
    """Play a trial to the end of the encounter."""
    yield from perceive(trial, pipeline)
    pipeline.send(topics.RESET(Reset(trial.end)))  # which settles the audio-visual offset


def perceive(trial: Trial, pipeline: Pipeline) -> Iterator[tuple[float, Message]]:
    """Hand the stages what was perceived, and yield what they publish, and when."""
    face = cast("FaceId", pipeline.stages[wiring.FACE_ID.name])
    voice = cast("VoiceId", pipeline.stages[wiring.VOICE_ID.name])
    events: list[tuple[float, Observation | Segment]] = [
        _lagging(s, trial.lag) for s in trial.observations
    ]
    for now, event in sorted([*events, *trial.segments], key=lambda timed: timed[0]):
        yield from ((now, message) for message in pipeline.advance(now))
        made = (
            face.on_observation(event)
            if isinstance(event, Observation)
            else voice.on_segment(event)
        )
        yield from [(now, one) for message in made for one in (message, *pipeline.send(message))]
    yield from ((trial.end, message) for message in pipeline.advance(trial.end))


def _lagging(observation: Observation, lag: float) -> tuple[float, Observation]:
    """When it arrives, which is neither before it happened nor before its stamp."""
    stamp = observation.tracks.stamp
    tracks = replace(observation.tracks, stamp=stamp + lag)
    return stamp + max(lag, 0.0), replace(observation, tracks=tracks)
