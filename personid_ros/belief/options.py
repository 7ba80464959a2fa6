"""Parameters of `user_model`."""

from dataclasses import dataclass

from personid_ros.belief.sentences import languages
from personid_ros.core.parameter import Options, parameter

VARIANTS = {"default": "personid_ros.belief.variants:DEFAULT"} | {
    f"bayes-{name}": f"personid_ros.papers.belief_network:BAYES_{name.upper()}"
    for name in ("p", "bnr", "blu", "bl")
}


@dataclass(frozen=True)
class UserModelOptions(Options):
    """Parameters of `user_model`."""

    model: str = parameter(
        "default",
        "The variant of the belief network. The `bayes-` variants are the dialogue paper's.",
        choices=tuple(VARIANTS),
    )
    open_set: bool = parameter(
        default=True, description="Whether a visitor may be someone who is not enrolled."
    )
    stranger_prior: float = parameter(
        0.5, "The expected share of visitors who are not enrolled.", within=(0.001, 0.999)
    )
    known_threshold: float = parameter(
        0.995,
        "The probability that a person or a speaker needs to be `known`. A lower value names "
        "more enrolled people (lower FNIR), but also more strangers (higher FPIR).",
        within=(0.0, 1.0),
    )
    unknown_threshold: float = parameter(
        0.7,
        "The probability of being a stranger that a person needs to be `unknown`. A lower value "
        "gives `unsure` less often, but takes more enrolled people for strangers.",
        within=(0.0, 1.0),
    )
    dialogue_timeout: float = parameter(
        30.0,
        "A person who is known only from dialogue events has left after this many seconds "
        "without one.",
        within=(1.0, 600.0),
    )
    language: str = parameter("en", "The language of `said` sentences.", choices=languages())
