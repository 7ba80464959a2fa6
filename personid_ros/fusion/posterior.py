"""One posterior over the identity of each track and the source of each voice, by enumeration.

A *slot* is a place that a person can be in: one for each face, and one off camera for each voice.
Identities are columns: some enrolled people, then all other enrolled people, then a stranger.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Table: TypeAlias = NDArray[np.float64]

_BEAM = 400  # joint hypotheses; two faces and a voice need fewer, and are exact
_TINY = 1e-200
# Over this range of its own probability, a face becomes one that no sound can count against.
_RECOGNISED = (0.5, 0.9)


@dataclass(frozen=True)
class Factors:
    """The model, all in natural logs."""

    prior: Table  # by identity
    faces: Table  # each face's LLR for each identity
    exclusive: NDArray[np.bool_]  # for each two slots: whether one person cannot be in both
    voices: Table  # each voice's LLR for each identity
    sources: Table  # for each voice and face: the odds that it spoke, against someone off camera
    links: Table  # for each two voices: the LLR of their being one speaker's


@dataclass(frozen=True)
class Posterior:
    """Its marginals, as probabilities. Any that is below `resolution` may have been pruned."""

    seen: Table  # each face's identity, if nothing had been heard
    identities: Table  # each face's identity, and then that of each voice's speaker
    sources: Table  # each voice's slot
    resolution: float


def infer(factors: Factors) -> Posterior:
    """Marginalise over the likeliest joint hypotheses in which no identity is in two places."""
    joint, faces = _Joint(factors), range(len(factors.faces))
    for face in faces:
        joint.add_face(face)
    seen = joint.marginals(joint.identity[:, : len(faces)], len(factors.prior))
    for voice in range(len(factors.voices)):
        joint.add_voice(voice)
    if len(factors.voices) and len(factors.prior) > 2:
        for face in faces:
            joint.keep_recognised(face, seen[face])
    identities = joint.marginals(joint.identity, len(factors.prior))
    sources = joint.marginals(joint.slot[:, len(faces) :], joint.slot.shape[1])
    return Posterior(seen, identities, sources, joint.pruned)


class _Joint:
    """A row for each joint hypothesis, with the identity and the slot of each track."""

    def __init__(self, factors: Factors) -> None:
        self._factors = factors
        self._faces, tracks = len(factors.faces), len(factors.faces) + len(factors.voices)
        self.identity = np.zeros((1, tracks), np.intp)
        self.slot = np.arange(tracks)[None]
        self.weights, self.pruned = np.ones(1), _TINY

    def add_face(self, face: int) -> None:
        identities = self._branch(self._newcomer(face, self._factors.faces[face]))
        self.identity[:, face] = identities

    def add_voice(self, voice: int) -> None:
        """It is a face's, or an earlier voice's off camera, or someone else's off camera."""
        factors, track = self._factors, self._faces + voice
        rows = np.arange(len(self.weights))
        link = np.full((len(rows), track), -np.inf)
        for earlier in range(voice):
            taken = rows, self.slot[:, self._faces + earlier]
            link[taken] = np.maximum(link[taken], factors.links[voice, earlier])
        link[:, : self._faces][np.isinf(link[:, : self._faces])] = 0.0
        link[:, : self._faces] += factors.sources[voice]
        joined = link + factors.voices[voice][self.identity[:, :track]]
        choice = self._branch(np.hstack([joined, self._newcomer(track, factors.voices[voice])]))
        slot = self.slot[:, track] = np.minimum(choice, track)
        theirs = self.identity[np.arange(len(slot)), slot]
        self.identity[:, track] = np.where(slot < track, theirs, choice - track)

    def keep_recognised(self, face: int, seen: Table) -> None:
        """Give back the odds that voices took from whom the face alone recognises."""
        person = int(seen[:-2].argmax())
        if share := np.interp(seen[person], _RECOGNISED, (0.0, 1.0)):
            theirs = self.identity[:, face] == person
            before = seen[person] / (np.delete(seen, person).sum() + _TINY)
            after = (self.weights[theirs].sum() + _TINY) / (self.weights[~theirs].sum() + _TINY)
            self.weights[~theirs] *= min(after / before, 1.0) ** share
            self.weights /= self.weights.sum()

    def marginals(self, variables: NDArray[np.intp], states: int) -> Table:
        counts = [np.bincount(column, self.weights, states) for column in variables.T]
        return np.array(counts, float).reshape(len(counts), states)

    def _newcomer(self, track: int, evidence: Table) -> Table:
        """For each row, the log weight of each identity for someone in a slot of their own."""
        weights = np.tile(self._factors.prior + evidence, (len(self.weights), 1))
        earlier = self.identity[:, :track]
        taken = self._factors.exclusive[track, self.slot[:, :track]]
        taken &= earlier < weights.shape[1] - 2
        weights[taken.nonzero()[0], earlier[taken]] = -np.inf
        return weights

    def _branch(self, log_weights: Table) -> NDArray[np.intp]:
        """Split each row by its options, keep the likeliest, and return the option of each."""
        weights = (self.weights[:, None] * np.exp(log_weights - log_weights.max())).ravel()
        weights /= weights.sum()
        kept = np.flatnonzero(weights)
        if len(kept) > _BEAM:
            kept = kept[np.argpartition(-weights[kept], _BEAM)[:_BEAM]]
            self.pruned = max(self.pruned, float(weights[kept].min()))
        rows, options = np.divmod(kept, log_weights.shape[1])
        self.identity, self.slot = self.identity[rows], self.slot[rows]
        self.weights = weights[kept] / weights[kept].sum()
        return options
