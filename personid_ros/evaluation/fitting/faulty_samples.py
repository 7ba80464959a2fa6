"""Everyone's samples, put through the same faults and embedded."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from personid_ros.core.encoder import unit
from personid_ros.evaluation.feature_cache import FeatureCache, Take
from personid_ros.evaluation.simulation.corpus import FaceSet, VoiceSet
from personid_ros.evaluation.simulation.faults import TELEPHONE, Fault
from personid_ros.face.quality import crop_quality
from personid_ros.values import SAMPLE_RATE, Quality, Sample, Turn
from personid_ros.voice.segmenter import Segment, speech_quality
from personid_ros.voice.speaker import Speaker
from personid_ros.voice.speech import Speech

_PIECE = 63 * 512  # samples: the 2 s that `voice_id` embeds at a time
_ENROLLED_PIECES, _PROBE_PIECES = 3, 2
# To save time, each fault gets only this share of the faces, the voices and the background.
_FACES, _VOICES, _BACKGROUND = 0.7, 0.7, 0.1


def takes_of(
    cache: FeatureCache, people: Sequence[FaceSet | VoiceSet], fault: Fault | None
) -> Iterator[Take]:
    """A share of `people` under `fault`, or all of them under none."""
    for person in people:
        key = type(person).__name__, person.name, fault
        face = isinstance(person, FaceSet)
        share = _FACES if isinstance(person, FaceSet) else _VOICES if len(person.test) else 0.0
        drawn = np.random.default_rng(zlib.crc32(repr(key).encode())).random()
        # Everyone gets the telephone, which is too common to count as unforeseen.
        if fault and fault.kind != TELEPHONE and drawn > (share or _BACKGROUND):
            continue
        if len(samples := cache.enrolment(person)) > face:
            if key not in cache.faulty:
                cache.faulty[key] = (
                    _face(cache, person, samples, fault)
                    if isinstance(person, FaceSet)
                    else _voice(cache, person, samples, fault)
                )
            yield cache.faulty[key]


def _face(cache: FeatureCache, face: FaceSet, samples: list[Sample], fault: Fault | None) -> Take:
    """One photo enrols, and another visits."""
    crops = (np.asarray(one.data, np.uint8) for one in (samples[0], samples[-1]))
    enrolled, seen = (fault.on_image(crop) if fault else crop for crop in crops)
    vector, faint = cache.tracker.encoder.assess(seen)
    quality: Quality = {**crop_quality(seen), "Faint": faint, "Dist": 0.0, "Doubt": 0.0}
    return Take(face.name, fault, cache.tracker.encoder.encode(enrolled)[None], [(vector, quality)])


def _voice(
    cache: FeatureCache, voice: VoiceSet, samples: list[Sample], fault: Fault | None
) -> Take:
    """The probes are a speaker's speech so far, after each piece."""

    def heard(audio: NDArray[Any]) -> Sample:
        audio, encoder = fault.on_audio(audio) if fault else audio, cache.segmenter.encoder
        return Sample("voice", audio, encoder.key, encoder.encode(audio))

    count = _ENROLLED_PIECES if len(voice.test) or not fault else 1
    templates = unit(np.array([heard(one.data).vector for one in samples[:count]]))
    speaker, probes = Speaker("", float("inf")), []
    for start in range(0, len(voice.test) - _PIECE, _PIECE)[:_PROBE_PIECES]:
        sample = heard(voice.test[start : start + _PIECE])
        whole = np.asarray(sample.data[: len(sample.data) // 512 * 512], np.float32)
        spectra = Speech(0.0, 0.0, finished=True, samples=whole, marginal=False).spectra()
        turn = Turn(len(whole) / SAMPLE_RATE, 0.0)
        speaker.add(Segment(turn, sample, speech_quality(spectra)), sample)
        probes.append((speaker.vector, speaker.quality))
    return Take(voice.name, fault, templates, probes)
