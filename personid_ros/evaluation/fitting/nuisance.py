"""Fits the space in which templates are compared.

Two grey faces, or two telephone voices, are alike for that reason alone. So the directions in which
conditions move everyone, or one person's samples vary, are shrunk: a regularised within-class
covariance normalisation (WCCN).
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from personid_ros.core.encoder import Encoder, unit
from personid_ros.evaluation.simulation.faults import TELEPHONE, Fault
from personid_ros.scoring.calibration import DECIMALS, FaultModel, Fit
from personid_ros.scoring.embedding_space import EmbeddingSpace
from personid_ros.values import Floats

# Against an even spread over all directions. Half or twice these change little on the test data.
_CONDITION_WEIGHT, _WITHIN_WEIGHT = 6.0, 1.5
_FEWEST_PEOPLE = 8  # the mean of fewer would hold what they look like, not what the condition does
_TELEPHONE_WEIGHT = 0.3  # in the centre: with none, a tenth fewer callers keep their name
_FOLDS = 4
_MOST_NUMBERS, _FEWEST_DIRECTIONS = 40_000, 24  # in a matrix, to keep the file small


class Embedded(NamedTuple):
    """Rows of one person's templates under one condition."""

    person: str
    condition: Hashable
    templates: Floats


def fit_space(encoder: Encoder, embedded: Sequence[Embedded]) -> Fit:
    """The nuisance directions and the centre, for this encoder's modality."""
    plain = EmbeddingSpace(encoder, Fit())
    embedded = [one._replace(templates=plain.cleaned(one.templates)) for one in embedded]
    conditions = _grouped((one.condition, one.templates.mean(axis=0)[None]) for one in embedded)
    means = np.array([rows.mean(axis=0) for rows in conditions if len(rows) >= _FEWEST_PEOPLE])
    people = _grouped((one.person, one.templates) for one in embedded)
    within = np.vstack([rows - rows.mean(axis=0) for rows in people])
    scatter = [within * (_WITHIN_WEIGHT / np.square(within).sum()) ** 0.5]
    scatter += [means * (_CONDITION_WEIGHT / len(means)) ** 0.5] if len(means) else []
    variances, directions = _principal(np.vstack(scatter))
    nuisance = directions * np.sqrt(1 - (1 + variances) ** -0.5)[:, None]

    rows = np.vstack([one.templates for one in embedded])
    cleaned = unit(rows - rows @ nuisance.T @ nuisance)
    centre = _centre(cleaned, [one.condition for one in embedded for _ in one.templates])
    return Fit(
        nuisance={encoder.modality: _rounded(nuisance)},
        faults={encoder.modality: FaultModel(_rounded(centre))},
    )


def spaces_without(encoder: Encoder, embedded: Sequence[Embedded]) -> dict[str, Fit]:
    """For each person, a space that was fitted without them: in their own they look too good."""
    people = list(dict.fromkeys(one.person for one in embedded))
    spaces: dict[str, Fit] = {}
    for fold in range(_FOLDS):
        left_out = set(people[fold::_FOLDS])
        space = fit_space(encoder, [one for one in embedded if one.person not in left_out])
        spaces |= dict.fromkeys(left_out, space)
    return spaces


def _centre(rows: Floats, conditions: Sequence[Hashable]) -> Floats:
    """The mean direction of the rows with no fault, as one row."""
    sound = np.array([one is None for one in conditions])
    telephone = np.array([isinstance(one, Fault) and one.kind == TELEPHONE for one in conditions])
    shares = sound / max(sound.sum(), 1) + _TELEPHONE_WEIGHT * telephone / max(telephone.sum(), 1)
    return unit(shares @ rows)[None]


def _grouped(keyed: Iterable[tuple[Hashable, Floats]]) -> list[Floats]:
    groups = defaultdict(list)
    for key, rows in keyed:
        groups[key].append(rows)
    return [np.vstack(group) for group in groups.values()]


def _principal(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The main directions of the rows' scatter. A scatter of trace one averages a variance of 1."""
    width = rows.shape[1]
    count = min(max(_MOST_NUMBERS // width, _FEWEST_DIRECTIONS), *rows.shape)
    if count * 2 > width:
        variances, directions = np.linalg.eigh((rows.T @ rows).astype(float))
        return width * variances[::-1][:count].clip(0), directions.T[::-1][:count]
    _, singular, directions = randomized_svd(rows, count, random_state=0)
    return width * singular**2, directions


def _rounded(matrix: NDArray[Any]) -> Floats:
    """As the file will hold it."""
    return np.asarray(matrix.round(DECIMALS), np.float32)
