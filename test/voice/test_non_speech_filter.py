import numpy as np
import pytest
from players import dataset, feature_cache

from personid_ros.evaluation.simulation.audio import Acoustics, excerpt, recording
from personid_ros.values import SAMPLE_RATE, Sound
from personid_ros.voice.recording import speech_in
from personid_ros.voice.segmenter import Segmenter
from personid_ros.voice.turns import SHORTEST, TurnFinder

pytestmark = pytest.mark.usefixtures("neural")


def tune(seconds=30):
    """Notes with overtones and vibrato."""
    rng, times = np.random.default_rng(0), np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    wobbling = times + np.sin(2 * np.pi * 5.5 * times) / 1750
    notes = [
        sum(np.sin(2 * np.pi * k * pitch * wobbling) / k for k in range(1, 14)) * np.exp(-times)
        for pitch in 110 * 2 ** (rng.integers(24, size=2 * seconds) / 12)
    ]
    sound = np.concatenate(notes)
    return (0.05 * sound + rng.normal(0, 0.003, len(sound))).astype(np.float32)


def detected(samples):
    finder = TurnFinder()
    return [
        one for one in finder.hear(Sound(0, samples)) + finder.flush() if one.seconds >= SHORTEST
    ]


def heard(shared, samples):
    segmenter = Segmenter(feature_cache(shared).segmenter.encoder, gap=0.3)
    return segmenter.hear(Sound(0, samples)) + segmenter.flush()


def test_a_tune_that_fools_the_detector_is_neither_a_speaker_nor_enrolled(shared):
    assert detected(tune())
    assert not [
        one for one in heard(shared, tune()) if one.sample or (one.turn.finished and one.seconds)
    ]
    assert not speech_in(feature_cache(shared).segmenter.encoder, tune())


def test_all_the_clatter_is_no_speaker(shared):
    assert not [one for one in heard(shared, feature_cache(shared).ambience.noise) if one.sample]


def test_faint_words_that_the_detector_would_hold_back_are_heard(shared):
    ambience, rng = feature_cache(shared).ambience, np.random.default_rng(0)
    loud_room = Acoustics(snr=(0, 10), reverberant=True)
    recordings = [
        recording([(2, excerpt(voice.test, 0.8, rng))], 4, loud_room, ambience, rng)
        for voice in dataset(shared).voices * 4
    ]
    filtered = np.mean(
        [any(one.sample for one in heard(shared, recording)) for recording in recordings]
    )
    assert filtered >= 0.85 > np.mean([bool(detected(recording)) for recording in recordings])
