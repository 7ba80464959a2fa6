"""What a method of fusion does at each layer. Only the one that is asked for is imported."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import ClassVar, TypeVar

from personid_ros.scoring.calibration import Calibration
from personid_ros.scoring.logit import log_odds, logistic
from personid_ros.values import LIST_LENGTH, Hypothesis, NBest, Quality

K = TypeVar("K")
LAYERS = ("face/single", "voice/turn", "face/sequence", "voice/sequence", "multimodal")
METHODS = {
    "default": "personid_ros.scoring.layer:LlrLayer",
    "paper": "personid_ros.papers.fusion:ConfidenceWeighted",
    "sum": "personid_ros.papers.fusion:Unweighted",
    "diff0": "personid_ros.papers.fusion:Diff0Weighted",
}


class Layer(ABC):
    """One layer of the fusion paper's Figure 1."""

    features: ClassVar[Mapping[str, tuple[str, ...]]]  # of the confidence, by layer
    reads_lips: ClassVar[bool]

    def __init__(self, name: str, method: str, calibration: Calibration) -> None:
        """`name` is one of `LAYERS`."""
        self._name, self._method, self._calibration = name, method, calibration

    @abstractmethod
    def ranked(self, blank: NBest, scores: Mapping[str, float]) -> NBest:
        """Fill `blank` with the best of a recogniser's scores."""

    @abstractmethod
    def over_time(self, window: deque[NBest]) -> NBest | None:
        """Fuse a track's latest lists, if there are enough."""

    @abstractmethod
    def across_modalities(
        self, blank: NBest, lists: Sequence[NBest], posterior: Sequence[Hypothesis]
    ) -> NBest:
        """Fill `blank` from one person's face and voice lists, or from their posterior LLRs."""

    def _with_confidence(self, nbest: NBest, features: Quality) -> NBest:
        quality = {**nbest.quality, **features}
        fitted = self._calibration[nbest.backend].confidence.get(self._method, {})
        confidence = logistic(log_odds(fitted.get(self._name, {}), quality))
        return replace(nbest, confidence=confidence, quality=quality)


def layer_for(name: str, method: str, calibration: Calibration) -> Layer:
    """Build a layer of one of `METHODS`."""
    layer: Layer = resolve_name(METHODS[method])(name, method, calibration)
    return layer


def n_best(scores: Mapping[str, float]) -> dict[str, float]:
    """The scores that fit in a list, best first."""
    return dict(sorted(scores.items(), key=lambda item: -item[1])[:LIST_LENGTH])


def weighted_sum(lists: Iterable[tuple[float, Mapping[K, float]]]) -> dict[K, float]:
    """The fusion paper's equation 1: add up n-best lists, each times its weight."""
    total: dict[K, float] = {}
    for weight, scores in lists:
        for person, score in scores.items():
            total[person] = total.get(person, 0.0) + weight * score
    return total
