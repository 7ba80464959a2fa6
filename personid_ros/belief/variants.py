"""The configurations of the belief network: the dialogue paper's four, and the default."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    """Which parts of the network are in use.

    A `calibrated` network weighs likelihood ratios. The others weigh the latest list and the
    latest names by the paper's equation 1.
    """

    calibrated: bool = False
    blacklist: bool = False
    reset: bool = False
    unknown_detection: bool = False


VARIANTS = {
    "default": Variant(calibrated=True, blacklist=True, reset=True),
    "bayes-p": Variant(),
    "bayes-bnr": Variant(blacklist=True),
    "bayes-blu": Variant(blacklist=True, reset=True, unknown_detection=True),
    "bayes-bl": Variant(blacklist=True, reset=True),
}
