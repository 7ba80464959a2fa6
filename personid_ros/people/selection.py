"""Which of a person's samples are worth keeping."""

from collections.abc import Iterable, Sequence

import numpy as np

from personid_ros.values import SAMPLE_RATE, Floats, Sample

# The cosine from which a sample teaches nothing that another does not.
_REPEAT = 0.98


def varied(samples: Sequence[Sample], most: int, kept: Iterable[Floats] = ()) -> list[Sample]:
    """Pick up to `most` samples, each the least like those before it and the `kept` templates.

    With nothing kept, the first sample is picked first. Repeats are never picked.
    """
    if not samples:
        return []
    vectors = np.stack([sample.vector for sample in samples])
    likeness = np.full(len(samples), -1.0)
    for vector in kept:
        likeness = np.maximum(likeness, vectors @ vector)
    picked: list[Sample] = []
    while len(picked) < most and likeness[index := int(likeness.argmin())] < _REPEAT:
        picked.append(samples[index])
        likeness = np.maximum(likeness, vectors @ vectors[index])
    return picked


def vouched_for(samples: Sequence[Sample], least: int, alike: float) -> list[Sample]:
    """Drop the samples that no other resembles, as long as `least` remain.

    `varied` would pick those first, and they are the likeliest to be someone else's.
    """
    vectors = np.stack([sample.vector for sample in samples])
    nearest = (vectors @ vectors.T - 2 * np.eye(len(samples))).max(axis=1)
    limit = min(alike, np.sort(nearest)[-least:][0])
    return [sample for sample, cosine in zip(samples, nearest, strict=True) if cosine >= limit]


def seconds_of(speech: Iterable[Sample]) -> float:
    """Return how long these voice samples last together."""
    return sum(len(sample.data) for sample in speech) / SAMPLE_RATE
