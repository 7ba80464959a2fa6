"""The server of `get_gallery`."""

from typing import Any

from personid_ros.errors import InputError, PersonIdError
from personid_ros.nodes.base.template_builder import TemplateBuilder
from personid_ros.nodes.transport.convert import from_tensor, to_message, to_tensor
from personid_ros.nodes.transport.trust import Trust
from personid_ros.people.sealing import WrongKeyError, key_path
from personid_ros.people.store import Store
from personid_ros.values import MODALITIES

# Samples per reply. It is small, because an ID node is blocked while it embeds a batch.
_BATCH = 8


class GalleryServer:
    """Sends samples and accepts templates only in sealed (encrypted and authenticated) form."""

    def __init__(self, store: Store, trust: Trust) -> None:
        """Serve `store`."""
        self._store, self._trust = store, trust
        self._builder = TemplateBuilder(store.path)
        self._missing: dict[str, int] = {}

    def close(self) -> None:
        """Stop building templates."""
        self._builder.stop()

    def answer(self, request: Any, reply: Any) -> None:
        """Fill in `reply`, or raise `PersonIdError`."""
        encoder, modality = request.encoder, request.modality
        if encoder and modality not in MODALITIES:
            raise InputError(f"modality must be one of {', '.join(MODALITIES)}")
        if len(request.sample_ids) != len(request.vectors):
            raise InputError("each of sample_ids needs one of vectors")
        key = self._trust.key
        reply.paired = self._holds_key(request)
        if vectors := {
            sample_id: key.open(from_tensor(vector), "template", encoder, sample_id)
            for sample_id, vector in zip(request.sample_ids, request.vectors, strict=True)
        }:
            self._store.put_templates(encoder, vectors)
        after = max(request.sample_ids, default=0)
        if not (batch := self._store.missing(modality, encoder, _BATCH, after) if encoder else []):
            reply.gallery = to_message(self._store.read_gallery([encoder] if encoder else []))
        elif reply.paired:
            reply.sample_ids = [sample.sample_id for sample in batch]
            reply.samples = [
                to_tensor(key.seal(data, "sample", sample_id)) for sample_id, data in batch
            ]
            # Counting reads the whole store, so it is not done for each batch.
            left = max(self._missing.get(encoder, 0) - len(vectors), 0) if vectors else 0
            self._missing[encoder] = left or self._store.count_missing(modality, encoder)
            reply.missing = self._missing[encoder]
        else:
            self._build_here(request)
            reply.missing = self._store.count_missing(modality, encoder)

    def _holds_key(self, request: Any) -> bool:
        if not request.proof.data:
            return False
        try:
            self._trust.key.open(from_tensor(request.proof), "proof", request.encoder)
        except WrongKeyError:
            return False
        self._trust.paired.add(request.modality)
        return True

    def _build_here(self, request: Any) -> None:
        try:
            self._builder.build(request.modality, request.backend, request.encoder)
        except PersonIdError as error:
            raise InputError(
                f"`people` cannot build the missing templates: {error}. Mend that on its computer,"
                f" or copy {key_path()} from there to this one, and start again"
            ) from None
