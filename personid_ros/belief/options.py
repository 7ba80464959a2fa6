"""Parameters of `user_model`."""

from dataclasses import dataclass

from personid_ros.belief.sentences import languages
from personid_ros.belief.variants import VARIANTS
from personid_ros.core.parameter import Options, parameter


@dataclass(frozen=True)
class UserModelOptions(Options):
    """Parameters of `user_model`."""

    model: str = parameter(
        "default",
        "The belief network's configuration; the `bayes-` ones are the dialogue paper's.",
        choices=tuple(VARIANTS),
    )
    open_set: bool = parameter(
        default=True, description="Whether a visitor may be someone who is not enrolled."
    )
    stranger_prior: float = parameter(
        0.5, "The share of visitors who are not enrolled.", within=(0.001, 0.999)
    )
    known_threshold: float = parameter(
        0.995, "The probability from which a person, or a speaker, is `known`.", within=(0.0, 1.0)
    )
    unknown_threshold: float = parameter(
        0.7, "The probability of a stranger from which they are `unknown`.", within=(0.0, 1.0)
    )
    dialogue_timeout: float = parameter(
        30.0,
        "Seconds without dialogue after which someone who is neither seen nor heard has left.",
        within=(1.0, 600.0),
    )
    language: str = parameter("en", "The language of `said` sentences.", choices=languages())
