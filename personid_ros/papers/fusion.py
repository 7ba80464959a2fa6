"""Große, Holzapfel and Waibel's confidence-based fusion, and the two baselines that it cites."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from personid_ros.papers import formulas
from personid_ros.scoring.methods import LAYERS, Layer, n_best, weighted_sum
from personid_ros.values import Hypothesis, NBest

WINDOW = 200
_SEQUENCE = ("Agre", "Stab", "Diff0", "Ent")
_TABLE_1 = [("Diff0", "Ent"), ("Diff0",), _SEQUENCE, ("Diff0",), _SEQUENCE]
_FEATURES = dict(zip(LAYERS, _TABLE_1, strict=True))


class ConfidenceWeighted(Layer):
    """Normalises every list, and sums lists times their confidences."""

    features = _FEATURES
    reads_lips = False  # any voice is taken for the face's

    def ranked(
        self, blank: NBest, scores: Mapping[str, float], winners: Sequence[str] = ()
    ) -> NBest:
        """`winners` led the lists that were summed."""
        if not (best := n_best(scores)):
            return blank
        normalised = formulas.normalise(list(best.values()))
        nbest = replace(blank, hypotheses=tuple(map(Hypothesis, best, normalised)))
        features = formulas.list_features(normalised)
        if winners:
            features["Agre"] = formulas.agre(winners, nbest.hypotheses[0].person_id)
            features["Stab"] = formulas.stab(winners)
        return self._with_confidence(nbest, features)

    def over_time(self, window: deque[NBest]) -> NBest | None:
        """A sequence starts with its second list."""
        if len(window) == 1 and window.maxlen != 1:
            return None
        winners = [nbest.hypotheses[0].person_id for nbest in window if nbest.hypotheses]
        return self.ranked(window[-1], self._sum(window, least=1e-9), winners)

    def across_modalities(
        self, blank: NBest, lists: Sequence[NBest], posterior: Sequence[Hypothesis]
    ) -> NBest:
        """Agre and Stab look back over this layer's own answers."""
        scores = self._sum(lists)
        self._winners.extend([max(scores, key=scores.__getitem__)] if scores else [])
        return self.ranked(blank, scores, self._winners)

    @cached_property
    def _winners(self) -> deque[str]:
        return deque(maxlen=WINDOW)

    def _sum(self, lists: Sequence[NBest], least: float = 0.0) -> dict[str, float]:
        return weighted_sum(
            (self._weight(one) + least, {h.person_id: h.score for h in one.hypotheses})
            for one in lists
        )

    def _weight(self, nbest: NBest) -> float:
        return nbest.confidence


class Unweighted(ConfidenceWeighted):
    """The plain sum."""

    def _weight(self, nbest: NBest) -> float:
        return 1.0


class Diff0Weighted(ConfidenceWeighted):
    """Weighs a list by the gap between its two best scores."""

    def _weight(self, nbest: NBest) -> float:
        return nbest.quality.get("Diff0", 0.0)
