"""The staggered sets of the fusion paper's Figure 2, staged under varied conditions.

Set 1 enrols. Sets 2, 3 and 4 are disjoint takes, for the single, sequence and multimodal layers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import TypeVar

import numpy as np

from personid_ros.core.encoder import split_faintness, unit, with_faintness
from personid_ros.core.progress import Progress
from personid_ros.evaluation import trials
from personid_ros.evaluation.dataset import Dataset
from personid_ros.evaluation.feature_cache import FeatureCache, Take
from personid_ros.evaluation.fitting.faulty_samples import takes_of
from personid_ros.evaluation.fitting.nuisance import Embedded
from personid_ros.evaluation.simulation.audio import Acoustics
from personid_ros.evaluation.simulation.corpus import FaceSet, VoiceSet
from personid_ros.evaluation.simulation.faults import fitted_faults
from personid_ros.evaluation.simulation.images import Look
from personid_ros.evaluation.trials import VISITOR, Trial
from personid_ros.values import Modality, Sample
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
# A person's photos in a dataset are mostly from one sitting, at SFace cosines of about 0.85. Those
# from different years lie between 0.45 and 0.8, so this share of enrolments keeps only that much.
_DRIFTED_ENROLMENTS, _DRIFT = 0.5, (0.55, 0.9)


class TrainingSets:
    """Recordings of a dataset, and stores to try them against."""

    def __init__(self, cache: FeatureCache, dataset: Dataset, repeats: int) -> None:
        """Each set holds `takes` takes of each face."""
        self.cache, self.dataset = cache, dataset
        self.size = repeats * len(dataset.faces)
        # The classic detector cannot place a tight crop in a scene, so it only fills its stores.
        whole = [face for face in dataset.faces if not face.tight]
        classic = cache.tracker.encoder.backend != "neural"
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

    def under_faults(self, modality: Modality, progress: Progress) -> list[Take]:
        """Set 1 as it is, and through each fault that fitting may see."""
        people, title = self._people(modality), f"Faulty {modality}s"
        faults = progress([None, *fitted_faults(modality)], title)
        return [take for fault in faults for take in takes_of(self.cache, people, fault)]

    def embedded(self, modality: Modality, takes: Sequence[Take]) -> list[Embedded]:
        """The templates of those takes, and of set 1 through each staged camera or microphone."""
        found = [
            Embedded(one.person, one.fault, np.vstack([one.templates, *(v for v, _ in one.probes)]))
            for one in takes
        ]
        settings: Sequence[Look | Acoustics] = LOOKS if modality == "face" else SOUNDS
        for person, setting in product(self._people(modality), settings):
            if samples := self.enrolled_as(person, setting):
                condition = setting, isinstance(person, FaceSet) and person.tight
                found.append(
                    Embedded(person.name, condition, np.array([x.vector for x in samples]))
                )
        return found

    def _people(self, modality: Modality) -> Sequence[FaceSet | VoiceSet]:
        dataset = self.dataset
        return dataset.faces if modality == "face" else dataset.voices + dataset.extras

    def visitor(self, index: int) -> tuple[FaceSet, VoiceSet]:
        """Who is seen, and who is heard, in take `index` of any set."""
        faces, voices = self._visitors, self.dataset.voices
        return faces[index % len(faces)], voices[index % len(voices)]

    def trials(self, number: int, index: int, sizes: Sequence[int]) -> Iterator[Trial]:
        """Take `index` of set `number`, before stores that in turn hold the visitor and do not."""
        cache, faces, voices = self.cache, self._visitors, self.dataset.voices
        face, voice = self.visitor(index)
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
            way = _Enrolment(self, rng, look, sound, face)
            if not way.staged:  # the background holds the look-alikes that a few dozen voices lack
                seen, heard = zip(*members[1:], strict=True)
                members[1:] = zip(
                    seen, (heard[i] for i in rng.permutation(len(heard))), strict=True
                )
            people = {f"p{i}": member for i, member in list(enumerate(members))[count % 2 :][:size]}
            yield Trial(
                _AUDIO_SECONDS, observations, segments, trials.gallery_of(people, way.samples)
            )


def is_visitor(person_id: str) -> bool:
    """Whether a hypothesis of a trial is right."""
    return person_id == VISITOR


class _Enrolment:
    """How one store was enrolled: from a few files, or on a robot like or unlike the visit's."""

    def __init__(
        self,
        sets: TrainingSets,
        rng: np.random.Generator,
        look: Look,
        sound: Acoustics,
        visitor: FaceSet,
    ) -> None:
        self._sets, self._rng, self._visitor = sets, rng, visitor
        self.staged = rng.random() < _STAGED_ENROLMENTS
        alike = rng.random() < 0.6
        self._look = look if alike else LOOKS[rng.integers(len(LOOKS))]
        self._sound = sound if alike else SOUNDS[rng.integers(len(SOUNDS))]

    def samples(self, person: FaceSet | VoiceSet) -> list[Sample]:
        setting = self._look if isinstance(person, FaceSet) else self._sound
        usable = self.staged and setting not in _HOPELESS
        if usable and (staged := self._sets.enrolled_as(person, setting)):
            return staged
        samples = self._sets.cache.enrolment(person)[: self._rng.choice([1, 8, 8, 8, 8])]
        sface = self._sets.cache.tracker.encoder.backend == "neural"
        if person is self._visitor and sface and self._rng.random() < _DRIFTED_ENROLMENTS:
            return _drifted(samples, self._rng)
        return samples


def _drifted(samples: Sequence[Sample], rng: np.random.Generator) -> list[Sample]:
    """Turn templates a random way, as another year, pose and camera would, at the same quality."""
    kept, drifted = rng.uniform(*_DRIFT), []
    away = unit(rng.normal(size=len(samples[0].vector) - 1)) if samples else 0.0
    for sample in samples:
        embedding, faint = split_faintness(sample.vector)
        turned = unit(kept * embedding + (1 - kept**2) ** 0.5 * away)
        drifted.append(replace(sample, vector=with_faintness(turned, float(faint))))
    return drifted


def _in_turn(settings: Sequence[T], name: str, step: int) -> T:
    return settings[(sum(name.encode()) + step) % len(settings)]


def _fitting(look: Look, face: FaceSet) -> Look:
    """A tight crop is found only when it is large and bare, so it stands in for harsh light."""
    findable = look.sizes[0] >= 60 and not look.covered
    return LOOKS[2] if face.tight and not findable else look
