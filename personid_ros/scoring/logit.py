"""A logistic model over named features, in plain floats: SciPy is slow on lists this short."""

import math
from collections.abc import Mapping
from functools import cache
from typing import cast, get_args

from personid_ros.values import Feature, Quality

Coefficients = Mapping[str, float]  # by term: "1", a feature, or a product such as "Score*Dist"


@cache
def features_of(term: str) -> tuple[Feature, ...]:
    """The factors of a term. Raises `ValueError` for a name that is no feature's."""
    names = () if term == "1" else tuple(term.split("*"))
    for name in set(names) - set(get_args(Feature)):
        raise ValueError(f"there is no feature {name!r}")
    return cast("tuple[Feature, ...]", names)


def term_value(term: str, features: Quality) -> float:
    """The product of a term's features. One that a list does not carry is zero."""
    return math.prod(features.get(name, 0.0) for name in features_of(term))


def log_odds(coefficients: Coefficients, features: Quality) -> float:
    """The weighted sum of the terms."""
    return sum(weight * term_value(term, features) for term, weight in coefficients.items())


def logistic(value: float) -> float:
    """The probability that has these log odds."""
    return (1 + math.tanh(value / 2)) / 2


def log_sum(values: list[float]) -> float:
    """The log of the sum of the exponentials, without overflow."""
    largest = max(values)
    return largest + math.log(sum(math.exp(value - largest) for value in values))
