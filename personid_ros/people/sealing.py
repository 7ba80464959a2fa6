"""Keeps samples secret and genuine between nodes, with a key that only their user can read."""

import io
import os
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from numpy.typing import NDArray
from platformdirs import user_data_path

from personid_ros.errors import InputError
from personid_ros.values import Sample, Samples

_KEY_BYTES, _NONCE_BYTES = 32, 12


class WrongKeyError(InputError):
    """An array that was not sealed with this key, or not for this use."""


def key_path() -> Path:
    """Return where this user's nodes keep their key."""
    return user_data_path("personid") / "nodes.key"


class Key:
    """Authenticated encryption of arrays. `use` says what an array is, so it serves as no other."""

    def __init__(self, secret: bytes | None = None) -> None:
        """Without a `secret`, make a key that nobody else has."""
        self._cipher = ChaCha20Poly1305(secret or os.urandom(_KEY_BYTES))

    @classmethod
    def load(cls, path: Path) -> "Key":
        """Read the key at `path`, which the first caller makes."""
        try:
            if not path.exists():
                _create(path)
            if (mode := path.stat().st_mode) & 0o077:
                with suppress(OSError):  # Not its owner, or a disk that is read-only.
                    path.chmod(mode & 0o700)
            secret = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if len(secret) != _KEY_BYTES:
            raise InputError(f"{path}: is not a key; delete it, and start the nodes again")
        return cls(secret)

    def seal(self, numbers: NDArray[Any], *use: object) -> NDArray[Any]:
        """Return an array of bytes that only this key opens."""
        plain, nonce = io.BytesIO(), os.urandom(_NONCE_BYTES)
        np.save(plain, numbers, allow_pickle=False)
        sealed = self._cipher.encrypt(nonce, plain.getvalue(), _bytes_of(use))
        return np.frombuffer(nonce + sealed, np.uint8)

    def open(self, sealed: NDArray[Any], *use: object) -> NDArray[Any]:
        """Undo `seal`, or raise `WrongKeyError`."""
        data = sealed.tobytes()
        try:
            plain = self._cipher.decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], _bytes_of(use))
        except (InvalidTag, ValueError):
            raise WrongKeyError(f"refused what was not sealed with {key_path()}") from None
        return np.asarray(np.load(io.BytesIO(plain), allow_pickle=False))

    def seal_samples(self, samples: Samples) -> Samples:
        """Seal each sample's data and template, for this track alone."""
        return _each_array(samples, self.seal)

    def open_samples(self, samples: Samples) -> Samples:
        """Undo `seal_samples`, or raise `WrongKeyError`."""
        return _each_array(samples, self.open)


def _each_array(samples: Samples, change: Any) -> Samples:
    def changed(sample: Sample) -> Sample:
        use = samples.track, sample.modality, sample.encoder
        data, vector = change(sample.data, "data", *use), change(sample.vector, "vector", *use)
        return replace(sample, data=data, vector=vector)

    return replace(samples, samples=tuple(map(changed, samples.samples)))


def _bytes_of(use: tuple[object, ...]) -> bytes:
    return ascii(list(map(str, use))).encode()


def _create(path: Path) -> None:
    """Nodes start together, so the key appears whole, and the first one stays."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent) as file:
        file.write(os.urandom(_KEY_BYTES))
        file.flush()
        os.fsync(file.fileno())
        with suppress(FileExistsError):
            os.link(file.name, path)
