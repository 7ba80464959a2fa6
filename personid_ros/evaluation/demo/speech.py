"""Synthesises the visitors' speech with eSpeak NG."""

import ctypes
import tempfile
from pathlib import Path
from typing import Any

import espeakng_loader
import numpy as np

from personid_ros.errors import PersonIdError
from personid_ros.media.audio import MonoStream
from personid_ros.values import Floats

_PAUSE = 0.7
# From speak_lib.h.
_SYNCHRONOUS, _DO_NOT_EXIT, _UTF8 = 2, 0x8000, 1
_Callback = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.c_void_p
)


def synthesise(voice: str, sentences: tuple[str, ...]) -> Floats:
    """Say each sentence after a pause, in one of eSpeak's voices, such as `en-us+f3`."""
    espeak = ctypes.CDLL(espeakng_loader.get_library_path())
    chunks: list[bytes] = []

    def collect(samples: Any, count: int, _events: int) -> int:
        chunks.append(ctypes.string_at(samples, 2 * count))
        return 0

    with tempfile.TemporaryDirectory() as folder:
        # eSpeak cuts a long path short.
        Path(folder, "espeak-ng-data").symlink_to(espeakng_loader.get_data_path())
        rate = espeak.espeak_Initialize(_SYNCHRONOUS, 0, folder.encode(), _DO_NOT_EXIT)
        if rate <= 0 or espeak.espeak_SetVoiceByName(voice.encode()):
            raise PersonIdError(f"eSpeak NG cannot load its voice {voice}")
        callback = _Callback(collect)  # must outlive the synthesis
        espeak.espeak_SetSynthCallback(callback)
        for sentence in sentences:
            text = sentence.encode()
            chunks.append(bytes(2 * round(_PAUSE * rate)))
            espeak.espeak_Synth(text, ctypes.c_size_t(len(text) + 1), 0, 1, 0, _UTF8, None, None)
    return MonoStream().convert(np.frombuffer(b"".join(chunks), np.int16), rate, 1)
