"""Logistic regression on named terms."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from personid_ros.errors import InputError
from personid_ros.fusion.logit import term_value

Row = tuple[Mapping[str, float], bool]
# Evidence is fitted as if matches were this rare, so that it is truest where names are decided.
_MATCH_PRIOR = 0.05
_LOOSENESS = 1000.0


def fit_confidence(rows: Sequence[Row], terms: Sequence[str]) -> dict[str, float]:
    """Coefficients whose logistic is the probability that a row is true."""
    return _fit(rows, terms, np.ones(len(rows)), 0.0)


def fit_evidence(rows: Sequence[Row], terms: Sequence[str]) -> dict[str, float]:
    """Coefficients whose sum is a log likelihood ratio, however many rows are true."""
    matches = np.array([right for _, right in rows], bool)
    weights = np.where(
        matches, _MATCH_PRIOR / max(matches.sum(), 1), (1 - _MATCH_PRIOR) / max((~matches).sum(), 1)
    )
    return _fit(rows, terms, weights * len(rows), math.log(_MATCH_PRIOR / (1 - _MATCH_PRIOR)))


def _fit(
    rows: Sequence[Row], terms: Sequence[str], weights: np.typing.ArrayLike, prior: float
) -> dict[str, float]:
    labels = [right for _, right in rows]
    if len(set(labels)) < 2:
        raise InputError("there is too little to fit on: add people, photos or speech")
    table = [[term_value(term, features) for term in terms] for features, _ in rows]
    model = LogisticRegression(C=_LOOSENESS, max_iter=1000, tol=1e-6).fit(table, labels, weights)
    fitted = [model.intercept_[0] - prior, *model.coef_[0]]
    return {term: round(float(x), 3) for term, x in zip(["1", *terms], fitted, strict=True)}
