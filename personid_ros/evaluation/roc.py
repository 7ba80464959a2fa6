"""Receiver operating characteristics of a confidence."""

from collections.abc import Sequence

from sklearn.metrics import roc_curve


def roc(guesses: Sequence[tuple[float, bool]]) -> tuple[list[float], list[float]]:
    """False and true positive rates, from confidences and whether each was right."""
    rights = [right for _, right in guesses]
    false, true, _ = roc_curve(rights, [round(confidence, 4) for confidence, _ in guesses])
    return false.tolist(), true.tolist()
