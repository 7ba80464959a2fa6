"""The default method: scores stay absolute, and become log-likelihood ratios (LLRs)."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

from personid_ros.scoring.logit import log_odds, log_sum
from personid_ros.scoring.methods import LAYERS, Layer, n_best, weighted_sum
from personid_ros.scoring.open_set import best_odds, evidence
from personid_ros.values import LIST_LENGTH, Feature, Hypothesis, NBest

# However unlike a sample is, it is the person's this often: a cold, a shout, a bad frame.
_OUTLIERS = {"face": 1e-4, "voice": 1e-3}
_PROFILE = (0.4, 0.7)  # over this range of `Turn`, a mismatch stops counting against anyone
_SUREST = 12.0
# Gauss-Hermite points and weights, to average over the unlisted people's scores.
_NORMAL = ((-2.334, 0.0459), (-0.742, 0.4541), (0.742, 0.4541), (2.334, 0.0459))


class LlrLayer(Layer):
    """Gives each hypothesis an LLR, and each list a confidence from the odds of its first."""

    features = dict.fromkeys(LAYERS, ("Odds",))
    reads_lips = True

    def ranked(self, blank: NBest, scores: Mapping[str, float]) -> NBest:
        """The LLRs go in the fields of the layer's modality."""
        best = n_best(scores)
        *listed, rest = self._evidence(blank, list(best.values()))
        if self._name.startswith("face"):
            hypotheses = tuple(map(Hypothesis, best, best.values(), listed))
            return self._judged(replace(blank, hypotheses=hypotheses, face_rest=rest))
        hypotheses = tuple(map(Hypothesis, best, best.values(), [0.0] * len(best), listed))
        return self._judged(replace(blank, hypotheses=hypotheses, voice_rest=rest))

    def over_time(self, window: deque[NBest]) -> NBest:
        """The LLRs of the weighted mean scores: many frames of one pose are one witness."""
        weights = list(map(_decisiveness, window))
        shares = [weight / total for total in [sum(weights)] for weight in weights]
        scores = [{one.person_id: one.score for one in nbest.hypotheses} for nbest in window]
        # Someone who missed a list scored at most its lowest, not zero.
        everyone = {person: None for listed in scores for person in listed}
        scores = [dict.fromkeys(everyone, min(s.values(), default=0.0)) | s for s in scores]
        quality = weighted_sum(zip(shares, (one.quality for one in window), strict=True))
        fused = weighted_sum(zip(shares, scores, strict=True))
        return self.ranked(replace(window[-1], quality=quality), fused)

    def across_modalities(
        self, blank: NBest, lists: Sequence[NBest], posterior: Sequence[Hypothesis]
    ) -> NBest:
        """Each score is the person's posterior probability."""
        best = sorted(posterior, key=evidence, reverse=True)[:LIST_LENGTH]
        rest = blank.face_rest + blank.voice_rest
        unlisted = [math.log(n) + rest for n in [blank.enrolled - len(best)] if n > 0]
        total = log_sum([math.log(max(blank.enrolled, 1)), *map(evidence, best), *unlisted])
        scored = tuple(replace(one, score=math.exp(evidence(one) - total)) for one in best)
        return self._judged(replace(blank, hypotheses=scored))

    def _judged(self, nbest: NBest) -> NBest:
        if not nbest.hypotheses:
            return nbest
        return self._with_confidence(nbest, {"Odds": min(max(best_odds(nbest), -_SUREST), _SUREST)})

    def _evidence(self, blank: NBest, scores: list[float]) -> list[float]:
        """For each score, and last for the average person who is not listed."""
        coefficients = self._calibration[blank.backend].evidence.get(self._name, {})
        # Evidence is linear in the score's features, so the quality need not be summed for each.
        of_quality = log_odds(coefficients, blank.quality)
        slopes = {
            name: log_odds(coefficients, {**blank.quality, name: 1.0}) - of_quality
            for name in score_features(0.0)
        }

        discount = fault_discount(blank)

        def weigh(score: float) -> float:
            llr = of_quality + sum(slopes[name] * x for name, x in score_features(score).items())
            # A fault can explain a match away, but does not turn it into a mismatch.
            return min(llr, max(llr - discount, 0.0))

        unlisted = [(0.0, 1.0)]
        if blank.enrolled > len(scores) > 0:
            mean, spread = blank.quality["RestMean"], blank.quality["RestSpread"]
            unlisted = [(min(mean + x * spread, scores[-1]), share) for x, share in _NORMAL]
        rest = log_sum([math.log(share) + weigh(score) for score, share in unlisted])
        turned = (blank.quality.get("Turn", 0.0) - _PROFILE[0]) / (_PROFILE[1] - _PROFILE[0])
        floor = math.log(_OUTLIERS[self._name.split("/")[0]]) * (1 - min(max(turned, 0.0), 1.0))
        return [log_sum([value, floor]) for value in (*map(weigh, scores), rest)]


def _decisiveness(nbest: NBest) -> float:
    # Weighting by confidence alone would let a stranger's luckiest frames outvote the rest.
    return max(nbest.confidence, 1 - nbest.confidence) * (1.05 - nbest.quality.get("Turn", 0.0))


def fault_discount(nbest: NBest) -> float:
    """What a shared fault takes off a match, less what the store's size already asks for."""
    return max(nbest.quality.get("SharedFault", 0.0) - math.log(max(nbest.enrolled, 1)), 0.0)


def score_features(score: float) -> dict[Feature, float]:
    """`High` lets evidence rise faster than the score, as strangers' scores thin out."""
    return {"Score": score, "High": max(score, 0.0) ** 2}
