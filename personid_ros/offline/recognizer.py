"""The whole chain as one object, for programs without ROS."""

import math
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.graph.configuration import load_options
from personid_ros.graph.pipeline import Pipeline
from personid_ros.graph.timeline import Timeline
from personid_ros.media.audio import MonoStream
from personid_ros.media.limits import MAX_FRAME_PIXELS, check_size
from personid_ros.people.enrollment import enroll_files
from personid_ros.people.store import Store
from personid_ros.topics import Message
from personid_ros.values import SAMPLE_RATE, DialogueEvent, Frame, Person, Pixels, UserId

PathName = str | os.PathLike[str]

# Frames and audio may be this far apart. An input that is older starts a new encounter.
_OUT_OF_STEP = 1.5
_SAMPLE_TYPES = ("int16", "int32", "float32", "float64")


class Recognizer:
    """Takes frames, audio and dialogue, and returns the belief about the user after each.

    A `stamp` is in seconds on any one clock. Give it with every input of a recording, and with
    none that is live. Bad input raises `InputError`. Use it from one thread at a time.
    """

    def __init__(
        self,
        store: PathName | None = None,
        *,
        backend: str | None = None,
        params_file: PathName | None = None,
    ) -> None:
        """Use the store at this path, or the command line's. It need not exist yet."""
        overrides = dict.fromkeys(("face_backend", "voice_backend"), backend or None)
        options = load_options(Path(params_file) if params_file else None, overrides)
        self.store = Store(store)
        self.user = UserId(0.0)
        self.people: tuple[UserId, ...] = ()
        self._pipeline = Pipeline(options)
        self._revision: int | None = None
        self._now = -math.inf
        self._mono, self._audio = MonoStream(), Timeline()

    def enroll(self, name: str, *files: PathName) -> Person:
        """Learn a person from photos, recordings and videos, or folders of them."""
        return enroll_files(self.store, self._pipeline.encoders, name, files)

    def see(self, image: Pixels, stamp: float | None = None) -> UserId:
        """Take a camera frame: 8-bit BGR or grey, as OpenCV gives it."""
        pixels, stamp = np.asarray(image), self._time(stamp)
        if pixels.ndim == 2:
            pixels = np.dstack([pixels] * 3)
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
            raise InputError(f"a frame must be 8-bit BGR or grey, not {pixels.dtype}{pixels.shape}")
        check_size(pixels.shape[1], pixels.shape[0], MAX_FRAME_PIXELS)
        return self._send(topics.IMAGE(Frame(stamp, pixels.copy)), stamp)

    def hear(
        self, samples: NDArray[Any], stamp: float | None = None, *, rate: int = SAMPLE_RATE
    ) -> UserId:
        """Take the next chunk of audio: int16, int32 or floats in [-1, 1], a column a channel.

        `stamp` is the time of its first sample. A turn counts once silence has followed it.
        """
        samples = np.asarray(samples)
        if samples.dtype.name not in _SAMPLE_TYPES or samples.ndim not in {1, 2}:
            raise InputError(
                "audio must be samples by channels, of int16, int32 or floats, "
                f"not {samples.dtype}{samples.shape}"
            )
        given = self._time(stamp)
        mono = self._mono.convert(samples.ravel(), rate, math.prod(samples.shape[1:]))
        seconds = len(samples) / rate
        start = given - seconds if stamp is None else given
        sound = self._audio.place_sound(mono, start, start + seconds)
        return self._send(topics.AUDIO(sound), start + seconds)

    def tell(
        self, kind: str, first_name: str = "", last_name: str = "", stamp: float | None = None
    ) -> UserId:
        """Report a dialogue event about the present user, as on `/personid/dialogue`."""
        now = self._time(stamp)
        return self._send(topics.DIALOGUE(DialogueEvent(now, kind, first_name, last_name)), now)

    @staticmethod
    def _time(stamp: float | None) -> float:
        if stamp is None:
            return time.monotonic()
        if not math.isfinite(stamp):
            raise InputError(f"a stamp must be a number of seconds, not {stamp}")
        return float(stamp)

    def _send(self, message: Message, now: float) -> UserId:
        if not self._now - _OUT_OF_STEP <= now <= self._now:
            self._now = now
        # A change to the store, by this program or another, counts at once.
        if self.store.revision() != self._revision:
            gallery = self.store.gallery(self._pipeline.encoders)
            self._revision = gallery.revision
            self._note(self._pipeline.send(topics.GALLERY(gallery)))
        self._note(self._pipeline.send(message, self._now))
        return self.user

    def _note(self, published: Iterable[Message]) -> None:
        for topic, value in published:
            if topic is topics.USER:
                self.user = value
            elif topic is topics.PEOPLE:
                self.people = value.people
