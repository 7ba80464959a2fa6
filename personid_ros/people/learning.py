"""Learns people from the running graph: by enrolment, and from confirmations.

It is driven like a stage, and publishes only `SAMPLE_REQUEST`.
"""

import logging
from typing import NamedTuple

from personid_ros.errors import InputError, PersonIdError
from personid_ros.people.gathering import ADVICE, Gathering
from personid_ros.people.names import clean_name, name_key
from personid_ros.people.store import Store
from personid_ros.people.visit import Enrollment, Visit
from personid_ros.topics import Message
from personid_ros.user_history import UserHistory
from personid_ros.values import (
    JUMP_BACK,
    Candidate,
    DialogueEvent,
    People,
    Person,
    Reset,
    Samples,
    UserId,
)

TICK_PERIOD = 0.25
NOBODY = "nobody is in view or talking"

_SETTLING = 1.0
_CONFIRMATION_LASTS = 3.0

_log = logging.getLogger(__name__)


class _Lesson(NamedTuple):
    """An enrolment or a confirmation that waits for samples."""

    gathering: Gathering
    start: float


class Learner:
    """Writes to the store only for an enrolment, or for a confirmation of someone enrolled."""

    def __init__(self, store: Store) -> None:
        """Learn into `store`."""
        self._store = store
        self._present: dict[str, UserId] = {}
        self._users = UserHistory()
        self._visits: dict[str, Visit] = {}
        self._enrolling: tuple[Enrollment, _Lesson] | None = None
        self._confirming: tuple[str, _Lesson] | None = None
        self._now = 0.0

    def enroll(self, enrollment: Enrollment, now: float) -> list[Message]:
        """Start on the present user. Watch `enrollment` for advice and for the outcome."""
        user = self._present.get(self._users.latest)
        try:
            clean_name(enrollment.first_name, enrollment.last_name)
            if self._enrolling:
                enrollment.error = "another enrolment is under way"
            elif not enrollment.consent:
                visit = self._visit(user) if user else Visit(self._store)
                enrollment.person = visit.enroll_name(enrollment, user)
            elif user and (user.presence.face_track or user.presence.voice_track):
                self._enrolling = enrollment, _Lesson(Gathering(user, enrollment.consent), now)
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
        self._users.note(user.stamp, track)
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
        user = self._present.get(self._users.at(event.stamp))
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
                self._confirming = person_id, _Lesson(Gathering(user, wanted), self._now)
                return self._confirming[1].gathering.ask(self._now)
        except PersonIdError as error:
            _log.warning("nothing was learned from the dialogue: %s", error)
        return []

    def on_samples(self, samples: Samples) -> list[Message]:
        """Hold samples that were asked for. Any others are dropped."""
        for pending in (self._enrolling, self._confirming):
            if pending:
                pending[1].gathering.take(samples)
        self._step()
        return []

    def tick(self, now: float) -> list[Message]:
        """Finish what is ready or overdue, and ask for what is missing."""
        if now < self._now - JUMP_BACK:
            self.on_reset(Reset(now))
        self._now = now
        self._step()
        lessons = [pending[1] for pending in (self._enrolling, self._confirming) if pending]
        return [request for lesson in lessons for request in lesson.gathering.ask(now)]

    def _visit(self, belief: UserId) -> Visit:
        return self._visits.setdefault(belief.presence.track, Visit(self._store))

    def _follow(self, reason: str) -> None:
        if self._enrolling and not self._enrolling[1].gathering.follow(self._present.values()):
            self.cancel(reason)
        if self._confirming and not self._confirming[1].gathering.follow(self._present.values()):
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
                self._visit(lesson.gathering.belief).learn(person_id, lesson.gathering)
            except PersonIdError as error:
                _log.warning("nothing was learned about %s: %s", person_id, error)
                self._confirming = None
            if self._now - lesson.start > _CONFIRMATION_LASTS:
                self._confirming = None

    def _try_enrolling(self, enrollment: Enrollment, lesson: _Lesson) -> Person | None:
        gathering, waited = lesson.gathering, self._now - lesson.start
        belief, visit = gathering.belief, self._visit(gathering.belief)
        if known := visit.recognised(belief):
            gathering.modalities = enrollment.lacking(known, belief)
        enrollment.advice = gathering.advice()
        # Someone known may look like nobody for a moment, while their lists are on their way.
        settled = belief.status != "unsure" or waited >= _SETTLING
        if waited < enrollment.timeout and (enrollment.advice or not settled):
            return None
        if not (samples := gathering.usable()):
            advice = " ".join(ADVICE[key] for key in enrollment.advice)
            raise InputError(f"there was no good view of the face, nor enough speech. {advice}")
        return visit.enroll(enrollment, samples, known)


def _is_about(event: DialogueEvent, candidate: Candidate) -> bool:
    pairs = (event.first_name, candidate.first_name), (event.last_name, candidate.last_name)
    if all(name_key(said) in ("", name_key(name)) for said, name in pairs):
        return True
    # A whole name may have a title, or be enrolled as one word with the family name first.
    return name_key(candidate.name) in map(
        name_key, (event.name, event.last_name + event.first_name)
    )
