"""What the pages share: the store, the graph, and the jobs that run beside them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flask import current_app

from personid_ros.core.encoder import Encoder
from personid_ros.core.scratch_folder import scratch_folder
from personid_ros.models.download import without_downloading
from personid_ros.people.directory import Directory, Entry
from personid_ros.people.extraction import EncoderFor
from personid_ros.people.review import Concern, Reviewer, current
from personid_ros.people.store import Store
from personid_ros.values import Modality, Person
from personid_ros.web.background import BackgroundJob
from personid_ros.web.doctor import Doctor
from personid_ros.web.graph_link import GraphLink
from personid_ros.web.uploads import Upload

# A small store is checked at once, so that its page comes complete. In a large one the page
# goes first. The times are in seconds.
_SMALL, _REVIEW_WAIT, _REVIEW_DELAY = 200, 0.1, 0.5


class Everyone(NamedTuple):
    """The people of one revision of the store, in the order of enrolment and by ID."""

    revision: int
    entries: list[Entry]
    people: dict[str, Person]


class Flags(NamedTuple):
    """The concerns by person. While `pending`, they are those of an earlier revision."""

    by_person: dict[str, list[Concern]]
    pending: bool
    error: str


class Site:
    """One store and one graph, for any number of threads."""

    def __init__(
        self, store: Store, encoder_for: EncoderFor, namespace: str = "", network: str = "local"
    ) -> None:
        """Load, read and join nothing until a page asks for it."""
        self.store, self.link = store, GraphLink(namespace, network)
        self.doctor = BackgroundJob(Doctor(store.path, namespace, network).findings)
        self.doctor_round = 0
        self.classic: set[Modality] = set()
        self._encoder_for = encoder_for
        self._review = BackgroundJob(Reviewer(store, self.encoder_for).review)
        self._directory, self._everyone = Directory(store), Everyone(-1, [], {})
        self._loading, self._uploading = threading.Lock(), threading.Lock()

    def encoder_for(self, modality: Modality) -> Encoder:
        """Return a back end, from the models that are on this computer."""
        with self._loading, without_downloading():
            encoder = self._encoder_for(modality)
        if encoder.backend == "classic":
            self.classic.add(modality)
        return encoder

    def everyone(self) -> Everyone:
        """Return the people, who are read again only after a change."""
        if (revision := self.store.revision()) != self._everyone.revision:
            entries = self._directory.read()
            people = {entry.person.person_id: entry.person for entry in entries}
            self._everyone = Everyone(revision, entries, people)
        return self._everyone

    def flags(self, everyone: Everyone) -> Flags:
        """Return what needs a look, and start a new review if the store has changed."""
        timing = (
            {"wait": _REVIEW_WAIT} if len(everyone.entries) <= _SMALL else {"delay": _REVIEW_DELAY}
        )
        pending = not self._review.request(everyone.revision, **timing)
        by_person: dict[str, list[Concern]] = {}
        for concern in current(self._review.result, everyone.people):
            by_person.setdefault(concern.person_id, []).append(concern)
        return Flags(by_person, pending, self._review.error)

    @contextmanager
    def upload(self) -> Iterator[Upload]:
        """Give a private folder for one upload at a time, as a detector serves one thread."""
        with self._uploading, scratch_folder("personid-upload-") as folder:
            yield Upload(folder)

    def close(self) -> None:
        """Leave the graph."""
        self.link.close()


def site() -> Site:
    """Return the site of the request that is being served."""
    found: Site = current_app.extensions["personid"]
    return found
