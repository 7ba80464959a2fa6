"""Learns people from the running graph: by enrolment, and from confirmations.

This is all of the `people` node's logic. It is driven like a stage, through `INPUTS` and a
`tick` every `TICK_PERIOD`, and publishes only `SAMPLE_REQUEST`.
"""

import logging
import math
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from personid_ros import topics
from personid_ros.errors import InputError, PersonIdError
from personid_ros.people.attention import ADVICE, SURELY_THEIRS, Attention
from personid_ros.people.names import clean_name, name_key, new_encounter_id
from personid_ros.people.selection import varied
from personid_ros.people.store import Store
from personid_ros.topics import Message, Topic
from personid_ros.values import (
    MODALITIES,
    Candidate,
    DialogueEvent,
    Modality,
    People,
    Person,
    Reset,
    Sample,
    Samples,
    UserId,
)

INPUTS: Mapping[Topic[Any], str] = {
    topics.USER: "on_user",
    topics.PEOPLE: "on_people",
    topics.DIALOGUE: "on_dialogue",
    topics.SAMPLES: "on_samples",
    topics.RESET: "on_reset",
}
TICK_PERIOD = 0.25
NOBODY = "nobody is in view or talking"
ALREADY_KNOWN = "this person is already enrolled, as"

_FEW = 2
_AGREES = math.log(100)
_RESEMBLES = math.log(10)
_SETTLING = 1.0
_CONFIRMATION_LASTS = 3.0
_USERS_REMEMBERED = 64

_log = logging.getLogger(__name__)


@dataclass
class Enrollment:
    """One request to learn the present user, and how it is going.

    `consent` names the modalities agreed to; none at all asks for enrolment by name alone.
    After `timeout` seconds it settles for the samples it has. `advice` holds keys of `ADVICE`.
    When it is `done` it has a `person` who is on disk, or an `error` that names nobody.
    """

    first_name: str
    last_name: str = ""
    typed: bool = True
    consent: Collection[Modality] = MODALITIES
    timeout: float = 10.0
    advice: tuple[str, ...] = field(default=(), init=False)
    person: Person | None = field(default=None, init=False)
    error: str = field(default="", init=False)

    @property
    def done(self) -> bool:
        """Whether it has succeeded, failed or been cancelled."""
        return bool(self.person or self.error)

    def is_for(self, person: Person) -> bool:
        """Whether it gives this person's name."""
        return name_key(f"{self.first_name} {self.last_name}") == name_key(person.name)


@dataclass
class _Visit:
    """What has been settled about one track."""

    encounter: str = field(default_factory=new_encounter_id)
    enrolled: str = ""
    confirmed: str = ""
    learned: set[Modality] = field(default_factory=set)
    rejected: set[str] = field(default_factory=set)


@dataclass
class _Lesson:
    """An enrolment or a confirmation that waits for samples."""

    attention: Attention
    start: float


class Learner:
    """Writes to the store only for an enrolment, or for a confirmation of someone enrolled."""

    def __init__(self, store: Store) -> None:
        """Learn into `store`."""
        self._store = store
        self._present: dict[str, UserId] = {}
        self._users: deque[tuple[float, str]] = deque(maxlen=_USERS_REMEMBERED)
        self._visits: dict[str, _Visit] = {}
        self._enrolling: tuple[Enrollment, _Lesson] | None = None
        self._confirming: tuple[str, _Lesson] | None = None
        self._now = 0.0

    def enroll(self, enrollment: Enrollment, now: float) -> list[Message]:
        """Start on the present user. Watch `enrollment` for advice and for the outcome."""
        user = self._user_at(math.inf)
        try:
            clean_name(enrollment.first_name, enrollment.last_name)
            if self._enrolling:
                enrollment.error = "another enrolment is under way"
            elif not enrollment.consent:
                enrollment.person = self._enroll_name(enrollment, user)
            elif user and (user.presence.face_track or user.presence.voice_track):
                self._enrolling = enrollment, _Lesson(Attention(user, enrollment.consent), now)
            else:
                enrollment.error = NOBODY
        except PersonIdError as error:
            enrollment.error = str(error)
        return self.tick(now)

    def cancel(self, reason: str = "the enrolment was cancelled") -> None:
        """End the enrolment that is under way, if any, and drop its samples."""
        if self._enrolling:
            self._enrolling[0].error = reason
            self._enrolling = None

    def on_user(self, user: UserId) -> list[Message]:
        """Note who the user is from now on."""
        track = user.presence.track
        if track:
            self._present[track] = user
        if not self._users or self._users[-1][1] != track:
            self._users.append((user.stamp, track))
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
            self._users.clear()
        self._follow("the encounter ended before the enrolment was complete")
        return []

    def on_dialogue(self, event: DialogueEvent) -> list[Message]:
        """Learn from a confirmation, and take that back if a rejection follows."""
        if event.kind == "end":
            return self.on_reset(Reset(event.stamp))
        user = self._user_at(event.stamp)
        if not user or event.kind not in ("confirmed", "rejected"):
            return []
        meant = [one.person_id for one in user.hypotheses if _is_about(event, one)]
        if not (person_id := event.person_id or next(iter(meant), "")):
            return []
        try:
            if event.kind == "rejected":
                self._reject(person_id, user)
            else:
                wanted = self._store.consent(person_id) - self._visit(user).learned
                self._confirming = person_id, _Lesson(Attention(user, wanted), self._now)
                return self._confirming[1].attention.ask(self._now)
        except PersonIdError as error:
            _log.warning("nothing was learned from the dialogue: %s", error)
        return []

    def on_samples(self, samples: Samples) -> list[Message]:
        """Hold samples that were asked for. Any others are dropped."""
        for pending in (self._enrolling, self._confirming):
            if pending:
                pending[1].attention.take(samples)
        self._step()
        return []

    def tick(self, now: float) -> list[Message]:
        """Finish what is ready or overdue, and ask for what is missing."""
        if now < self._now - _SETTLING:
            self.on_reset(Reset(now))
        self._now = now
        self._step()
        lessons = [pending[1] for pending in (self._enrolling, self._confirming) if pending]
        return [request for lesson in lessons for request in lesson.attention.ask(now)]

    def _user_at(self, stamp: float) -> UserId | None:
        track = next((track for since, track in reversed(self._users) if since <= stamp), "")
        return self._present.get(track)

    def _visit(self, belief: UserId) -> _Visit:
        return self._visits.setdefault(belief.presence.track, _Visit())

    def _follow(self, reason: str) -> None:
        if self._enrolling and not self._enrolling[1].attention.follow(self._present.values()):
            self.cancel(reason)
        if self._confirming and not self._confirming[1].attention.follow(self._present.values()):
            self._confirming = None
        visits, self._visits = self._visits, {}
        for track, belief in self._present.items():
            if visit := visits.get(track) or visits.get(belief.presence.voice_track):
                self._visits[track] = visit

    def _step(self) -> None:
        if self._enrolling:
            enrollment, lesson = self._enrolling
            try:
                enrollment.person = self._try_enrolling(enrollment, lesson)
            except PersonIdError as error:
                enrollment.error = str(error)
            if enrollment.done:
                self._enrolling, enrollment.advice = None, ()
        if self._confirming:
            person_id, lesson = self._confirming
            try:
                self._try_learning(person_id, lesson.attention)
            except PersonIdError as error:
                _log.warning("nothing was learned about %s: %s", person_id, error)
                self._confirming = None
            if self._now - lesson.start > _CONFIRMATION_LASTS:
                self._confirming = None

    def _enroll_name(self, enrollment: Enrollment, user: UserId | None) -> Person:
        # A name is all that this person will be known by, so it cannot be shared.
        namesake = next((one for one in self._store.people() if enrollment.is_for(one)), None)
        if known := namesake or (user and self._recognised(user)):
            raise InputError(f"{ALREADY_KNOWN} {known.person_id}")
        return self._add(enrollment, [], self._visit(user) if user else _Visit())

    def _try_enrolling(self, enrollment: Enrollment, lesson: _Lesson) -> Person | None:
        attention, waited = lesson.attention, self._now - lesson.start
        belief = attention.belief
        if known := self._recognised(belief):
            attention.modalities = _what_is_lacking(enrollment, known, belief)
        enrollment.advice = attention.advice()
        # Someone known may look like nobody for a moment, while their lists are on their way.
        settled = belief.status != "unsure" or waited >= _SETTLING
        if waited < enrollment.timeout and (enrollment.advice or not settled):
            return None
        if not (samples := attention.usable()):
            advice = " ".join(ADVICE[key] for key in enrollment.advice)
            raise InputError(f"there was no good view of the face, nor enough speech. {advice}")
        visit = self._visit(belief)
        if not known:
            return self._add(enrollment, samples, visit)
        self._store.add_samples(
            known.person_id, samples, consent=enrollment.consent, encounter=visit.encounter
        )
        return self._store.person(known.person_id)

    def _add(self, enrollment: Enrollment, samples: list[Sample], visit: _Visit) -> Person:
        person = self._store.add(
            enrollment.first_name,
            enrollment.last_name,
            samples,
            consent=enrollment.consent,
            typed=enrollment.typed,
            encounter=visit.encounter,
        )
        visit.enrolled = person.person_id
        visit.learned.update(sample.modality for sample in samples)
        return person

    def _recognised(self, belief: UserId) -> Person | None:
        """Who this already is, even if they have since given another name."""
        visit = self._visit(belief)
        person_id = visit.enrolled or belief.person_id
        if not person_id and belief.hypotheses and belief.face_evidence + belief.voice_evidence > 0:
            odds = belief.face_evidence + belief.voice_evidence - math.log(self._store.count() or 1)
            best = belief.hypotheses[0].person_id
            person_id = best if odds >= _RESEMBLES and best not in visit.rejected else ""
        try:
            return self._store.person(person_id) if person_id else None
        except InputError:  # They have been forgotten, and the belief has not caught up.
            visit.enrolled = ""
            return None

    def _try_learning(self, person_id: str, attention: Attention) -> None:
        visit = self._visit(attention.belief)
        if attention.belief.person_id != person_id or not _agrees(attention.belief):
            return
        for modality in sorted(set(attention.modalities) - visit.learned):
            if offered := attention.usable([modality]):
                kept = self._store.templates_of(person_id, offered[0].encoder)
                evidence = getattr(attention.belief, f"{modality}_evidence")
                if (evidence > 0 or not len(kept)) and (new := varied(offered, _FEW, kept)):
                    self._store.add_samples(person_id, new, encounter=visit.encounter)
                    visit.learned.add(modality)
                    visit.confirmed = person_id

    def _reject(self, person_id: str, user: UserId) -> None:
        visit = self._visit(user)
        visit.rejected.add(person_id)
        if self._confirming and self._confirming[0] == person_id:
            self._confirming = None
        if visit.confirmed == person_id and not visit.enrolled:
            visit.confirmed, visit.learned = "", set()
            self._store.undo(visit.encounter)


def _is_about(event: DialogueEvent, candidate: Candidate) -> bool:
    pairs = (event.first_name, candidate.first_name), (event.last_name, candidate.last_name)
    return all(name_key(said) in ("", name_key(name)) for said, name in pairs)


def _agrees(belief: UserId) -> bool:
    """Whether face and voice, without any name, speak clearly for the first hypothesis."""
    face, voice = belief.face_evidence, belief.voice_evidence
    theirs = belief.presence.voice_certainty >= SURELY_THEIRS
    return min(face, voice) >= 0 and face + voice * theirs >= _AGREES


def _what_is_lacking(enrollment: Enrollment, known: Person, belief: UserId) -> set[Modality]:
    """Return what someone already known may add by enrolling under their own name."""
    held = {"face": known.has_face, "voice": known.has_voice}
    lacking = {modality for modality in enrollment.consent if not held[modality]}
    # A name alone never attaches a face to a known voice, or a voice to a known face.
    if lacking and enrollment.is_for(known) and (_agrees(belief) or not any(held.values())):
        return lacking
    raise InputError(f"{ALREADY_KNOWN} {known.person_id}")
