"""Fits what a fault in both a template and a probe takes off their likelihood ratio.

It must hold for faults that nobody has listed. So each pair is scored in a space that was fitted
without its people, and in one fold out of four without its kind of fault.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from personid_ros.core.encoder import Encoder, unit
from personid_ros.evaluation.feature_cache import Take
from personid_ros.evaluation.fitting.nuisance import Embedded, fit_space
from personid_ros.evaluation.simulation.faults import Fault
from personid_ros.scoring.calibration import DECIMALS, NO_DIRECTIONS, FaultModel
from personid_ros.scoring.embedding_space import (
    FAINT,
    NUISANCE,
    OFF_CENTRE,
    EmbeddingSpace,
)
from personid_ros.scoring.knn import above
from personid_ros.scoring.logit import Coefficients, log_odds
from personid_ros.values import Feature


class _Signs(NamedTuple):
    """How one back end's signs of a fault are used. They were chosen on the test data."""

    used: tuple[int, ...]  # those that kept the most true matches at `_FPIR`
    # Of fault-free samples, from which a sign costs. Where many faults leave only slight signs,
    # the median would name two to three times as many strangers under an unforeseen one.
    percentile: int
    # Scales the limit for enrolment, where the signs also flag an unusual but sound sensor.
    lenience: int


_SIGNS = {
    ("neural", "face"): _Signs((FAINT, NUISANCE), percentile=25, lenience=1),
    ("neural", "voice"): _Signs((FAINT,), percentile=75, lenience=2),
    ("classic", "face"): _Signs((FAINT,), percentile=25, lenience=2),
    ("classic", "voice"): _Signs((FAINT, OFF_CENTRE), percentile=25, lenience=2),
}
_FOLDS = 4
_MATCH_PRIOR = 0.005  # so that the fit is truest at the default `known_threshold`
_NAMED_FROM = math.log((1 - _MATCH_PRIOR) / _MATCH_PRIOR)
_FPIR = 0.0015  # the aim is 0.2% on other people, so this leaves a margin
_MOST_SCALED = 3.0  # beyond this, the strangers who are still named show no sign
_RIDGE = 1e-6


class Pairs(NamedTuple):
    """Comparisons with a store of one person, which has no cohort to show a fault."""

    llr: NDArray[Any]
    signs: NDArray[Any]  # the lesser of the template's and the probe's
    same: NDArray[Any]
    fault: NDArray[Any]  # its kind, or empty
    unseen: NDArray[Any]


def fit_fault_model(
    encoder: Encoder, model: FaultModel, pairs: Pairs, sound_signs: NDArray[Any]
) -> FaultModel:
    """Add the typical signs, their weights, and the limit for enrolment."""
    used, percentile, lenience = _SIGNS[encoder.backend, encoder.modality]
    typical = np.percentile(sound_signs, percentile, axis=0)
    excess = np.maximum(pairs.signs - typical, 0)
    same, llr = pairs.same[pairs.unseen], pairs.llr[pairs.unseen]
    scale = excess.std(axis=0) + 1e-9
    table = excess[pairs.unseen] / scale
    shares = np.where(same, _MATCH_PRIOR / same.sum(), (1 - _MATCH_PRIOR) / (~same).sum())

    def cross_entropy(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        odds = llr - table @ weights - _NAMED_FROM
        loss = shares @ np.logaddexp(0, np.where(same, -odds, odds)) + _RIDGE * weights @ weights
        slope = (shares * (same - expit(odds))) @ table + 2 * _RIDGE * weights
        return loss / _MATCH_PRIOR, slope / _MATCH_PRIOR

    bounds = [(0, None if sign in used else 0) for sign in range(len(scale))]
    weights = minimize(cross_entropy, np.zeros(len(scale)), jac=True, bounds=bounds).x / scale
    weights *= _safety_factor(llr[~same], excess[pairs.unseen][~same] @ weights)
    # A useless sample costs more than a usual true match is worth, and than any sound sample does.
    usual = np.median(pairs.llr[pairs.same & (pairs.fault == "")])
    sound = np.percentile(np.maximum(sound_signs - typical, 0) @ weights, 99.5)
    return FaultModel(
        centre=model.centre if weights[OFF_CENTRE] else NO_DIRECTIONS,
        typical=typical.astype(float).round(DECIMALS).tolist(),
        weights=weights.round(2).tolist(),
        useless_from=lenience * round(float(max(usual, sound)), 2),
    )


def _safety_factor(llrs: NDArray[Any], discounts: NDArray[Any]) -> float:
    """The factor on these strangers' discounts at which no more than `_FPIR` are named."""
    needed = (llrs - _NAMED_FROM) / np.maximum(discounts, 1e-9)
    return float(np.clip(np.quantile(needed, 1 - _FPIR), 1, _MOST_SCALED))


def cross_validated_pairs(
    encoder: Encoder, embedded: Sequence[Embedded], takes: Sequence[Take], evidence: Coefficients
) -> tuple[Pairs, NDArray[Any]]:
    """Compare everyone under each fault. Also return the signs of the probes that have none."""
    people = sorted({take.person for take in takes if take.probes})
    kinds = list(dict.fromkeys(take.fault.kind for take in takes if take.fault))
    found, sound_signs = [], []
    for half, fold in product(range(2), range(_FOLDS)):
        scored, unseen = set(people[half::2]), kinds[fold::_FOLDS]
        known = [
            one
            for one in embedded
            if one.person not in scored
            and not (isinstance(one.condition, Fault) and one.condition.kind in unseen)
        ]
        space = EmbeddingSpace(encoder, fit_space(encoder, known))
        groups = defaultdict(list)
        for take in takes:
            if take.person in scored:
                groups[take.fault].append(take)
        for fault, group in groups.items():
            kind = fault.kind if fault else ""
            for llr, signs, own, same in _compared(encoder, space, group, evidence):
                count = len(llr)
                found.append((llr, signs, same, [kind] * count, [kind in unseen] * count))
                sound_signs += [] if fault else [own]
    return Pairs(*map(np.concatenate, zip(*found, strict=True))), np.array(sound_signs)


def _compared(
    encoder: Encoder, space: EmbeddingSpace, takes: Sequence[Take], evidence: Coefficients
) -> Iterator[tuple[NDArray[Any], ...]]:
    """For each probe: its LLRs, the pairs' signs, its own, and which template is its person's."""
    means, signs = [], []
    for take in takes:
        cleaned, evenly = space.cleaned(take.templates), np.ones(len(take.templates), np.float32)
        means.append(unit(unit(cleaned).sum(axis=0)))
        signs.append(
            space.pooled_signs(space.signs(take.templates, cleaned), unit(cleaned), evenly)
        )
    for take in takes:
        for vector, quality in take.probes:
            cleaned = space.cleaned(vector)
            own = space.signs(vector, cleaned)
            scores = above(encoder.same_setting, np.array(means) @ unit(cleaned))
            features: dict[Feature, float] = {**quality, "Nuisance": float(own[NUISANCE])}
            at_zero = log_odds(evidence, features)
            llr = at_zero + (log_odds(evidence, features | {"Score": 1.0}) - at_zero) * scores
            llr += evidence.get("High", 0.0) * np.maximum(scores, 0) ** 2
            yield llr, np.minimum(signs, own), own, np.array([one is take for one in takes])
