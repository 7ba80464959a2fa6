"""Two strangers, composed of real clips, give their names and are enrolled.

Each one's first line stands for "Hi, I'm ...": a simulated recogniser reports it as `said`, early
or late, and a simulated dialogue manager then asks for an enrolment under that name.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from heapq import heappop, heappush
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.evaluation import trials
from personid_ros.evaluation.conversation_cache import Scene, stage_scene
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.fitting.lips import fit_lips
from personid_ros.evaluation.simulation.audio import read_ambience
from personid_ros.evaluation.simulation.clips import Talker, read_talker
from personid_ros.evaluation.simulation.conversations import NEAR, NOISY, QUIET
from personid_ros.evaluation.simulation.corpus import people_in
from personid_ros.graph.configuration import load_options
from personid_ros.graph.wiring import LEARNER_INPUTS
from personid_ros.people.learning import TICK_PERIOD, Learner
from personid_ros.people.store import Store
from personid_ros.people.visit import Enrollment
from personid_ros.scoring.calibration import load_calibration
from personid_ros.topics import Message
from personid_ros.values import SAMPLE_RATE, DialogueEvent, Gallery, Sample

_COUNTS = {
    "Dialogues": "dialogues",
    "Enrolled": "enrolled",
    "With voice": "voice",
    "Refused: unclear who": "unclear",
    "Refused: no good sample": "poor",
    "Wrong names": "name",
    "Wrong names, retracted": "retracted",
    "Wrong face": "wrong_face",
    "Right face, wrong voice": "wrong_voice",
}
HEADER = ("Turns", *_COUNTS)
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_NAMES = ("Grace Hopper", "Alan Turing")
_LINGER = 9.0
_STAMPED = 0.7


def rows() -> Iterator[tuple[object, ...]]:
    """Each half of the people is scored with lips that were fitted on the other."""
    options = load_options()
    cache = FeatureCache(options, read_ambience(DATA / "acoustics/kitchen_noise.flac"), 0)
    folders = people_in([DATA / "audiovisual/talking"])
    return scored(cache, [read_talker(path, cache.tracker.encoder) for path in folders])


def scored(cache: FeatureCache, talkers: Sequence[Talker]) -> Iterator[tuple[object, ...]]:
    """The counts for each kind of turn-taking."""
    counts = {"two": Counter(), "overlap": Counter()}
    for half in (0, 1):
        calibration, group = load_calibration(), talkers[half::2]
        calibration["neural"].evidence |= fit_lips(cache, talkers[1 - half :: 2])
        runs = product(counts, range(len(group)), (QUIET, QUIET, NOISY))
        for seed, (plot, repeat, sound) in enumerate(runs):
            scene = stage_scene(cache, group, plot, NEAR, sound, repeat)
            with TemporaryDirectory() as folder:
                reception = _Reception(scene, Store(Path(folder, "people.db")), [half, seed])
                counts[plot] += reception.run(cache, calibration)
    for label, found in zip(("in turn", "interrupting"), counts.values(), strict=True):
        yield label, *(found[key] for key in _COUNTS.values())


class _Reception:
    def __init__(self, scene: Scene, store: Store, seed: list[int]) -> None:
        self._script, self._store, self._learner = scene.conversation, store, Learner(store)
        self._rng, self._serial, self._due = np.random.default_rng(seed), count(), []
        self._owners: dict[bytes, Talker] = {}  # by template
        self._guests = dict(zip(_NAMES, self._script.cues[:2], strict=True))
        self._enrollments: list[Enrollment] = []
        self._faces: dict[str, Talker] = {}
        self._named: dict[str, list[str]] = {}  # the tracks that each name was given to, in turn
        self._trial = self._with_data(scene)

    def run(self, cache: FeatureCache, calibration: dict) -> Counter:
        self._pipeline = trials.pipeline_for(self._trial, cache, load_options(), calibration)
        for name, cue in self._guests.items():
            stamped = self._rng.random() < _STAMPED
            delay = self._rng.uniform(0, 3) if stamped else self._rng.uniform(0.3, 1)
            event = DialogueEvent(cue.end + delay * (not stamped), "said", text=f"Hi, I'm {name}.")
            self._at(cue.end + delay, partial(self._send, topics.DIALOGUE(event)))
            self._at(cue.end + delay + 0.5, partial(self._enroll, name))
        ticked, revision = 0.0, self._store.revision()
        for now, message in trials.play(self._trial, self._pipeline):
            self._now = now
            self._route([message])
            while self._due and self._due[0][0] <= self._now:
                heappop(self._due)[2]()
            if now >= ticked + TICK_PERIOD:
                ticked = now
                self._route(self._learner.tick(now))
                if self._store.revision() != revision:
                    revision = self._store.revision()
                    self._send(topics.GALLERY(self._store.gallery(self._pipeline.encoders)))
        return self._counts(cache.tracker.encoder.key, cache.segmenter.encoder.key)

    def _at(self, time: float, action: partial) -> None:
        heappush(self._due, (time, next(self._serial), action))

    def _enroll(self, name: str) -> None:
        if any(not one.done for one in self._enrollments):
            self._at(self._now + 0.2, partial(self._enroll, name))
            return
        self._enrollments.append(Enrollment(*name.split(), timeout=3.0))
        self._route(self._learner.enroll(self._enrollments[-1], self._now))

    def _send(self, message: Message) -> None:
        try:
            self._route(self._pipeline.send(message))
        except InputError:  # as a node does, after a warning
            return

    def _route(self, messages: list[Message]) -> None:
        for topic, value in messages:
            if topic is topics.SAMPLE_REQUEST:
                self._send(topic(value))
            elif topic in LEARNER_INPUTS:
                getattr(self._learner, LEARNER_INPUTS[topic])(value)
            if topic is topics.ADDRESSED:
                self._named.setdefault(value.name, []).append(value.track)
            elif topic is topics.FACE_TRACKS:
                self._faces |= {one.track: self._script.at(one.box) for one in value.faces}

    def _counts(self, *keys: str) -> Counter:
        errors = [one.error for one in self._enrollments]
        unclear = sum("give a track" in error for error in errors)
        found = Counter(
            dialogues=1, unclear=unclear, poor=sum("no good" in error for error in errors)
        )
        for name, tracks in self._named.items():
            guest = self._guests[name].talker
            wrong = [self._faces.get(track, guest) is not guest for track in tracks]
            found += Counter(name=wrong[-1], retracted=any(wrong) and not wrong[-1])
        for person in self._store.people():
            guest = self._guests[person.name].talker
            face, voice = (
                any(
                    self._owner(row) is not guest
                    for row in self._store.templates_of(person.person_id, key)
                )
                for key in keys
            )
            found += Counter(enrolled=not (face or voice), voice=person.has_voice)
            found += Counter(wrong_face=face, wrong_voice=voice and not face)
        return found

    def _owner(self, template: np.ndarray) -> Talker:
        nearest = max(self._owners, key=lambda known: _cosine(known, template))
        return self._owners[nearest]

    def _with_data(self, scene: Scene) -> trials.Trial:
        """The cache keeps only templates, so stand-ins take the place of pixels and audio."""

        def filled(sample: Sample, owner: Talker, data: np.ndarray) -> Sample:
            self._owners[sample.vector.tobytes()] = owner
            return replace(sample, data=data)

        observations, segments = [], []
        for observation in scene.observations:
            owners = {one.track: self._script.at(one.box) for one in observation.tracks.faces}
            crop = self._rng.integers(0, 255, (112, 112, 3), np.uint8)
            views = {
                track: replace(view, sample=filled(view.sample, owners[track], crop))
                for track, view in observation.views.items()
            }
            observations.append(replace(observation, views=views))
        last = observations[-1].tracks
        waits = np.arange(0.1, _LINGER, 0.1)
        observations += [
            replace(observations[-1], tracks=replace(last, stamp=last.stamp + t), views={})
            for t in waits
        ]
        for time, segment in scene.segments:
            turn, sample = segment.turn, segment.sample
            if sample:
                cue = max(
                    self._script.cues,
                    key=lambda c: min(c.end, turn.stamp) - max(c.start, turn.start),
                )
                hiss = self._rng.normal(0, 0.1, round(segment.seconds * SAMPLE_RATE)).astype("f")
                sample = filled(sample, cue.talker, sample.data if len(sample.data) else hiss)
            segments.append((time, replace(segment, sample=sample)))
        return trials.Trial(last.stamp + _LINGER, observations, segments, Gallery(1))


def _cosine(known: bytes, template: np.ndarray) -> float:
    vector = np.frombuffer(known, np.float32)
    return float(vector @ template) if len(vector) == len(template) else -1.0
