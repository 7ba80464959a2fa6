"""Finds a model on this computer, or downloads it."""

import fcntl
import hashlib
import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_data_path

from personid_ros.errors import ModelError
from personid_ros.models import hub_client
from personid_ros.models.catalog import MODELS, Model

# Seconds of exponential backoff after a failed download.
FIRST_PAUSE, LONGEST_PAUSE = 15.0, 300.0
_REPORT_PERIOD = 2.0  # seconds between progress messages

_log = logging.getLogger(__name__)
_postponed = ContextVar("postponed", default=False)


class _UnreachableError(ModelError):
    """The hub does not answer."""


def download_folder() -> Path:
    """Return where models are kept: not in a cache, which an offline robot could not refill."""
    return user_data_path("personid") / "models"


def find_model(model: Model) -> Path | None:
    """Look in `PERSONID_MODEL_DIR`, then among the downloads."""
    folders = [download_folder()]
    if chosen := os.environ.get("PERSONID_MODEL_DIR"):
        folders.insert(0, Path(chosen).expanduser())
    paths = (folder / model.filename for folder in folders)
    return next((path for path in paths if os.access(path, os.R_OK)), None)


def model_path(model: Model) -> Path:
    """Return the model's file. A missing one is downloaded, unless that failed recently."""
    try:
        return find_model(model) or download(model, download_folder(), insist=False)
    except ModelError as error:
        if chosen := os.environ.get("PERSONID_MODEL_DIR"):
            message = f"PERSONID_MODEL_DIR ({chosen}) has no {model.filename}, and {error}"
            raise ModelError(message) from error
        raise


@contextmanager
def without_downloading() -> Iterator[None]:
    """Make `model_path` fail at once in this thread, rather than wait for a download."""
    token = _postponed.set(True)
    try:
        yield
    finally:
        _postponed.reset(token)


def has_published_hash(model: Model, path: Path) -> bool:
    """Tell whether `path` has the SHA-256 in the catalog."""
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == model.sha256


def download(model: Model, folder: Path, *, insist: bool = True) -> Path:
    """Put the model in `folder`, whole and checked, or raise `ModelError` and put nothing there."""
    if _postponed.get():
        raise ModelError(f"{model.name} has not been downloaded yet")
    target = folder / model.filename
    try:
        if not has_published_hash(model, target):
            _download_once(model, target, insist=insist)
    except (ModelError, OSError) as error:
        raise ModelError(f"{model.name} could not be downloaded: {error}") from error
    return target


def _download_once(model: Model, target: Path, *, insist: bool) -> None:
    """Download under a lock, so that processes which start together share one attempt."""
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in {"1", "ON", "YES", "TRUE"}:
        raise ModelError("HF_HUB_OFFLINE is set")
    attempts = target.with_name(".attempts")
    attempts.mkdir(parents=True, exist_ok=True)
    with (attempts / f"{model.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if has_published_hash(model, target):
            return
        note, partial = attempts / f"{model.name}.failed", attempts / f"{model.name}.partial"
        if not insist and (reasons := _recent_failures(note)):
            raise ModelError(f"{reasons[-1]} (`personid models --download` tries again now)")
        try:
            _fetch(model, partial)
        except ModelError as error:
            # The other downloads would time out too.
            for failed in {model, *MODELS} if isinstance(error, _UnreachableError) else {model}:
                _note_failure(attempts / f"{failed.name}.failed", str(error))
            raise
        partial.replace(target)
        note.unlink(missing_ok=True)


def _failures(note: Path) -> list[str]:
    return note.read_text("utf-8").splitlines() if note.exists() else []


def _note_failure(note: Path, reason: str) -> None:
    note.write_text("\n".join([*_failures(note)[-8:], reason]), "utf-8")


def _recent_failures(note: Path) -> list[str]:
    """Return the reasons for the last failures in a row, unless it is time to try again."""
    reasons = _failures(note)
    pause = min(FIRST_PAUSE * 2 ** (len(reasons) - 1), LONGEST_PAUSE)
    return reasons if reasons and abs(time.time() - note.stat().st_mtime) < pause else []


def _fetch(model: Model, partial: Path) -> None:
    """Complete `partial`. It is kept for the next attempt to resume, unless it is damaged."""
    _log.info("Downloading %s (%.1f MB)", model.name, model.megabytes)
    # The client is configured through globals and cannot be cancelled, so it gets a process.
    command = [sys.executable, hub_client.__file__, model.repository, model.filename, str(partial)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as client:
        while client.poll() is None:
            _report_progress(client, model, partial)
        reason = client.communicate()[0].decode().strip() or "huggingface_hub did not run"
    if client.returncode == hub_client.UNREACHABLE:
        raise _UnreachableError(reason)
    if client.returncode:
        raise ModelError(reason)
    if not has_published_hash(model, partial):
        partial.unlink()
        raise ModelError("it arrived damaged, with the wrong SHA-256")
    with partial.open("rb") as file:
        os.fsync(file.fileno())  # a robot can lose power at any time


def _report_progress(client: "subprocess.Popen[bytes]", model: Model, partial: Path) -> None:
    """Wait a while for the client, and log how far it is if it has not finished."""
    before = _size(partial)
    with suppress(subprocess.TimeoutExpired):
        client.wait(_REPORT_PERIOD)
        return
    if (size := _size(partial)) > before:
        _log.info("Downloading %s: %.1f of %.1f MB", model.name, size / 1e6, model.megabytes)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
