"""The rules for what one person's stay may write to the store."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from personid_ros.errors import InputError
from personid_ros.people.names import name_key, new_encounter_id
from personid_ros.people.sample_collection import SampleCollector
from personid_ros.people.selection import varied
from personid_ros.people.store import Store
from personid_ros.values import MODALITIES, SURELY_THEIRS, Modality, Named, Person, Sample, UserId

ALREADY_KNOWN = "this person is already enrolled, as"

_FEW = 2
_AGREES = math.log(100)
_RESEMBLES = math.log(10)


@dataclass
class Enrollment(Named):
    """One request to learn someone who is present, and how it is going.

    `consent` names the modalities agreed to; none at all asks for enrolment by name alone.
    After `timeout` seconds it settles for the samples it has. `advice` holds keys of `ADVICE`.
    When it is `done` it has a `person` who is on disk, or an `error` that names nobody. `note`
    says what could not be learned of that person.
    """

    first_name: str
    last_name: str = ""
    typed: bool = True
    consent: Collection[Modality] = MODALITIES
    timeout: float = 10.0
    track: str = ""
    advice: tuple[str, ...] = field(default=(), init=False)
    person: Person | None = field(default=None, init=False)
    note: str = field(default="", init=False)
    error: str = field(default="", init=False)

    @property
    def done(self) -> bool:
        """Whether it has succeeded, failed or been cancelled."""
        return bool(self.person or self.error)

    def is_for(self, person: Person) -> bool:
        """Whether it gives this person's name."""
        return name_key(self.name) == name_key(person.name)

    def lacking(self, known: Person, belief: UserId) -> set[Modality]:
        """Return what someone already known may add by enrolling under their own name."""
        held = {"face": known.has_face, "voice": known.has_voice}
        lacking = {modality for modality in self.consent if not held[modality]}
        # A name alone never attaches a face to a known voice, or a voice to a known face.
        if lacking and self.is_for(known) and (_agrees(belief) or not any(held.values())):
            return lacking
        raise InputError(f"{ALREADY_KNOWN} {known.person_id}")


class Visit:
    """What has been settled about one track. All that it adds can be undone together."""

    def __init__(self, store: Store) -> None:
        """Start with nothing settled."""
        self.learned: set[Modality] = set()
        self._store, self._encounter = store, new_encounter_id()
        self._enrolled = self._confirmed = ""
        self._rejected: set[str] = set()

    def recognised(self, belief: UserId) -> Person | None:
        """Who this already is, even if they have since given another name."""
        person_id = self._enrolled or belief.person_id
        evidence = belief.face_evidence + belief.voice_evidence
        if not person_id and belief.hypotheses and evidence > 0:
            odds = evidence - math.log(self._store.count() or 1)
            best = belief.hypotheses[0].person_id
            person_id = best if odds >= _RESEMBLES and best not in self._rejected else ""
        try:
            return self._store.person(person_id) if person_id else None
        except InputError:  # They have been forgotten, and the belief has not caught up.
            self._enrolled = ""
            return None

    def enroll_name(self, enrollment: Enrollment, belief: UserId | None) -> Person:
        """Enrol by name alone. It is all that they will be known by, so it cannot be shared."""
        with self._store.transaction():
            namesake = next((one for one in self._store.people() if enrollment.is_for(one)), None)
            if known := namesake or (belief and self.recognised(belief)):
                raise InputError(f"{ALREADY_KNOWN} {known.person_id}")
            return self.enroll(enrollment, [])

    def enroll(
        self, enrollment: Enrollment, samples: Sequence[Sample], known: Person | None = None
    ) -> Person:
        """Store `samples` as a new person's, or else as those of the `known` one."""
        consent, encounter = enrollment.consent, self._encounter
        if known:
            self._store.add_samples(known.person_id, samples, consent=consent, encounter=encounter)
            return self._store.person(known.person_id)
        name, typed = (enrollment.first_name, enrollment.last_name), enrollment.typed
        person = self._store.add(*name, samples, consent=consent, typed=typed, encounter=encounter)
        self._enrolled = person.person_id
        self.learned.update(sample.modality for sample in samples)
        return person

    def learn(self, person_id: str, collector: SampleCollector) -> None:
        """Add a few new samples of someone who confirmed, if their face and voice agree."""
        belief = collector.belief
        if belief.person_id != person_id or not _agrees(belief):
            return
        for modality in sorted(set(collector.modalities) - self.learned):
            if offered := collector.usable([modality]):
                kept = self._store.templates_of(person_id, offered[0].encoder)
                evidence = belief.face_evidence if modality == "face" else belief.voice_evidence
                if (evidence > 0 or not len(kept)) and (new := varied(offered, _FEW, kept)):
                    self._store.add_samples(person_id, new, encounter=self._encounter)
                    self.learned.add(modality)
                    self._confirmed = person_id

    def reject(self, person_id: str) -> None:
        """Note that this is not that person, and take back what a confirmation taught."""
        self._rejected.add(person_id)
        if self._confirmed == person_id and not self._enrolled:
            self._confirmed, self.learned = "", set()
            self._store.undo(self._encounter)


def _agrees(belief: UserId) -> bool:
    """Whether face and voice, without any name, speak clearly for the first hypothesis."""
    face, voice = belief.face_evidence, belief.voice_evidence
    theirs = belief.presence.voice_certainty >= SURELY_THEIRS
    return min(face, voice) >= 0 and face + voice * theirs >= _AGREES
