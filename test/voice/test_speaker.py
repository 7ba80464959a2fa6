import numpy as np
import pytest
from players import dataset, feature_cache

from personid_ros.core.encoder import unit
from personid_ros.evaluation.simulation.audio import Acoustics
from personid_ros.voice.speaker import Speaker

pytestmark = pytest.mark.usefixtures("neural")


def vectors(shared, voice, acoustics):
    """Of a visit's turns: their mean, and what is scored."""
    apart, together = Speaker("", 12.0), Speaker("", 12.0)
    for _, segment in feature_cache(shared).visit_audio(acoustics, "alone", 9.0, [voice], 0)[1]:
        if segment.sample:
            apart.add(segment, segment.sample)
            together.add(segment, segment.sample)
            together.embed_as_one(feature_cache(shared).segmenter.encoder)
    return np.array([apart.vector, together.vector])


def test_short_turns_in_noise_are_more_like_their_speaker_when_embedded_as_one(shared):
    loud_room = Acoustics(snr=(5, 10), reverberant=True, turn=(0.5, 1.0))
    scores = [
        vectors(shared, voice, loud_room)
        @ unit(sum(sample.vector for sample in feature_cache(shared).enrolment(voice)))
        for voice in dataset(shared).voices
    ]
    apart, together = np.mean(scores, axis=0)
    assert together > apart + 0.03


def test_quiet_turns_are_not_embedded_again(shared):
    apart, together = vectors(shared, dataset(shared).voices[0], Acoustics(turn=(0.5, 1.0)))
    assert np.array_equal(apart, together)
