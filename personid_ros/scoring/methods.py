"""The ways of fusing lists: the default, the paper's, and two baselines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from personid_ros.values import NBest

LAYERS = ("face/single", "voice/turn", "face/sequence", "voice/sequence", "multimodal")
PAPER_WINDOW = 200

_SEQUENCE = ("Agre", "Stab", "Diff0", "Ent")
_PAPER_FEATURES = dict(
    zip(LAYERS, [("Diff0", "Ent"), ("Diff0",), _SEQUENCE, ("Diff0",), _SEQUENCE], strict=True)
)


@dataclass(frozen=True)
class Method:
    """What a list weighs in a sum, and which features give each layer's confidence.

    Only the default keeps absolute scores, and turns them into evidence. The others normalise
    each list, and start a sequence at its second list.
    """

    weight: Callable[[NBest], float]
    features: Mapping[str, tuple[str, ...]]
    absolute: bool = False


def _decisiveness(nbest: NBest) -> float:
    # Weighting by confidence alone would let a stranger's luckiest frames outvote the rest.
    return max(nbest.confidence, 1 - nbest.confidence) * (1.05 - nbest.quality.get("Turn", 0.0))


METHODS = {
    "default": Method(_decisiveness, dict.fromkeys(LAYERS, ("Odds",)), absolute=True),
    "paper": Method(lambda nbest: nbest.confidence, _PAPER_FEATURES),
    "sum": Method(lambda _: 1.0, _PAPER_FEATURES),
    "diff0": Method(lambda nbest: nbest.quality.get("Diff0", 0.0), _PAPER_FEATURES),
}
