"""Finds likely duplicates, samples of someone else, and enrolments that are too poor to work."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress, pairwise
from typing import Literal, NamedTuple

import numpy as np

from personid_ros.core.encoder import Encoder, unit
from personid_ros.core.progress import Progress, quietly
from personid_ros.errors import InputError
from personid_ros.people.duplicate_check import comparable, main_group, thresholds_of
from personid_ros.people.extraction import EncoderFor
from personid_ros.people.names import name_key
from personid_ros.people.read_only import Template, templates_in
from personid_ros.people.samples import sample_of
from personid_ros.people.store import Store
from personid_ros.values import MODALITIES, SAMPLE_RATE, Floats, Modality, Person, Pixels

# Below these, Caltech photos that were blurred or darkened step by step no longer matched their
# owner's others. `make bench ARGS=review` tries them on other people.
_LEAST_DETAIL, _LEAST_BRIGHTNESS = 0.125, 10.0
# What live enrolment settles for, in bytes of half-precision speech.
_LEAST_SPEECH = 1.5 * SAMPLE_RATE * 2
_ROWS_AT_ONCE = 256


class Concern(NamedTuple):
    """Something for a person to look at. `{}` in `text` stands for the name of `other_id`."""

    kind: Literal["duplicate", "mismatch", "poor"]
    person_id: str
    text: str
    other_id: str = ""
    sample_id: int = 0

    def sentence(self, people: Mapping[str, Person]) -> str:
        """Say it, given the people by ID."""
        return self.text.format(people[self.other_id].name if self.other_id else "")


def current(concerns: Iterable[Concern], people: Mapping[str, Person]) -> list[Concern]:
    """Leave out the concerns about anyone who has been erased since the review."""
    return [
        one
        for one in concerns
        if one.person_id in people and (not one.other_id or one.other_id in people)
    ]


class Reviewer:
    """Reads the whole store, and writes nothing. A second review reuses the work of the first."""

    def __init__(self, store: Store, encoder_for: EncoderFor) -> None:
        """Judge by the back ends that `encoder_for` gives."""
        self._store, self._encoder_for = store, encoder_for
        self._templates: dict[Modality, list[Template]] = {one: [] for one in MODALITIES}
        self._flaws: dict[tuple[int, int], str] = {}

    def review(self, progress: Progress = quietly) -> list[Concern]:
        """Return the concerns. A pair of duplicates has one for each of the two."""
        people = {person.person_id: person for person in self._store.people()}
        spaces: dict[Modality, _Space] = {}
        for modality in MODALITIES:
            earlier, self._templates[modality] = self._templates[modality], []
            if any(getattr(person, f"has_{modality}") for person in people.values()):
                encoder = self._encoder_for(modality)
                self._templates[modality] = templates_in(self._store, encoder, progress, earlier)
                if found := [t for t in self._templates[modality] if t.person_id in people]:
                    spaces[modality] = _Space(encoder, found)
        pairs = _duplicates(people, spaces)
        concerns = [Concern("duplicate", one, text, other) for (one, other), text in pairs.items()]
        for space in spaces.values():
            concerns += (c for c in space.mismatches() if (c.person_id, c.other_id) not in pairs)
        for person_id in progress(list(people), "Checking"):
            held = {modality: space.owned.get(person_id, []) for modality, space in spaces.items()}
            with suppress(InputError):  # They have been erased meanwhile.
                concerns += (Concern("poor", person_id, t) for t in self._lacks(person_id, held))
        return concerns

    def _lacks(self, person_id: str, held: Mapping[Modality, list[Template]]) -> Iterator[str]:
        faces, speech = held.get("face"), held.get("voice")
        if faces and all(map(self._flaw, faces)):
            flaws = " or ".join(sorted(set(map(self._flaw, faces))))
            yield f"Every stored face is too {flaws} to recognise. Add a clear photo."
        if speech and sum(one.size for one in speech) < _LEAST_SPEECH:
            yield "Too little speech is stored to know the voice. Add a longer recording."
        # Someone who agreed to nothing is known by name on purpose.
        if not (faces or speech) and self._store.consent(person_id):
            yield "No face or speech is left. Add a photo or a recording."

    def _flaw(self, face: Template) -> str:
        if (key := (face.sample_id, face.checksum)) not in self._flaws:
            self._flaws[key] = flaw_of(sample_of(self._store, face.person_id, face.sample_id).data)
        return self._flaws[key]


def flaw_of(crop: Pixels) -> str:
    """Return `dark` or `blurred` for an aligned face that shows too little, or else nothing."""
    import cv2

    height, width = crop.shape[:2]
    middle = crop[height // 3 : height - height // 14, width // 5 : width - width // 5]
    grey = cv2.cvtColor(middle, cv2.COLOR_BGR2GRAY).astype(np.float32)
    if grey.mean() < _LEAST_BRIGHTNESS:
        return "dark"
    fine, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (1.0, 2.5))
    return "blurred" if np.std(fine - coarse) < _LEAST_DETAIL * (np.std(coarse) + 1) else ""


class _Space:
    """One modality's templates. A person's mean leaves out those that do not fit the rest."""

    def __init__(self, encoder: Encoder, templates: Sequence[Template]) -> None:
        self.modality, self.thresholds = encoder.modality, thresholds_of(encoder)
        self._encoder = encoder
        self.owned: dict[str, list[Template]] = defaultdict(list)
        for template in templates:
            self.owned[template.person_id].append(template)
        self._ids = list(self.owned)
        self._rows = {person_id: row for row, person_id in enumerate(self._ids)}
        self._doubtful: list[tuple[Template, bool]] = []
        self._means = unit(np.stack([self._sum(owned) for owned in self.owned.values()]))

    def cosine(self, one: str, other: str) -> float | None:
        if one not in self._rows or other not in self._rows:
            return None
        return float(self._means[self._rows[one]] @ self._means[self._rows[other]])

    def lookalikes(self) -> Iterator[tuple[str, str]]:
        nearest = self._nearest(self._means, self._ids)
        return ((one, other) for one, other in zip(self._ids, nearest, strict=True) if other)

    def mismatches(self) -> Iterator[Concern]:
        if not self._doubtful:
            return
        what, seems = ("face", "looks") if self.modality == "face" else ("recording", "sounds")
        vectors = self._vectors(template for template, _ in self._doubtful)
        nearest = self._nearest(vectors, [template.person_id for template, _ in self._doubtful])
        for (one, fits), other in zip(self._doubtful, nearest, strict=True):
            if other or not fits:
                text = f"One {what} {seems} like {'{}' if other else 'someone else'}."
                yield Concern("mismatch", one.person_id, text, other, one.sample_id)

    def _vectors(self, templates: Iterable[Template]) -> Floats:
        return comparable(self._encoder, np.stack([one.vector for one in templates]))

    def _sum(self, owned: Sequence[Template]) -> Floats:
        vectors = self._vectors(owned)
        total: Floats = vectors.sum(axis=0)
        alike = np.sum(unit(total - vectors) * vectors, axis=1) >= self.thresholds.same
        if len(owned) == 1 or alike.all():
            return total
        # How good each sample was is not kept, so all get the allowance for hard ones.
        group = main_group(vectors, np.zeros(len(owned)), np.ones(len(owned)), self.thresholds)
        self._doubtful += compress(zip(owned, group, strict=True), ~(alike & group))
        return np.asarray(vectors[group].sum(axis=0))

    def _nearest(self, vectors: Floats, owners: Sequence[str]) -> Iterator[str]:
        """For each vector, the likest other person, if they are alike enough to be the same."""
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            cosines = vectors[start : start + _ROWS_AT_ONCE] @ self._means.T
            for row, owner in zip(cosines, owners[start:], strict=False):
                row[self._rows[owner]] = -1
                best = row.argmax()
                yield self._ids[best] if row[best] >= self.thresholds.same else ""


def _duplicates(
    people: Mapping[str, Person], spaces: Mapping[Modality, _Space]
) -> dict[tuple[str, str], str]:
    namesakes = defaultdict(list)
    for person in people.values():
        namesakes[name_key(person.name)].append(person.person_id)
    pairs = [(pair, "name") for ids in namesakes.values() for pair in pairwise(ids)]
    pairs += ((pair, modality) for modality in spaces for pair in spaces[modality].lookalikes())
    found = {}
    for (one, other), cue in pairs:
        scores = [
            (cosine, space.thresholds)
            for space in spaces.values()
            if (cosine := space.cosine(one, other)) is not None
        ]
        apart = any(cosine < thresholds.apart for cosine, thresholds in scores)
        if not apart or any(cosine >= thresholds.certain for cosine, thresholds in scores):
            text = f"May be the same person as {{}}, going by the {cue}."
            found[one, other] = found[other, one] = text
    return found
