"""Runs an ONNX model, after a rewrite that is done once and cached."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

import onnxruntime
from platformdirs import user_cache_path

from personid_ros.errors import InputError, ModelError
from personid_ros.models.options import RuntimeOptions
from personid_ros.values import Floats

_ERRORS_ONLY = 3  # onnxruntime's log severity for errors


class Network:
    """A model with one input."""

    def __init__(self, path: Path, options: RuntimeOptions, *, rewrite: str = "") -> None:
        """Load `path`. `rewrite` names a function of `models.rewrite`, imported only if needed."""
        available = onnxruntime.get_available_providers()
        if options.provider not in available:
            listed = ", ".join(available)
            raise InputError(f"provider must be one of {listed}, not {options.provider!r}")
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = options.threads
        settings.log_severity_level = _ERRORS_ONLY
        settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            model = _rewritten(path, rewrite) if rewrite else str(path)
            self._session = onnxruntime.InferenceSession(model, settings, [options.provider])
        except Exception as error:  # onnxruntime's and protobuf's errors share no other base
            raise ModelError(f"{path} is not a usable model: {error}") from error
        self._input = self._session.get_inputs()[0].name

    def __call__(self, tensor: Floats) -> list[Floats]:
        """Return the model's outputs, in its own order."""
        outputs: list[Floats] = self._session.run(None, {self._input: tensor})
        return outputs


def _rewritten(path: Path, rewrite: str) -> str | bytes:
    recipe = Path(__file__).with_name("rewrite.py").read_bytes()
    digest = hashlib.sha256(path.read_bytes() + recipe).hexdigest()[:16]
    cached = user_cache_path("personid") / f"{rewrite}-{digest}.onnx"
    if cached.exists():
        return str(cached)
    model: bytes = resolve_name(f"personid_ros.models.rewrite:{rewrite}")(path)
    with suppress(OSError):  # a read-only home only costs time
        cached.parent.mkdir(parents=True, exist_ok=True)
        partial = cached.with_suffix(f".{os.getpid()}")
        with partial.open("wb") as file:
            file.write(model)
            os.fsync(file.fileno())
        partial.replace(cached)
        return str(cached)
    return model
