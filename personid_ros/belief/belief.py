"""The belief about one person, from their latest list and all that they have said."""

from bisect import insort
from collections.abc import Callable, Iterable
from dataclasses import replace
from pkgutil import resolve_name

from personid_ros.belief.dialogue_evidence import DialogueEvidence
from personid_ros.belief.network import Network, Posterior
from personid_ros.belief.options import VARIANTS, UserModelOptions
from personid_ros.belief.questions import next_action
from personid_ros.belief.roster import Roster
from personid_ros.values import Candidate, DialogueEvent, NBest, UserId

_NO_LIST = NBest(0.0, "")
_EVENTS_KEPT = 200  # a bound on memory; rejections are dropped last
# A status is kept until the odds fall to its threshold's odds divided by this.
_HYSTERESIS = 3.0


class Prior:
    """What every belief starts from: the enrolled people, and the network before any dialogue."""

    def __init__(self, roster: Roster, options: UserModelOptions, revision: int = 0) -> None:
        """Prepare for the people of gallery `revision`."""
        self.roster, self.options, self.revision = roster, options, revision
        self.network = Network(self.dialogue(), options)

    def dialogue(self, events: Iterable[DialogueEvent] = ()) -> DialogueEvidence:
        """What `events` say about these people."""
        return DialogueEvidence(self.roster, resolve_name(VARIANTS[self.options.model]), events)


class Belief:
    """Collects evidence, and infers only when it is asked and the evidence has changed."""

    def __init__(self, prior: Prior) -> None:
        """Start with no evidence."""
        self.nbest = _NO_LIST
        self.events: list[DialogueEvent] = []
        self._user = UserId(0.0, "unsure")
        self.rebase(prior)

    def rebase(self, prior: Prior) -> None:
        """Re-evaluate the same evidence against a new gallery."""
        self._prior = prior
        self._dialogue = prior.dialogue(self.events)
        self._network = None if self.events else prior.network
        self._changed = True

    def see(self, nbest: NBest) -> None:
        """Replace the n-best list. Successive lists are not independent, so they do not add up."""
        self._changed |= self.nbest is _NO_LIST or _evidence(nbest) != _evidence(self.nbest)
        self.nbest = nbest

    def hear(self, event: DialogueEvent) -> None:
        """Add a dialogue event, in order of stamp."""
        insort(self.events, event, key=lambda one: one.stamp)
        if len(self.events) > _EVENTS_KEPT:
            spare = [one for one in self.events if one.kind != "rejected"] or self.events
            self.events.remove(spare[0])
        if self.events[-1] is event:
            self._dialogue.add(event)
            self._network, self._changed = None, True
        else:
            self.rebase(self._prior)

    def take(self, wanted: Callable[[DialogueEvent], bool]) -> list[DialogueEvent]:
        """Remove the `wanted` dialogue events, and return them."""
        taken = [event for event in self.events if wanted(event)]
        if taken:
            self.events = [event for event in self.events if not wanted(event)]
            self.rebase(self._prior)
        return taken

    @property
    def roster(self) -> Roster:
        """The enrolled people."""
        return self._prior.roster

    @property
    def user(self) -> UserId:
        """The answer, without stamp or presence. It is the same object until it may differ."""
        if self._changed:
            self._network = self._network or Network(self._dialogue, self._prior.options)
            self._user, self._changed = self._describe(self._network.infer(self.nbest)), False
        return self._user

    def _describe(self, posterior: Posterior) -> UserId:
        status = self._status(posterior)
        action = next_action(status, posterior, self._dialogue)
        user = UserId(0.0, status, unknown_probability=posterior.unknown, next_action=action)
        if not posterior.ranked:
            return user
        people = [self._prior.roster.people[one.person] for one in posterior.ranked]
        hypotheses = tuple(
            Candidate(person.person_id, person.first_name, person.last_name, one.probability)
            for person, one in zip(people, posterior.ranked, strict=True)
        )
        best = posterior.ranked[0]
        named = hypotheses[0] if status == "known" else user
        return replace(
            user,
            person_id=named.person_id,
            first_name=named.first_name,
            last_name=named.last_name,
            probability=best.probability,
            hypotheses=hypotheses,
            face_evidence=best.face,
            voice_evidence=best.voice,
            name_evidence=best.name,
        )

    def _status(self, posterior: Posterior) -> str:
        prior, options = self._prior, self._prior.options
        gallery_is_late = self.nbest.revision > prior.revision and any(
            one.person_id not in prior.roster.index for one in self.nbest.hypotheses[:1]
        )
        if gallery_is_late or (self.nbest is _NO_LIST and not self.events):
            return "unsure"
        if not posterior.ranked or posterior.unknown > posterior.ranked[0].probability:
            was = self._user.status == "unknown"
            sure = _reaches(posterior.unknown, options.unknown_threshold, already=was)
            return "unknown" if sure else "unsure"
        best = posterior.ranked[0]
        lead, rejected = best.probability - posterior.unknown, self._dialogue.rejected[best.person]
        if not self._dialogue.variant.may_name(lead, best.face + best.voice, rejected=rejected):
            return "unsure"
        was = self._user.person_id == prior.roster.people[best.person].person_id
        sure = _reaches(best.probability, options.known_threshold, already=was)
        return "known" if sure else "unsure"


def _evidence(nbest: NBest) -> tuple[object, ...]:
    return nbest.hypotheses, nbest.confidence, nbest.face_rest, nbest.voice_rest, nbest.revision


def _reaches(probability: float, threshold: float, *, already: bool) -> bool:
    slack = _HYSTERESIS if already else 1.0
    return slack * probability * (1 - threshold) >= threshold * (1 - probability)
