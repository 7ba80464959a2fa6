"""The staggered sets of the fusion paper's Figure 2, staged under varied conditions.

Set 1 enrols. Sets 2, 3 and 4 are disjoint takes, for the single, sequence and multimodal layers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from personid_ros.evaluation import trials
from personid_ros.evaluation.dataset import Dataset
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.simulation.audio import Acoustics
from personid_ros.evaluation.simulation.corpus import FaceSet, VoiceSet
from personid_ros.evaluation.simulation.images import Look
from personid_ros.evaluation.trials import VISITOR, Trial
from personid_ros.values import Sample
from personid_ros.voice.segmenter import Segment

REPEATS = 3
T = TypeVar("T")
LOOKS = (
    Look(),
    Look(sizes=(35, 70), light=0.45, blur=0.9, grain=4.0),
    Look(sizes=(70, 140), side_light=True),
    Look(sizes=(70, 160), covered=True),
    Look(sizes=(60, 120), grey=True),
    Look(sizes=(35, 70), light=0.5, blur=0.8, grain=4.0, side_light=True, covered=True),
    Look(sizes=(90, 160), blur=3.0),
    Look(sizes=(60, 140), light=0.5, grain=12.0),
    Look(sizes=(30, 50)),
    Look(sizes=(30, 55), light=0.35, blur=1.1, grain=4.0, side_light=True, covered=True),
    Look(sizes=(35, 70), light=0.35, blur=1.1, grain=5.0, side_light=True),
)
SOUNDS = (
    Acoustics(turn=(1.0, 2.0)),
    Acoustics(snr=(0, 15), reverberant=True, turn=(1.0, 2.0)),
    Acoustics(turn=(0.5, 1.0), tilt=-0.8),
    Acoustics(snr=(20, 40), turn=(0.5, 2.0), narrow=True),
    Acoustics(snr=(0, 15), turn=(0.5, 2.0), tilt=0.8),
    Acoustics(snr=(0, 10), reverberant=True, turn=(0.5, 1.0)),
    Acoustics(turn=(1.0, 2.0), pitch=1.08, tilt=0.6),
    Acoustics(snr=(20, 40), reverberant=True, turn=(1.0, 2.0)),
)
_HOPELESS = (LOOKS[5], *LOOKS[9:], SOUNDS[5])  # nobody is enrolled like this
_VIDEO_SECONDS, _ENROLMENT_FILM, _AUDIO_SECONDS = 1.6, 0.2, 7.0
_SET_1 = 1_000_000  # take numbers start at the set's number times this
_STAGED_ENROLMENTS = 0.3


class TrainingSets:
    """Recordings of a dataset, and stores to try them against."""

    def __init__(self, cache: FeatureCache, dataset: Dataset, repeats: int) -> None:
        """Each set holds `takes` takes of each face."""
        self.cache, self.dataset = cache, dataset
        self.size = repeats * len(dataset.faces)
        # The classic detector cannot place a tight crop in a scene, so it only fills its stores.
        whole = [face for face in dataset.faces if not face.tight]
        classic = cache.tracker.encoder.backend == "classic"
        self._visitors = whole if classic and whole else list(dataset.faces)

    def enrolled_as(self, person: FaceSet | VoiceSet, setting: Look | Acoustics) -> list[Sample]:
        """Set 1: the person's enrolment material, through a staged camera or microphone."""
        if isinstance(person, FaceSet) and isinstance(setting, Look):
            face = replace(person, even=person.enrolled, side_lit=())
            _, observations = self.cache.visit_video(
                _fitting(setting, face), "alone", _ENROLMENT_FILM, [face], _SET_1
            )
            return [
                view.sample for observation in observations for view in observation.views.values()
            ]
        if isinstance(person, VoiceSet) and isinstance(setting, Acoustics) and len(person.test):
            return [one.sample for one in self.speech_of(person, setting) if one.sample]
        return []

    def speech_of(self, voice: VoiceSet, sound: Acoustics) -> list[Segment]:
        """Set 1's embedded pieces of one voice, in the order in which they were spoken."""
        voice = replace(voice, test=voice.enrolled)
        _, segments = self.cache.visit_audio(sound, "alone", _AUDIO_SECONDS, [voice], _SET_1)
        return [segment for _, segment in segments if segment.sample]

    def trials(self, number: int, index: int, sizes: Sequence[int]) -> Iterator[Trial]:
        """Take `index` of set `number`, before stores that in turn hold the visitor and do not."""
        cache, faces, voices = self.cache, self._visitors, self.dataset.voices
        face, voice = faces[index % len(faces)], voices[index % len(voices)]
        face_repeat, voice_repeat = index // len(faces), index // len(voices)
        look = _fitting(_in_turn(LOOKS, face.name, face_repeat + 3 * number), face)
        sound = _in_turn(SOUNDS, voice.name, voice_repeat + 3 * number)
        _, observations = cache.visit_video(
            look, "alone", _VIDEO_SECONDS, [face], number * _SET_1 + face_repeat
        )
        _, segments = cache.visit_audio(
            sound, "alone", _AUDIO_SECONDS, [voice], number * _SET_1 + voice_repeat
        )
        rng = np.random.default_rng([cache.seed, number, index])
        for count, size in enumerate(sizes):
            members = trials.members(self.dataset, [face], [voice], rng)
            people = {f"p{i}": member for i, member in list(enumerate(members))[count % 2 :][:size]}
            way = _Enrolment(self, rng, look, sound)
            yield Trial(
                _AUDIO_SECONDS, observations, segments, trials.gallery_of(people, way.samples)
            )


def is_visitor(person_id: str) -> bool:
    """Whether a hypothesis of a trial is right."""
    return person_id == VISITOR


class _Enrolment:
    """How one store was enrolled: from a few files, or on a robot like or unlike the visit's."""

    def __init__(
        self, sets: TrainingSets, rng: np.random.Generator, look: Look, sound: Acoustics
    ) -> None:
        self._sets, self._rng = sets, rng
        self._staged = rng.random() < _STAGED_ENROLMENTS
        alike = rng.random() < 0.6
        self._look = look if alike else LOOKS[rng.integers(len(LOOKS))]
        self._sound = sound if alike else SOUNDS[rng.integers(len(SOUNDS))]

    def samples(self, person: FaceSet | VoiceSet) -> list[Sample]:
        setting = self._look if isinstance(person, FaceSet) else self._sound
        usable = self._staged and setting not in _HOPELESS
        if usable and (staged := self._sets.enrolled_as(person, setting)):
            return staged
        return self._sets.cache.enrolment(person)[: self._rng.choice([1, 8, 8, 8, 8])]


def _in_turn(settings: Sequence[T], name: str, step: int) -> T:
    return settings[(sum(name.encode()) + step) % len(settings)]


def _fitting(look: Look, face: FaceSet) -> Look:
    """A tight crop is found only when it is large and bare, so it stands in for harsh light."""
    findable = look.sizes[0] >= 60 and not look.covered
    return LOOKS[2] if face.tight and not findable else look
