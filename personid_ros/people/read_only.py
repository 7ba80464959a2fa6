"""Templates for jobs that must leave the store as it is. Missing ones are built in memory."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from personid_ros.core.encoder import Encoder
from personid_ros.core.progress import Progress, quietly
from personid_ros.errors import InputError
from personid_ros.people import packing
from personid_ros.people.samples import sample_of
from personid_ros.people.store import Store
from personid_ros.values import Floats, Gallery, Templates

# Building fewer takes about a second, which is not worth a line.
_MANY = 100

_log = logging.getLogger(__name__)


class Template(NamedTuple):
    """One sample's vector. `size` is that of the stored sample, in bytes."""

    sample_id: int
    person_id: str
    checksum: int
    size: int
    vector: Floats


def templates_in(
    store: Store, encoder: Encoder, progress: Progress = quietly, earlier: Iterable[Template] = ()
) -> list[Template]:
    """Return a template for each sample, the oldest first. None of `earlier` is built again."""
    with store.database.reading() as connection:
        found = connection.execute(
            """SELECT s.sample_id, person_id, s.checksum, length(data), vector, t.checksum
            FROM samples s LEFT JOIN templates t ON t.sample_id = s.sample_id AND encoder = ?
            WHERE modality = ? ORDER BY s.sample_id""",
            (encoder.key, encoder.modality),
        ).fetchall()
        kept = [row for row in found if row[4] is not None]
        stored = packing.unpack_vectors([packing.verified(*row[4:]) for row in kept])
    vectors = {(one.sample_id, one.checksum): one.vector for one in earlier}
    vectors |= {(row[0], row[2]): vector for row, vector in zip(kept, stored, strict=True)}
    missing = [row[:3] for row in found if (row[0], row[2]) not in vectors]
    if len(missing) >= _MANY:
        _log.info("building %d templates; `personid people rebuild` keeps them", len(missing))
    for sample_id, owner, checksum in progress(missing, "Building templates") if missing else ():
        with suppress(InputError):  # It has been erased meanwhile.
            vectors[sample_id, checksum] = encoder.encode(sample_of(store, owner, sample_id).data)
    return [
        Template(sample_id, owner, checksum, size, vectors[sample_id, checksum])
        for sample_id, owner, checksum, size, *_ in found
        if (sample_id, checksum) in vectors
    ]


def gallery_of(store: Store, encoders: Iterable[Encoder], progress: Progress = quietly) -> Gallery:
    """Return what `Store.gallery` does, without writing."""
    encoders = list(encoders)
    gallery = store.read_gallery(encoder.key for encoder in encoders)
    index = {person.person_id: number for number, person in enumerate(gallery.people)}
    templates = dict(gallery.templates)
    for encoder in encoders:
        if store.count_missing(encoder.modality, encoder.key):
            found = [t for t in templates_in(store, encoder, progress) if t.person_id in index]
            found.sort(key=lambda one: index[one.person_id])
            owners = np.array([index[one.person_id] for one in found], np.int32)
            vectors = packing.unpack_vectors([packing.pack_vector(one.vector) for one in found])
            templates[encoder.key] = Templates(owners, vectors)
    return replace(gallery, templates=templates)
