"""Finds the directions in which conditions move every template alike.

Two grey faces, or two telephone voices, are alike for that reason alone. Taking these few
directions out leaves strangers' scores near zero under any condition.
"""

from collections.abc import Iterable

import numpy as np

from personid_ros.evaluation.fitting.training_sets import LOOKS, SOUNDS, TrainingSets
from personid_ros.values import Sample

_DIRECTIONS = 6
_FEWEST_PEOPLE = 8  # the mean of fewer would hold what they look like, not what the condition does


def fit_nuisance(sets: TrainingSets) -> dict[str, list[list[float]]]:
    """By modality, the main directions among the conditions' mean templates in set 1."""
    dataset, cache = sets.dataset, sets.cache
    kinds = [[face for face in dataset.faces if face.tight == tight] for tight in (False, True)]
    faces = [[cache.enrolment(face) for face in kind] for kind in kinds] + [
        [sets.enrolled_as(face, look) for face in kind] for kind in kinds for look in LOOKS
    ]
    voices = [[cache.enrolment(voice) for voice in dataset.voices + dataset.extras]] + [
        [sets.enrolled_as(voice, sound) for voice in dataset.voices] for sound in SOUNDS
    ]
    return {"face": _directions(faces), "voice": _directions(voices)}


def _directions(conditions: Iterable[list[list[Sample]]]) -> list[list[float]]:
    means = []
    for people in conditions:
        each = [np.mean([sample.vector for sample in one], axis=0) for one in people if one]
        if len(each) >= _FEWEST_PEOPLE:
            means.append(np.mean(each, axis=0))
    if not means:
        return []
    directions = np.linalg.svd(np.array(means, float), full_matrices=False)[2][:_DIRECTIONS]
    rounded: list[list[float]] = directions.round(4).tolist()
    return rounded
