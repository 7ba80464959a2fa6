"""What the store and the matcher need from a back end."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from personid_ros.values import Floats, Modality

# Scales a template's last component, so that it moves no cosine by more than about a millionth.
_FAINT_SCALE = 1e-3


class Encoder(Protocol):
    """Turns a sample's data into a unit vector, to be compared by cosine."""

    @property
    def modality(self) -> Modality:
        """Whether it takes aligned faces or speech."""

    @property
    def backend(self) -> str:
        """`neural`, `classic` or `paper`."""

    @property
    def key(self) -> str:
        """Names the model: only vectors with the same key can be compared."""

    @property
    def same_setting(self) -> float:
        """The usual score of two strangers who share a camera, a room and a microphone."""

    @property
    def marks_faintness(self) -> bool:
        """Whether its templates come from `with_faintness`."""

    def encode(self, data: NDArray[Any]) -> Floats:
        """Return the template of one sample."""


def unit(vectors: NDArray[Any]) -> Floats:
    """Scale a vector, or each row of a matrix, to length one. Zero stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def with_faintness(embedding: Floats, faint: float) -> Floats:
    """Append how little a sample showed, which its direction does not tell, to its unit embedding.

    The template then carries its own quality through stores, exports and galleries.
    """
    return unit(np.append(embedding, faint * _FAINT_SCALE))


def split_faintness(templates: Floats) -> tuple[Floats, Floats]:
    """Undo `with_faintness`, for one template or for rows of them."""
    return templates[..., :-1], templates[..., -1] / np.float32(_FAINT_SCALE)


def means_by_owner(owners: NDArray[Any], vectors: Floats) -> tuple[list[int], list[int], Floats]:
    """For rows sorted by owner: each owner, their first row, and their unit mean."""
    distinct, starts = np.unique(owners, return_index=True)
    means = unit(np.add.reduceat(vectors, starts)) if len(starts) else vectors
    return distinct.tolist(), starts.tolist(), means
