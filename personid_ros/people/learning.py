"""Learns people from the running graph: by enrolment, and from confirmations.

It is driven like a stage, and publishes only `SAMPLE_REQUEST`.
"""

import logging
import math
from collections.abc import Collection
from typing import NamedTuple

from personid_ros.errors import InputError, PersonIdError
from personid_ros.people.enrollee import NOBODY, AmbiguousError, Enrollees
from personid_ros.people.names import clean_name, name_key
from personid_ros.people.sample_collection import ADVICE, SampleCollector
from personid_ros.people.store import Store
from personid_ros.people.visit import Enrollment, Visit
from personid_ros.topics import Message
from personid_ros.values import (
    JUMP_BACK,
    Candidate,
    DialogueEvent,
    Modality,
    People,
    Person,
    Reset,
    Samples,
    UserId,
    Utterance,
)

TICK_PERIOD = 0.25

_SETTLING = 1.0
_NAME_WAIT = 3.0
_CONFIRMATION_LASTS = 3.0
_UTTERANCES_KEPT = 32
_NOT_LEARNED = {
    "face": "I had no good view of your face, so I will know you by your voice only.",
    "voice": "I heard too little that was surely you, so I will know you by your face only.",
}

_log = logging.getLogger(__name__)


class _Collection(NamedTuple):
    """An enrolment or a confirmation that waits for samples."""

    collector: SampleCollector
    start: float


class Learner:
    """Writes to the store only for an enrolment, or for a confirmation of someone enrolled."""

    def __init__(self, store: Store) -> None:
        """Learn into `store`."""
        self._store = store
        self._present: dict[str, UserId] = {}
        self._utterances: dict[str, Utterance] = {}
        self._enrollees, self._givers = Enrollees(), set[str]()
        self._choosing: tuple[Enrollment, float] | None = None
        self._visits: dict[str, Visit] = {}
        self._enrolling: tuple[Enrollment, _Collection] | None = None
        self._confirming: tuple[str, _Collection] | None = None
        self._now = 0.0
        self._revision, self._revised_at = 0, -math.inf

    def enroll(self, enrollment: Enrollment, now: float) -> list[Message]:
        """Start on whomever it means. Watch `enrollment` for advice and for the outcome."""
        try:
            clean_name(enrollment.first_name, enrollment.last_name)
            if self._enrolling or self._choosing:
                enrollment.error = "another enrolment is under way"
            else:
                self._choosing, self._revision = (enrollment, now), self._store.revision()
        except PersonIdError as error:
            enrollment.error = str(error)
        return self.tick(now)

    def cancel(self, reason: str = "the enrolment was cancelled") -> None:
        """End the enrolment that is under way, if any, and drop its samples."""
        if pending := self._enrolling or self._choosing:
            pending[0].error = reason
            self._enrolling = self._choosing = None

    def on_utterance(self, utterance: Utterance) -> list[Message]:
        """Note who spoke when, or its revision."""
        self._utterances[utterance.id] = utterance
        for old in list(self._utterances)[:-_UTTERANCES_KEPT]:
            del self._utterances[old]
        return []

    def on_people(self, people: People) -> list[Message]:
        """Follow those who are being learned, and drop all about those who have left."""
        self._present = {belief.presence.track: belief for belief in people.people}
        self._follow("the person left before the enrolment was complete")
        return []

    def on_reset(self, reset: Reset) -> list[Message]:
        """Drop the samples of these tracks, or of all."""
        for track in reset.tracks or list(self._present):
            self._present.pop(track, None)
        if not reset.tracks:
            self._utterances.clear()
            self._enrollees = Enrollees()
        self._follow("the encounter ended before the enrolment was complete")
        return []

    def on_dialogue(self, event: DialogueEvent) -> list[Message]:
        """Note who gave a name. Learn from a confirmation, and undo that after a rejection."""
        self._enrollees.note(event)
        user = self._present.get(event.track)
        if not user or event.kind not in ("confirmed", "rejected"):
            return []
        meant = [one.person_id for one in user.hypotheses if _is_about(event, one)]
        if not (person_id := event.person_id or next(iter(meant), "")):
            return []
        try:
            if event.kind == "rejected":
                if self._confirming and self._confirming[0] == person_id:
                    self._confirming = None
                self._visit(user).reject(person_id)
            else:
                wanted = self._store.consent(person_id) - self._visit(user).learned
                self._confirming = person_id, self._collect(user, wanted)
                return self._confirming[1].collector.ask(self._now)
        except PersonIdError as error:
            _log.warning("nothing was learned from the dialogue: %s", error)
        return []

    def on_samples(self, samples: Samples) -> list[Message]:
        """Hold samples that were asked for. Any others are dropped."""
        for pending in (self._enrolling, self._confirming):
            if pending:
                pending[1].collector.take(samples)
        self._step()
        return []

    def tick(self, now: float) -> list[Message]:
        """Finish what is ready or overdue, and ask for what is missing."""
        if now < self._now - JUMP_BACK:
            self.on_reset(Reset(now))
        self._now = now
        self._choose()
        self._step()
        collections = [pending[1] for pending in (self._enrolling, self._confirming) if pending]
        return [request for collection in collections for request in collection.collector.ask(now)]

    def _choose(self) -> None:
        if not self._choosing:
            return
        (enrollment, asked), self._choosing = self._choosing, None
        present = self._present.values()
        try:
            if not enrollment.consent:
                enrollment.person = self._enroll_name(enrollment)
                return
            person = self._enrollees.choose(enrollment, present, self._now)
            if not (person.presence.face_track or person.presence.voice_track):
                raise InputError(NOBODY)
            self._enrolling = enrollment, self._collect(person, enrollment.consent)
            self._givers = self._enrollees.givers(enrollment, self._now)
        except PersonIdError as error:
            # The name may be on its way from the dialogue.
            waits = self._now - asked < min(_NAME_WAIT, enrollment.timeout)
            if waits and isinstance(error, AmbiguousError):
                self._choosing = enrollment, asked
            else:
                enrollment.error = str(error)

    def _enroll_name(self, enrollment: Enrollment) -> Person:
        """A name alone is tied to nobody's face, so it needs nobody to be present."""
        if not (self._present or enrollment.track):
            return Visit(self._store).enroll_name(enrollment, None)
        person = self._enrollees.choose(enrollment, self._present.values(), self._now)
        return self._visit(person).enroll_name(enrollment, person)

    def _collect(self, person: UserId, modalities: Collection[Modality]) -> _Collection:
        return _Collection(
            SampleCollector(person, modalities, self._utterances.values()), self._now
        )

    def _visit(self, belief: UserId) -> Visit:
        return self._visits.setdefault(belief.presence.track, Visit(self._store))

    def _follow(self, reason: str) -> None:
        if self._enrolling and not self._enrolling[1].collector.follow(self._present.values()):
            self.cancel(reason)
        if self._confirming and not self._confirming[1].collector.follow(self._present.values()):
            self._confirming = None
        visits, self._visits = self._visits, {}
        for track, belief in self._present.items():
            if visit := visits.get(track) or visits.get(belief.presence.voice_track):
                self._visits[track] = visit

    def _step(self) -> None:
        if self._enrolling:
            enrollment, collection = self._enrolling
            try:
                enrollment.person = self._try_enrolling(enrollment, collection)
            except PersonIdError as error:
                enrollment.error = str(error)
            if enrollment.done:
                self._enrolling, enrollment.advice = None, ()
        if self._confirming:
            person_id, collection = self._confirming
            try:
                self._visit(collection.collector.belief).learn(person_id, collection.collector)
            except PersonIdError as error:
                _log.warning("nothing was learned about %s: %s", person_id, error)
                self._confirming = None
            if self._now - collection.start > _CONFIRMATION_LASTS:
                self._confirming = None

    def _try_enrolling(self, enrollment: Enrollment, collection: _Collection) -> Person | None:
        collector, waited = collection.collector, self._now - collection.start
        belief, visit = collector.belief, self._visit(collector.belief)
        givers = self._enrollees.givers(enrollment, collection.start)
        if (
            not enrollment.track
            and givers != self._givers
            and not any(map(belief.presence.has, givers))
        ):
            raise InputError("that name may have been someone else's; give a track")
        if known := visit.recognised(belief):
            collector.modalities = enrollment.lacking(known, belief)
        enrollment.advice = collector.advice()
        # Someone known may look like nobody for a moment, while their lists are on their way.
        settled = belief.status != "unsure" or waited >= _SETTLING
        if waited < enrollment.timeout and (enrollment.advice or not settled):
            return None
        if collector.is_waiting() and waited < enrollment.timeout + _SETTLING:
            return None
        if not (samples := collector.usable()):
            advice = " ".join(ADVICE[key] for key in enrollment.advice)
            raise InputError(f"there was no good view of the face, nor enough speech. {advice}")
        with self._store.transaction():
            if not self._beliefs_are_current():
                if waited > enrollment.timeout + _NAME_WAIT:
                    raise InputError("another program keeps changing the store; try again")
                return None
            person = visit.enroll(enrollment, samples, known)
        lacking = set(collector.modalities) - {sample.modality for sample in samples}
        enrollment.note = " ".join(_NOT_LEARNED[modality] for modality in lacking)
        return person

    def _beliefs_are_current(self) -> bool:
        """Another program may just have enrolled this person, which takes a moment to show."""
        if (revision := self._store.revision()) != self._revision:
            self._revision, self._revised_at = revision, self._now
        return abs(self._now - self._revised_at) >= _SETTLING


def _is_about(event: DialogueEvent, candidate: Candidate) -> bool:
    pairs = (event.first_name, candidate.first_name), (event.last_name, candidate.last_name)
    if all(name_key(said) in ("", name_key(name)) for said, name in pairs):
        return True
    # A whole name may have a title, or be enrolled as one word with the family name first.
    return name_key(candidate.name) in map(
        name_key, (event.name, event.last_name + event.first_name)
    )
