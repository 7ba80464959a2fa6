"""Finds a model on this computer, or downloads it."""

import fcntl
import hashlib
import logging
import math
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from personid_ros.errors import ModelError
from personid_ros.models.catalog import MODELS, Model

STALL_SECONDS = 4.0
RETRY_SECONDS = 3600.0

_log = logging.getLogger(__name__)


class _StallError(ModelError):
    """The hub went quiet."""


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
    """Return the model's file. It is downloaded if need be, unless that failed a while ago."""
    try:
        return find_model(model) or download(model, download_folder(), insist=False)
    except ModelError as error:
        if chosen := os.environ.get("PERSONID_MODEL_DIR"):
            message = f"PERSONID_MODEL_DIR ({chosen}) has no {model.filename}, and {error}"
            raise ModelError(message) from error
        raise


def has_published_hash(model: Model, path: Path) -> bool:
    """Tell whether `path` is the very file that the catalog names."""
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == model.sha256


def download(model: Model, folder: Path, *, insist: bool = True) -> Path:
    """Put the model in `folder`, whole and checked, or raise `ModelError` and put nothing there."""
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
        if not insist and (reason := _recent_failure(attempts / f"{model.name}.failed")):
            raise ModelError(f"{reason} (`personid models --download` tries again)")
        staging = attempts / model.name
        shutil.rmtree(staging, ignore_errors=True)
        try:
            _fetch(model, staging).replace(target)
        except ModelError as error:
            # A hub that stalls would make the other models wait as long again.
            for failed in MODELS if isinstance(error, _StallError) else (model,):
                (attempts / f"{failed.name}.failed").write_text(str(error), "utf-8")
            raise
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _recent_failure(note: Path) -> str:
    recent = note.exists() and abs(time.time() - note.stat().st_mtime) < RETRY_SECONDS
    return note.read_text("utf-8") if recent else ""


def _fetch(model: Model, staging: Path) -> Path:
    # The client retries for minutes and cannot be cancelled, so it gets a process of its own.
    script = str(Path(__file__).with_name("hub_client.py"))
    command = [sys.executable, script, model.repository, model.filename, str(staging)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as client:
        try:
            _watch(client, model, staging)
        finally:
            client.kill()
        reason = client.communicate()[0].strip()
    if client.returncode:
        raise ModelError(reason or "huggingface_hub did not run")
    arrived = staging / model.filename
    if not has_published_hash(model, arrived):
        raise ModelError("it arrived damaged, with the wrong SHA-256")
    with arrived.open("rb") as file:
        os.fsync(file.fileno())  # robots are switched off at the wall
    return arrived


def _watch(client: subprocess.Popen[str], model: Model, staging: Path) -> None:
    """Wait while the download grows. The client makes `staging` once it has started up."""
    received, progressed, reported = 0, time.monotonic(), -math.inf
    while client.poll() is None:
        time.sleep(0.05)
        now, size = time.monotonic(), _bytes_in(staging)
        if size > received and now - reported > 2:
            _log.info("Downloading %s: %.1f MB", model.name, size / 1e6)
            reported = now
        if size > received or not staging.exists():
            received, progressed = size, now
        elif now - progressed > STALL_SECONDS:
            raise _StallError(f"nothing came from the hub for {STALL_SECONDS:g} s")


def _bytes_in(folder: Path) -> int:
    with suppress(FileNotFoundError):  # the client renames its file at the end
        return sum(path.stat().st_size for path in folder.rglob("*.incomplete"))
    return 0
