"""A logistic model over named features, in plain floats: SciPy is slow on lists this short."""

import math
from collections.abc import Mapping

Coefficients = Mapping[str, float]  # by term: "1", a feature, or a product such as "Score*Dist"


def term_value(term: str, features: Mapping[str, float]) -> float:
    """The product of a term's features. One that a list does not carry is zero."""
    if term == "1":
        return 1.0
    return math.prod(features.get(name, 0.0) for name in term.split("*"))


def log_odds(coefficients: Coefficients, features: Mapping[str, float]) -> float:
    """The weighted sum of the terms."""
    return sum(weight * term_value(term, features) for term, weight in coefficients.items())


def logistic(value: float) -> float:
    """The probability that has these log odds."""
    return (1 + math.tanh(value / 2)) / 2


def log_sum(values: list[float]) -> float:
    """The log of the sum of the exponentials, without overflow."""
    largest = max(values)
    return largest + math.log(sum(math.exp(value - largest) for value in values))
