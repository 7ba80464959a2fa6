"""The `people` node: the store's services, and learning."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from personid.msg import GalleryRevision

from personid_ros import topics
from personid_ros.errors import InputError, PersonIdError
from personid_ros.graph.nodes import NodeSpec, PeopleOptions
from personid_ros.graph.wiring import LEARNER_INPUTS
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.convert import to_message
from personid_ros.nodes.transport.endpoints import SERVICES
from personid_ros.nodes.transport.enroll_server import EnrollServer
from personid_ros.nodes.transport.gallery_server import GalleryServer
from personid_ros.nodes.transport.trust import Trust
from personid_ros.people import learning
from personid_ros.people.database import StoreBusyError
from personid_ros.people.removals import Removals
from personid_ros.people.retention import Retention
from personid_ros.people.sealing import key_path
from personid_ros.people.store import Store
from personid_ros.topics import Message
from personid_ros.values import MODALITIES, Reset, Samples


class PeopleNode(ManagedNode):
    """Announces each change of the store, whether it or the command line made it."""

    _store: Store
    _learner: learning.Learner

    def __init__(self, spec: NodeSpec) -> None:
        """Offer the `Enroll` action."""
        super().__init__(spec)
        self._enrollments = EnrollServer(self, self._announce)
        self._announced: int | None = None

    def configure(self, options: PeopleOptions) -> None:
        """Open the store, and refuse one that cannot be read."""
        self._store = Store(options.store)
        owner = f"{os.geteuid()}@{socket.gethostname()}"
        self.health.facts.update(store=self._store.path.absolute(), owner=owner)
        self._removals = Removals(self._store)
        self._retention = Retention(self._store, options.forget_after_days)

    def activate(self) -> None:
        """Offer the services, and start following the graph."""
        self._learner = learning.Learner(self._store)
        self._trust = Trust(self)
        self._gallery = GalleryServer(self._store, self._trust)
        self.while_active.callback(self._gallery.close)
        self._enrollments.use(self._learner)
        self.while_active.callback(self._enrollments.use, None)
        for name, kind in SERVICES.items():
            service = self.create_service(
                kind, name, partial(self._serve, getattr(self, f"_{name}"))
            )
            self.while_active.callback(self.destroy_service, service)
        for topic in self.spec.inputs:
            self.listen(topic, self._receive)
        self.every(learning.TICK_PERIOD, self._tick)
        self.add_chore(self._retain)
        self._announced = None
        self._announce()

    def _receive(self, message: Message) -> None:
        topic, value = message
        if topic is topics.SAMPLES:
            value = self._opened(value)
        elif topic is topics.PEOPLE:
            self._retention.on_people(value)
        self.send(getattr(self._learner, LEARNER_INPUTS[topic])(value))
        self._enrollments.follow()

    def _opened(self, samples: Samples) -> Samples:
        if not samples.samples or any(self._trust.seals(one.modality) for one in samples.samples):
            return self._trust.key.open_samples(samples)
        if any(one.modality not in MODALITIES for one in samples.samples):
            raise InputError(f"modality must be one of {', '.join(MODALITIES)}")
        self.health.warn("key", f"samples come unsealed: copy {key_path()} to the other computer")
        return samples

    def _tick(self) -> None:
        self.send(self._learner.tick(self.now()))
        self._enrollments.follow()
        self._announce()

    def _retain(self) -> None:
        with suppress(StoreBusyError):
            self._retention.tick()

    def _announce(self) -> None:
        if (revision := self._store.revision()) == self._announced:
            return
        removed = self._removals.events(self.now())
        self.outputs[topics.GALLERY].publish(GalleryRevision(revision=revision))
        if removed:
            # Any node may hold their samples, ID or spoken name.
            self.send([topics.RESET(Reset(self.now())), *map(topics.EVENTS, removed)])
        self._announced = revision
        self.health.facts.update(enrolled=len(self._removals.enrolled), revision=revision)

    def _serve(self, work: Callable[[Any, Any], None], request: Any, reply: Any) -> Any:
        with self.surviving("service"):
            try:
                work(request, reply)
            except PersonIdError as error:
                reply.message = str(error)
            else:
                reply.success = True
                self._announce()
        return reply

    def _list_people(self, _request: Any, reply: Any) -> None:
        reply.people = [to_message(person) for person in self._store.people()]

    def _rename_person(self, request: Any, _reply: Any) -> None:
        self._store.rename(request.person_id, request.first_name, request.last_name)

    def _merge_people(self, request: Any, _reply: Any) -> None:
        self._store.merge(request.keep_id, request.merge_id)

    def _forget_person(self, request: Any, _reply: Any) -> None:
        self._store.forget(request.person_id)

    def _undo_learning(self, request: Any, reply: Any) -> None:
        reply.people = [to_message(entry.person) for entry in self._store.undo(request.encounter)]

    def _get_gallery(self, request: Any, reply: Any) -> None:
        before = self._store.revision()
        self._gallery.answer(request, reply)
        if request.vectors and reply.missing and self._announced == before:
            # Otherwise every node would fetch the whole gallery after each batch.
            self._announced = min(before + 1, self._store.revision())
