"""The parts of the belief network that the default and the dialogue paper do differently."""

from dataclasses import dataclass

import numpy as np

from personid_ros.belief import likelihoods as edges
from personid_ros.belief.dialogue_evidence import DialogueEvidence, Heard
from personid_ros.belief.likelihoods import Weights
from personid_ros.belief.names import Indices
from personid_ros.belief.options import UserModelOptions
from personid_ros.values import NBest


@dataclass(frozen=True)
class Variant:
    """The default, which weighs likelihood ratios. The paper's variants override it."""

    blacklist: bool = True
    reset: bool = True
    names_kept = 3  # the latest different ones, for each part; it bounds the network's size
    confirmation = edges.CONFIRMATION
    borrowed = edges.BORROWED, edges.BORROWED_IF_CONFIRMED

    def stranger_prior(self, enrolled: int, options: UserModelOptions) -> float:
        """P(ID = unknown)."""
        return options.stranger_prior * options.open_set if enrolled else 1.0

    def mmid(self, nbest: NBest, scores: Weights, llrs: Weights, *, open_set: bool) -> Weights:
        """P(the multimodal list | ID), for these people and last for a stranger."""
        return np.append(np.exp(llrs), 1.0)

    def name_likelihood(self, heard: Heard, grades: Indices) -> Weights:
        """P(heard | true name), up to a constant, for true names that match it by `grades`."""
        ratios: Weights = (edges.BY_OWNER[heard.way] / edges.BY_CHANCE) ** heard.confidence
        return ratios[grades]

    def unknown_detection(self, evidence: DialogueEvidence) -> float:
        """A further factor for a stranger."""
        return 1.0

    def may_name(self, lead: float, llr: float, *, rejected: bool) -> bool:
        """Whether the likeliest person, `lead` ahead of a stranger, can be `known`."""
        return not rejected and llr >= edges.DISAGREEMENT


DEFAULT = Variant()
