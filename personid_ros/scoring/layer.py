"""Gives a layer's scores their evidence and their confidence."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from personid_ros.scoring import formulas
from personid_ros.scoring.calibration import Calibration
from personid_ros.scoring.logit import log_odds, log_sum, logistic
from personid_ros.scoring.methods import METHODS
from personid_ros.scoring.open_set import best_odds
from personid_ros.values import LIST_LENGTH, Hypothesis, NBest

# However unlike a sample is, it is the person's this often: a cold, a shout, a bad frame.
_OUTLIERS = {"face": 1e-4, "voice": 1e-3}
_PROFILE = (0.4, 0.7)  # over this range of `Turn`, a mismatch stops counting against anyone
_SUREST = 12.0
# Gauss-Hermite points and weights, to average over the unlisted people's scores.
_NORMAL = ((-2.334, 0.0459), (-0.742, 0.4541), (0.742, 0.4541), (2.334, 0.0459))


class Layer:
    """One layer of the fusion paper's Figure 1."""

    def __init__(self, name: str, method: str, calibration: Calibration) -> None:
        """`name` is one of `methods.LAYERS`."""
        self.method = METHODS[method]
        self._name, self._method_name, self._calibration = name, method, calibration

    def ranked(
        self, blank: NBest, scores: Mapping[str, float], winners: Sequence[str] = ()
    ) -> NBest:
        """Fill `blank` with the best of `scores`. `winners` led the lists that were summed."""
        people = sorted(scores, key=lambda person: -scores[person])[:LIST_LENGTH]
        best = [scores[person] for person in people]
        if not self.method.absolute:
            hypotheses = tuple(map(Hypothesis, people, formulas.normalise(best)))
            return self.judged(replace(blank, hypotheses=hypotheses), winners)
        *listed, rest = self._evidence(blank, best)
        if self._name.startswith("face"):
            hypotheses = tuple(map(Hypothesis, people, best, listed))
            return self.judged(replace(blank, hypotheses=hypotheses, face_rest=rest), winners)
        hypotheses = tuple(map(Hypothesis, people, best, [0.0] * len(best), listed))
        return self.judged(replace(blank, hypotheses=hypotheses, voice_rest=rest), winners)

    def judged(self, nbest: NBest, winners: Sequence[str] = ()) -> NBest:
        """Add the confidence, and the features that it can be computed from."""
        if not nbest.hypotheses:
            return nbest
        shape = formulas.normalise([hypothesis.score for hypothesis in nbest.hypotheses])
        features = {**nbest.quality, **formulas.list_features(shape)}
        if winners:
            features["Agre"] = formulas.agre(winners, nbest.hypotheses[0].person_id)
            features["Stab"] = formulas.stab(winners)
        if self.method.absolute:
            features["Odds"] = min(max(best_odds(nbest), -_SUREST), _SUREST)
        fitted = self._calibration[nbest.backend].confidence.get(self._method_name, {})
        confidence = logistic(log_odds(fitted.get(self._name, {}), features))
        return replace(nbest, confidence=confidence, quality=features)

    def _evidence(self, blank: NBest, scores: list[float]) -> list[float]:
        """For each score, and last for the average person who is not listed."""
        coefficients = self._calibration[blank.backend].evidence.get(self._name, {})
        # Evidence is linear in the score's features, so the quality need not be summed for each.
        of_quality = log_odds(coefficients, blank.quality)
        slopes = {
            name: log_odds(coefficients, {**blank.quality, name: 1.0}) - of_quality
            for name in score_features(0.0)
        }

        def weigh(score: float) -> float:
            return of_quality + sum(slopes[name] * x for name, x in score_features(score).items())

        unlisted = [(0.0, 1.0)]
        if blank.enrolled > len(scores) > 0:
            mean, spread = blank.quality["RestMean"], blank.quality["RestSpread"]
            unlisted = [(min(mean + x * spread, scores[-1]), share) for x, share in _NORMAL]
        rest = log_sum([math.log(share) + weigh(score) for score, share in unlisted])
        turned = (blank.quality.get("Turn", 0.0) - _PROFILE[0]) / (_PROFILE[1] - _PROFILE[0])
        floor = math.log(_OUTLIERS[self._name.split("/")[0]]) * (1 - min(max(turned, 0.0), 1.0))
        return [log_sum([value, floor]) for value in (*map(weigh, scores), rest)]


def score_features(score: float) -> dict[str, float]:
    """`High` lets evidence rise faster than the score, as strangers' scores thin out."""
    return {"Score": score, "High": max(score, 0.0) ** 2}
