"""Enrols people from photos, recordings and videos."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from personid_ros.core.encoder import Encoder
from personid_ros.core.progress import Progress, quietly
from personid_ros.errors import InputError
from personid_ros.people.duplicate_check import Means, mean_of, thresholds_of
from personid_ros.people.extraction import EncoderFor, ExtractedSample, InMemory, Source
from personid_ros.people.folders import media_in, owner
from personid_ros.people.names import name_key, new_encounter_id, split_name
from personid_ros.people.screening import screen
from personid_ros.people.selection import varied, vouched_for
from personid_ros.people.store import ENROLLED_SAMPLES, Store
from personid_ros.values import MODALITIES, Floats, Modality, Person, Sample

# The most varied of many samples would be the worst ones, so only the best few compete.
_SHORTLIST = 3
# Two samples of one person reach this share of the cosine between two means of them.
_ALIKE = 0.85

_log = logging.getLogger(__name__)


@dataclass
class Outcome:
    """How one enrolment went. Without a `person` it failed, and the store is as it was.

    `status` is `enrolled`, `updated`, `unchanged` or `failed`. `errors` and `notes` are lines for
    the user: what went wrong, and what was left out or deserves a look. `used` has each sample
    that the store took, as its file and its modality.
    """

    name: str
    status: str = "failed"
    person: Person | None = None
    added: int = 0
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    used: list[tuple[Source, Modality]] = field(default_factory=list)


def enroll_files(
    store: Store,
    encoders: Iterable[Encoder],
    name: str,
    paths: Iterable[str | PathLike[str] | InMemory],
    *,
    new: bool = False,
) -> Person:
    """Enrol one person, or add to them. Raise `InputError` and change nothing if that fails."""
    by_modality = {encoder.modality: encoder for encoder in encoders}

    def encoder_for(modality: Modality) -> Encoder:
        if modality not in by_modality:
            raise InputError(f"there is no {modality} encoder")
        return by_modality[modality]

    sources = (one if isinstance(one, InMemory) else Path(one) for one in paths)
    outcome = Enroller(store, encoder_for, new=new).from_files(name, sources)
    if not outcome.person:
        raise InputError("; ".join(outcome.errors))
    return outcome.person


class Enroller:
    """Enrols one person after another, each checked and written in one transaction.

    It reads the store again only if someone else has changed it.
    """

    def __init__(
        self,
        store: Store,
        encoder_for: EncoderFor,
        *,
        consent: Collection[Modality] = MODALITIES,
        new: bool = False,
        progress: Progress = quietly,
    ) -> None:
        """Keep only the modalities of `consent`.

        With `new`, everyone is a new person, whoever they resemble or share a name with.
        """
        self._store, self._encoder_for, self._consent = store, encoder_for, consent
        self._new, self._progress = new, progress
        self._warned: set[Modality] = set()
        self._means: dict[Modality, Means] = {}
        self._people: dict[str, Person] = {}
        self._named: dict[str, dict[str, Person]] = defaultdict(dict)
        self._revision: int | None = None  # The store's, when those were right.
        self._catch_up()

    def by_name(self, name: str) -> Outcome:
        """Enrol someone who is to be known by their name alone, unless that name is known."""
        first_name, last_name = split_name(name)
        with self._store.transaction():
            self._catch_up()
            if not self._new and (namesakes := list(self._named[name_key(name)].values())):
                return Outcome(name, "unchanged", namesakes[0])
            person = self._store.add(first_name, last_name, [])
        return Outcome(person.name, "enrolled", person)

    def from_files(
        self, name: str, paths: Iterable[Source], *, skip_unreadable: bool = False
    ) -> Outcome:
        """Enrol the person with this name or ID. By default, an unreadable file fails the whole."""
        files = (file for path in paths for file in _files_of(path))
        return self.enroll(name, files, () if skip_unreadable else None)

    def from_folders(self, folders: Sequence[Path]) -> Iterator[Outcome]:
        """Enrol the person of each folder or named file. A failure stops no other."""
        names = {name_key(owner(folder)) for folder in folders}
        for folder in folders:
            yield self.enroll(owner(folder), media_in(folder), names)

    def enroll(
        self, name: str, files: Iterable[Source], company: Collection[str] | None = None
    ) -> Outcome:
        """Enrol one person. In a batch, `company` has the `name_key` of everyone in it."""
        outcome = Outcome(name)
        try:
            chosen = self._people.get(name)
            outcome.name = chosen.name if chosen else " ".join(split_name(name)).strip()
            screening = screen(files, self._encoder_for, self._consent)
            outcome.errors += screening.unreadable
            if not screening.extracts and not screening.undecided:
                outcome.errors += screening.left_out
                if not outcome.errors:
                    outcome.errors.append(f"{name}: there is no photo, recording or video")
                return outcome
            outcome.notes += (f"left out {line}" for line in screening.left_out)
            if screening.undecided:
                outcome.errors.append(screening.undecided)
            elif company is not None or not screening.unreadable:
                self._commit(outcome, screening.extracts, chosen, company or ())
        except InputError as error:
            outcome.errors.append(str(error))
        return outcome

    def _commit(
        self,
        outcome: Outcome,
        extracts: Mapping[Modality, list[ExtractedSample]],
        chosen: Person | None,
        company: Collection[str],
    ) -> None:
        # Building missing templates is slow, so it comes before other writers are locked out.
        for modality in () if self._new else extracts:
            self._means_of(modality)
        with self._store.transaction():
            revision = self._catch_up()
            self._learn(outcome, extracts, chosen, company)
            self._revision = None  # Until it is on disk.
        self._revision = revision + bool(outcome.added)

    def _catch_up(self) -> int:
        if (revision := self._store.revision()) != self._revision:
            for remembered in (self._means, self._people, self._named):
                remembered.clear()
            for person in self._store.people():
                self._remember(person)
            self._revision = revision
        return revision

    def _learn(
        self,
        outcome: Outcome,
        extracts: Mapping[Modality, list[ExtractedSample]],
        chosen: Person | None,
        company: Collection[str],
    ) -> None:
        means = {
            modality: mean_of(found, self._encoder_for(modality))
            for modality, found in extracts.items()
        }
        if chosen and self._verdict(chosen, means) == "apart":
            raise InputError(f"{chosen.name}: these files are of someone else")
        known = chosen or (None if self._new else self._namesake(outcome, means))
        if not self._new:
            self._check_for_double(outcome, means, known, company)
        samples = [sample for found in extracts.values() for sample in self._pick(found, known)]
        if known:
            if samples and not chosen and self._verdict(known, means) == "open":
                outcome.notes.append(
                    f"these files were added to the {known.name} who is already enrolled; if they"
                    " are a namesake's, run `personid people undo` and enrol them with --new"
                )
            outcome.added = self._store.add_samples(
                known.person_id, samples, consent=means, encounter=new_encounter_id()
            )
            outcome.status = "updated" if outcome.added else "unchanged"
            outcome.person = self._store.person(known.person_id)
        else:
            outcome.person = self._store.add(*split_name(outcome.name), samples)
            outcome.status, outcome.added = "enrolled", len(samples)
        stored = set(map(id, self._store.holding(outcome.person.person_id, samples)))
        outcome.used = [
            (one.path, modality)
            for modality, found in extracts.items()
            for one in found
            if id(one.sample) in stored
        ]
        self._remember(outcome.person)

    def _pick(self, extracts: list[ExtractedSample], known: Person | None) -> list[Sample]:
        first = extracts[0].sample
        most = ENROLLED_SAMPLES[first.modality]
        ranked = [one.sample for one in sorted(extracts, key=lambda one: -one.quality_score)]
        alike = _ALIKE * thresholds_of(self._encoder_for(first.modality)).same
        picked = varied(vouched_for(ranked[: _SHORTLIST * most], most, alike), most)
        if not known:
            return picked
        # Picking first, and dropping repeats after, makes the same files add nothing twice.
        self._means_of(first.modality)
        return varied(picked, most, self._store.templates_of(known.person_id, first.encoder))

    def _namesake(self, outcome: Outcome, means: Mapping[Modality, Floats]) -> Person | None:
        """Return the enrolled person of this name whom the files do not rule out."""
        namesakes = list(self._named[name_key(outcome.name)].values())
        verdicts = {person: self._verdict(person, means) for person in namesakes}
        possible = [person for person in namesakes if verdicts[person] == "same"]
        possible = possible or [person for person in namesakes if verdicts[person] != "apart"]
        if len(possible) > 1:
            ids = ", ".join(person.person_id for person in possible)
            raise InputError(f"{outcome.name}: several people have this name; give one ID of {ids}")
        if namesakes and not possible:
            outcome.notes.append(
                f"{outcome.name} is taken for another person than the one enrolled by that name;"
                " if they are one, run `personid people merge`"
            )
        return next(iter(possible), None)

    def _check_for_double(
        self,
        outcome: Outcome,
        means: Mapping[Modality, Floats],
        known: Person | None,
        company: Collection[str],
    ) -> None:
        for modality, mean in means.items():
            enrolled, thresholds = (
                self._means_of(modality),
                thresholds_of(self._encoder_for(modality)),
            )
            for person_id in enrolled.above(thresholds.same, mean):
                if known and person_id == known.person_id:
                    break  # Anyone further down is less like these files than their owner is.
                double = self._person(person_id)
                # Two folders side by side, or a second modality, say that they are two people.
                distinct = (
                    name_key(double.name) in company or self._verdict(double, means) == "apart"
                )
                if (
                    not distinct
                    or (enrolled.similarity(person_id, mean) or 0) >= thresholds.certain
                ):
                    raise InputError(
                        f"{outcome.name}: this {modality} is already enrolled as {double.name};"
                        " if they are two people, add --new"
                    )
                outcome.notes.append(
                    f"the {modality} of {outcome.name} is much like that of {double.name};"
                    " if they are one person, run `personid people merge`"
                )
                break

    def _verdict(self, person: Person, means: Mapping[Modality, Floats]) -> str:
        """`apart` if any modality says so, else `same` if any does, else `open`."""
        verdict = "open"
        for modality, mean in means.items():
            thresholds = thresholds_of(self._encoder_for(modality))
            if (cosine := self._means_of(modality).similarity(person.person_id, mean)) is None:
                continue
            if cosine < thresholds.apart:
                return "apart"
            if cosine >= thresholds.same:
                verdict = "same"
        return verdict

    def _means_of(self, modality: Modality) -> Means:
        if modality not in self._means:
            encoder = self._encoder_for(modality)
            if thresholds_of(encoder).apart <= -1 and modality not in self._warned:
                self._warned.add(modality)
                _log.warning(
                    "the %s back end cannot spot someone else's %s among a person's files",
                    encoder.backend,
                    modality,
                )
            gallery = self._store.gallery([encoder], self._progress)
            self._means[modality] = Means(gallery, encoder)
        return self._means[modality]

    def _person(self, person_id: str) -> Person:
        return self._people.get(person_id) or self._store.person(person_id)

    def _remember(self, person: Person) -> None:
        self._people[person.person_id] = person
        self._named[name_key(person.name)][person.person_id] = person
        for modality, means in self._means.items():
            key = self._encoder_for(modality).key
            if len(templates := self._store.templates_of(person.person_id, key)):
                means.put(person.person_id, templates)


def _files_of(source: Source) -> Iterable[Source]:
    return media_in(source) if isinstance(source, Path) else [source]
