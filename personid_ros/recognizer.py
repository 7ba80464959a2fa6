"""The whole chain as one object, for programs without ROS."""

import math
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from personid_ros import topics
from personid_ros.errors import InputError, StoreError
from personid_ros.graph.configuration import load_options
from personid_ros.graph.pipeline import Pipeline
from personid_ros.graph.timeline import Timeline
from personid_ros.graph.wiring import LEARNER_INPUTS, VOICE_ID
from personid_ros.media.audio import MonoStream
from personid_ros.media.camera_info import check_camera_info
from personid_ros.media.limits import MAX_FRAME_PIXELS, check_size
from personid_ros.media.options import AudioOptions
from personid_ros.people.enrollment import enroll_files
from personid_ros.people.extraction import InMemory
from personid_ros.people.learning import Learner
from personid_ros.people.names import split_name
from personid_ros.people.retention import Retention
from personid_ros.people.store import Store
from personid_ros.people.visit import Enrollment
from personid_ros.topics import Message
from personid_ros.values import (
    SAMPLE_RATE,
    CameraInfo,
    Depth,
    DialogueEvent,
    Floats,
    Frame,
    People,
    Person,
    Pixels,
    UserId,
    Utterance,
)

PathName = str | os.PathLike[str]
Material = PathName | NDArray[Any]

# Frames and audio may be this far apart. An input that is older starts a new encounter.
_OUT_OF_STEP = 1.5
_SAMPLE_TYPES = ("int16", "int32", "float32", "float64")
_LOUDEST = 8.0  # a float sample may overshoot 1 after a filter, but not by this much
_LATEST_STAMP = 1e11  # seconds: the year 5138, and any recent date in milliseconds
_LATEST_EVENT = 60.0
_UTTERANCES_KEPT = 1000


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
        camera: CameraInfo | None = None,
        microphone_positions: ArrayLike | None = None,
    ) -> None:
        """Use the store at this path, or the command line's. It need not exist yet.

        `camera` is the calibration of the frames. `microphone_positions` has the x, y and z of
        each channel's microphone, as the parameter does.
        """
        overrides: dict[str, object] = dict.fromkeys(
            ("face_backend", "voice_backend"), backend or None
        )
        if microphone_positions is not None:
            overrides["microphone_positions"] = np.asarray(microphone_positions, object).tolist()
        options = load_options(Path(params_file) if params_file else None, overrides)
        self.store = Store(store)
        self.user = UserId(0.0)
        self.people: tuple[UserId, ...] = ()
        self._utterances: dict[str, Utterance] = {}
        self._pipeline, self._learner = Pipeline(options), Learner(self.store)
        self._visits, self._live = Retention(self.store, after_days=0), False
        self._revision: int | None = None
        self._now = -math.inf
        self._mono, self._audio = MonoStream(keep_channels=True), Timeline()
        self._audio_options = cast("AudioOptions", options[VOICE_ID.name])
        if camera:
            check_camera_info(camera)
            self._pipeline.send(topics.CAMERA_INFO(camera))

    @property
    def utterances(self) -> tuple[Utterance, ...]:
        """The latest thousand turns of speech, oldest first, each as it was last revised."""
        return tuple(self._utterances.values())

    def enroll(
        self,
        name: str,
        *files: Material | Iterable[Material],
        track: str = "",
        rate: int = SAMPLE_RATE,
    ) -> Person:
        """Learn a person from files, folders, frames, or audio at `rate`.

        Given none of those, learn someone who is present from what has been seen and heard of them:
        the one with this `track`, else whoever gave this name, else the only stranger.
        """
        _check_text(name=name, track=track)
        if files and track:
            raise InputError("give either files or a track, not both")
        if files:
            return enroll_files(self.store, self._pipeline.encoders, name, _sources(files, rate))
        enrollment = Enrollment(*split_name(name), timeout=0.0, track=track)
        for request in self._learner.enroll(enrollment, self._now):
            self._note(self._pipeline.send(request))
        self._learner.cancel("there was no good view of the face, nor enough speech")
        if not enrollment.person:
            raise InputError(enrollment.error)
        self._follow_store()
        return enrollment.person

    def see(
        self, image: Pixels, stamp: float | None = None, *, depth: NDArray[Any] | None = None
    ) -> UserId:
        """Take a camera frame: 8-bit BGR or grey, as OpenCV gives it.

        `depth` is aligned to it, in uint16 millimetres or float metres.
        """
        pixels, stamp = _pixels(image), self._time(stamp)
        if depth is not None:
            depths = _depths(depth)
            self._send(topics.DEPTH(Depth(stamp, lambda: depths)), stamp)
        return self._send(topics.IMAGE(Frame(stamp, pixels.copy)), stamp)

    def hear(
        self, samples: NDArray[Any], stamp: float | None = None, *, rate: int = SAMPLE_RATE
    ) -> UserId:
        """Take the next chunk of audio: int16, int32 or floats in [-1, 1], a column a channel.

        `stamp` is the time of its first sample. A turn counts once silence has followed it.
        """
        given, mono = self._time(stamp), _mono(self._mono, samples, rate)
        seconds = len(samples) / rate
        start = given - seconds if stamp is None else given
        sound = self._audio.place_sound(mono, start, start + seconds, self._mono.take_channels())
        if mono.size:
            self._audio_options.check_channels(sound.channel_count)
        return self._send(topics.AUDIO(sound), start + seconds)

    def tell(
        self,
        kind: str,
        first_name: str = "",
        last_name: str = "",
        stamp: float | None = None,
        *,
        text: str = "",
        track: str = "",
    ) -> UserId:
        """Report a dialogue event, as on `/personid/dialogue`."""
        _check_text(kind=kind, first_name=first_name, last_name=last_name, text=text, track=track)
        event = DialogueEvent(
            self._time(stamp), kind, first_name, last_name, track=track, text=text
        )
        # Unlike a frame, an event is often about speech of a while ago.
        late = 0 < self._now - event.stamp < _LATEST_EVENT
        return self._send(topics.DIALOGUE(event), self._now if late else event.stamp)

    def _time(self, stamp: float | None) -> float:
        self._live = stamp is None
        if stamp is None:
            return time.monotonic()
        if not (isinstance(stamp, Real) and abs(stamp) < _LATEST_STAMP):
            raise InputError(f"a stamp must be a number of seconds, not {stamp}")
        return float(stamp)

    def _send(self, message: Message, now: float) -> UserId:
        if not self._now - _OUT_OF_STEP <= now <= self._now:
            self._now = now
        self._follow_store()
        self._note(self._pipeline.send(message, self._now))
        if self._live:  # A recording says nothing about who came today.
            self._visits.on_people(People(self._now, self.people))
            with suppress(StoreError):  # A store that is busy or read-only still names people.
                self._visits.tick()
        return self.user

    def _follow_store(self) -> None:
        """A change to the store, by this program or another, counts at once."""
        if self.store.revision() != self._revision:
            gallery = self.store.gallery(self._pipeline.encoders)
            self._revision = gallery.revision
            enrolled = {"", *(person.person_id for person in gallery.people)}
            for key, one in self._utterances.items():
                if not enrolled.issuperset(h.person_id for h in one.speaker.hypotheses):
                    speaker = replace(one.speaker.unnamed(), hypotheses=())
                    self._utterances[key] = replace(one, speaker=speaker, text="")
            self._note(self._pipeline.send(topics.GALLERY(gallery)))

    def _note(self, published: Iterable[Message]) -> None:
        for topic, value in published:
            # The learner's requests go unanswered, so the library stores samples only in `enroll`.
            if topic in LEARNER_INPUTS:
                getattr(self._learner, LEARNER_INPUTS[topic])(value)
            if topic is topics.USER:
                self.user = value
            elif topic is topics.PEOPLE:
                self.people = value.people
            elif topic is topics.UTTERANCES:
                self._utterances[value.id] = value
                if len(self._utterances) > _UTTERANCES_KEPT:
                    del self._utterances[next(iter(self._utterances))]


def _check_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise InputError(f"{name} must be text, not {type(value).__name__}")


def _pixels(image: object) -> Pixels:
    pixels = np.asarray(image)
    if pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
        raise InputError(f"a frame must be 8-bit BGR or grey, not {pixels.dtype}{pixels.shape}")
    check_size(pixels.shape[1], pixels.shape[0], MAX_FRAME_PIXELS)
    return pixels


def _depths(image: object) -> NDArray[Any]:
    depths = np.array(image)
    if depths.ndim != 2 or depths.dtype.name not in ("uint16", "float32", "float64"):
        raise InputError(
            f"depth must be an image of uint16 or floats, not {depths.dtype}{depths.shape}"
        )
    return depths


def _mono(stream: MonoStream, audio: object, rate: int) -> Floats:
    samples = np.asarray(audio)
    if samples.dtype.name not in _SAMPLE_TYPES or samples.ndim not in {1, 2}:
        raise InputError(
            "audio must be samples by channels, of int16, int32 or floats, "
            f"not {samples.dtype}{samples.shape}"
        )
    if (
        samples.dtype.kind == "f"
        and np.abs(samples[np.isfinite(samples)]).max(initial=0) > _LOUDEST
    ):
        raise InputError("float audio must lie in [-1, 1]; pass int16 as it is, or divide by 32768")
    return stream.convert(samples.ravel(), rate, math.prod(samples.shape[1:]))


def _sources(given: Iterable[Any], rate: int) -> Iterator[PathName | InMemory]:
    for number, one in enumerate(given, start=1):
        if isinstance(one, str | os.PathLike):
            yield one
        elif isinstance(one, np.ndarray) and one.dtype == np.uint8:
            yield InMemory(f"frame {number}", _pixels(one))
        elif isinstance(one, np.ndarray):
            stream = MonoStream()
            yield InMemory(f"audio {number}", np.append(_mono(stream, one, rate), stream.flush()))
        elif isinstance(one, Iterable) and not isinstance(one, bytes):
            yield from _sources(one, rate)
        else:
            raise InputError(f"cannot enrol from {type(one).__name__}: give paths or NumPy arrays")
