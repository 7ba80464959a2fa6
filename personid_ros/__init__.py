"""Tells a robot who it is talking to, from face, voice and dialogue.

The names below are the library's public surface. Each is imported on first use, because every
node and command passes through this file.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from personid_ros.errors import PersonIdError
    from personid_ros.media.audio import read_recording
    from personid_ros.media.images import read_photo
    from personid_ros.recognizer import Recognizer
    from personid_ros.values import CameraInfo, Person, UserId, Utterance

# Or onnxruntime would keep a device ID and report to Microsoft. It reads this on being imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "CameraInfo",
    "Person",
    "PersonIdError",
    "Recognizer",
    "UserId",
    "Utterance",
    "read_photo",
    "read_recording",
]

_MODULES = {
    "CameraInfo": "values",
    "Person": "values",
    "PersonIdError": "errors",
    "Recognizer": "recognizer",
    "UserId": "values",
    "Utterance": "values",
    "read_photo": "media.images",
    "read_recording": "media.audio",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
