"""Logistic regression on named terms."""

import math
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from personid_ros.errors import InputError
from personid_ros.scoring.logit import term_value
from personid_ros.values import Quality

Row = tuple[Quality, bool]
# Evidence is fitted as if matches were this rare, so that it is truest where names are decided.
_MATCH_PRIOR = 0.05
_LOOSENESS, _LOOSENESS_IF_FEW = 1000.0, 3.0  # the inverse of the penalty on large coefficients


def fit_confidence(rows: Sequence[Row], terms: Sequence[str]) -> dict[str, float]:
    """Coefficients whose logistic is the probability that a row is true."""
    return _fit(rows, terms, np.ones(len(rows)))


def fit_evidence(
    rows: Sequence[Row], terms: Sequence[str], match_prior: float = _MATCH_PRIOR
) -> dict[str, float]:
    """Coefficients whose sum is a log likelihood ratio, however many rows are true."""
    fitted = _fit(rows, terms, _balanced(rows, match_prior))
    return fitted | {"1": round(fitted["1"] - math.log(match_prior / (1 - match_prior)), 3)}


def fit_vanishing_evidence(rows: Sequence[Row], terms: Sequence[str]) -> dict[str, float]:
    """The same from a few hundred rows, and with no constant: terms of zero say nothing."""
    fitted = _fit(rows, terms, _balanced(rows, 0.5), constant=False)
    return {term: fitted[term] for term in terms}


def _balanced(rows: Sequence[Row], prior: float) -> np.typing.ArrayLike:
    matches = np.array([right for _, right in rows], bool)
    shares = prior / max(matches.sum(), 1), (1 - prior) / max((~matches).sum(), 1)
    return np.where(matches, *shares) * len(rows)


def _fit(
    rows: Sequence[Row],
    terms: Sequence[str],
    weights: np.typing.ArrayLike,
    *,
    constant: bool = True,
) -> dict[str, float]:
    labels = [right for _, right in rows]
    if len(set(labels)) < 2:
        raise InputError("there is too little to fit on: add people, photos or speech")
    table = [[term_value(term, features) for term in terms] for features, _ in rows]
    looseness = _LOOSENESS if constant else _LOOSENESS_IF_FEW
    model = LogisticRegression(C=looseness, fit_intercept=constant, max_iter=1000, tol=1e-6)
    model.fit(table, labels, weights)
    fitted = [model.intercept_[0], *model.coef_[0]]
    return {term: round(float(x), 3) for term, x in zip(["1", *terms], fitted, strict=True)}
