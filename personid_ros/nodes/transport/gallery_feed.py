"""Keeps a node's gallery in step with the store, which may be on another computer."""

import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from personid.srv import GetGallery

from personid_ros import topics
from personid_ros.core.encoder import Encoder
from personid_ros.errors import StoreError
from personid_ros.nodes.base.managed import ManagedNode
from personid_ros.nodes.transport.convert import from_message, from_tensor, to_tensor
from personid_ros.nodes.transport.endpoints import GET_GALLERY, qos_of, type_of
from personid_ros.nodes.transport.trust import Trust
from personid_ros.topics import Message
from personid_ros.values import Gallery, Reset, Samples

# Seconds to wait for a reply. The timeout doubles after each call that gets none.
_FIRST_TIMEOUT = 1.0
_LONGEST_TIMEOUT = 8.0


class GalleryFeed:
    """Fetches the gallery whenever `people` announces one, while `node` is active.

    Samples without a template from `encoder` arrive in encrypted batches, and their templates are
    sent back encrypted. If `people` has a different key, it computes them while this node waits.
    """

    def __init__(
        self, node: ManagedNode, encoder: Encoder | None, handle: Callable[[Message], None]
    ) -> None:
        """Subscribe to the announcements."""
        self.arrived = False
        self._node, self._encoder, self._handle = node, encoder, handle
        self._held = Gallery()
        self._wanted = False
        self._call: Any = None
        self._overdue_at = 0.0
        self._timeout = _FIRST_TIMEOUT
        self._client = node.create_client(GetGallery, GET_GALLERY)
        topic = topics.GALLERY
        news = node.create_subscription(type_of(topic), topic.name, self._announced, qos_of(topic))
        node.while_active.callback(node.destroy_client, self._client)
        node.while_active.callback(node.destroy_subscription, news)
        node.while_active.callback(self._give_up)
        node.add_chore(self._poll)

    def sealed(self, samples: Samples) -> Samples:
        """Return a track's samples as they may be published."""
        if self._encoder and not self._trust.seals(self._encoder.modality):
            return samples
        return self._trust.key.seal_samples(samples)

    @cached_property
    def _trust(self) -> Trust:
        return Trust(self._node)

    def _announced(self, _revision: Any) -> None:
        # Even a revision that is held already: `people` may have restarted with another store.
        self._wanted = True
        self._poll()

    def _poll(self) -> None:
        if self._call and time.monotonic() > self._overdue_at:
            # `people` died during the call, or has a very large gallery to send.
            self._give_up()
            self._timeout = min(2 * self._timeout, _LONGEST_TIMEOUT)
        if self._wanted and not self._call and self._client.service_is_ready():
            self._ask(GetGallery.Request())

    def _give_up(self) -> None:
        if self._call:
            self._client.remove_pending_request(self._call)
        self._call, self._wanted = None, True

    def _ask(self, request: Any) -> None:
        if self._encoder:
            request.encoder, request.modality = self._encoder.key, self._encoder.modality
            request.backend = self._encoder.backend
            request.proof = to_tensor(self._trust.key.seal(np.empty(0), "proof", request.encoder))
        self._wanted, self._overdue_at = False, time.monotonic() + self._timeout
        self._call = self._client.call_async(request)
        self._call.add_done_callback(self._answered)

    def _answered(self, call: Any) -> None:
        if call is not self._call:
            return
        # After an error the call stays open, so it is made again once it is overdue.
        with self._node.surviving(topics.GALLERY.name):
            reply = call.result()
            if not reply.success:
                raise StoreError(reply.message)
            if self._encoder and reply.paired:
                self._trust.paired.add(self._encoder.modality)
            if not (self._encoder and reply.missing):
                self._take(from_message(reply.gallery, Gallery))
                return
            self._node.health.warn("templates", f"building {reply.missing} more templates")
            if reply.paired:
                self._ask(self._encoded(reply, self._encoder))
            else:
                self._call, self._wanted = None, True

    def _encoded(self, batch: Any, encoder: Encoder) -> Any:
        key, vectors = self._trust.key, []
        for sample_id, sealed in zip(batch.sample_ids, batch.samples, strict=True):
            vector = encoder.encode(key.open(from_tensor(sealed), "sample", sample_id))
            vectors.append(to_tensor(key.seal(vector, "template", encoder.key, sample_id)))
        return GetGallery.Request(sample_ids=batch.sample_ids, vectors=vectors)

    def _take(self, gallery: Gallery) -> None:
        if gallery.revision <= self._held.revision and gallery.people != self._held.people:
            # `people` has restarted with another store, whose revisions say nothing of this one's.
            self._handle(topics.RESET(Reset(self._node.now())))
        self._handle(topics.GALLERY(gallery))
        self._held, self._call, self.arrived = Gallery(gallery.revision, gallery.people), None, True
        self._node.health.facts.update(enrolled=len(gallery.people), revision=gallery.revision)
        self._poll()
