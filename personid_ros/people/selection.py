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
    similarity = np.full(len(samples), -1.0)
    for vector in kept:
        similarity = np.maximum(similarity, vectors @ vector)
    picked: list[Sample] = []
    while len(picked) < most and similarity[index := int(similarity.argmin())] < _REPEAT:
        picked.append(samples[index])
        similarity = np.maximum(similarity, vectors @ vectors[index])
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


def unmixed(samples: Sequence[Sample], rivals: Iterable[Sequence[Floats]]) -> list[Sample]:
    """Leave out speech that another speaker cut into. `rivals` has each one's templates.

    An utterance has one speaker, however many talked in it. A sample's margin is how much more it
    resembles the rest than a rival's, and a mixed one has under half the margin of the best.
    """
    if len(samples) < 2 or not (others := [np.array(one) for one in rivals if len(one)]):
        return list(samples)
    vectors = np.array([sample.vector for sample in samples])
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, np.nan)
    nearest_rival = np.max([np.median(vectors @ one.T, axis=1) for one in others], axis=0)
    margins = np.nanmedian(cosines, axis=1) - nearest_rival
    least = max(margins.max() / 2, 0.0)
    return [sample for sample, margin in zip(samples, margins, strict=True) if margin > least]
