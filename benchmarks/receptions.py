"""Two strangers, composed of real clips, give their names and are enrolled.

Each one's first line stands for "Hi, I'm ...": a simulated recogniser reports it as `said`, early
or late, and a simulated dialogue manager then asks for an enrolment under that name.
If that is refused, it recovers as docs/dialogue.md says, and asks each guest at most once more.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.reception_scene import ReceptionScene
from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.evaluation import trials
from personid_ros.evaluation.conversation_cache import stage_scene
from personid_ros.evaluation.feature_cache import FeatureCache
from personid_ros.evaluation.fitting.lips import fit_lips
from personid_ros.evaluation.simulation.audio import read_ambience
from personid_ros.evaluation.simulation.clips import Talker, read_talker
from personid_ros.evaluation.simulation.conversations import NEAR, NOISY, QUIET
from personid_ros.evaluation.simulation.corpus import people_in
from personid_ros.graph.configuration import load_options
from personid_ros.graph.pipeline import Pipeline
from personid_ros.graph.wiring import LEARNER_INPUTS
from personid_ros.people.learning import TICK_PERIOD, Learner
from personid_ros.people.store import Store
from personid_ros.people.visit import Enrollment
from personid_ros.scoring.calibration import load_calibration
from personid_ros.topics import Message
from personid_ros.values import DialogueEvent, UserId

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
HEADER = ("Turns", "Attempt", *_COUNTS)
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_NAMES = ("Grace Hopper", "Alan Turing")
_PLOTS = {"two": "in turn", "overlap": "interrupting"}
# Each pair's dialogues. Those with the same sound differ in the recogniser's timing.
_SOUNDS = {"two": (QUIET, QUIET, NOISY), "overlap": (QUIET, QUIET, QUIET, NOISY, NOISY)}
_ATTEMPTS = ("first", "after asking again")
_STAMPED = 0.7
_BUTTS_IN = 0.2  # how often the guest who was not asked answers first


def rows() -> Iterator[tuple[object, ...]]:
    """Each half of the people is scored with lips that were fitted on the other."""
    options = load_options()
    cache = FeatureCache(options, read_ambience(DATA / "acoustics/kitchen_noise.flac"), 0)
    folders = people_in([DATA / "audiovisual/talking"])
    return scored(cache, [read_talker(path, cache.tracker.encoder) for path in folders])


def scored(cache: FeatureCache, talkers: Sequence[Talker]) -> Iterator[tuple[object, ...]]:
    """The counts for each kind of turn-taking, at first and after asking again."""
    counts = {key: Counter() for key in product(_PLOTS, _ATTEMPTS)}
    for half in (0, 1):
        calibration, group = load_calibration(), talkers[half::2]
        calibration["neural"].evidence |= fit_lips(cache, talkers[1 - half :: 2])
        runs = [(p, r, s) for p in _PLOTS for r, s in product(range(len(group)), _SOUNDS[p])]
        for seed, (plot, repeat, sound) in enumerate(runs):
            rng = np.random.default_rng([half, seed, cache.seed])
            staged = stage_scene(cache, group, plot, NEAR, sound, repeat)
            scene = ReceptionScene(staged, cache, sound, rng)
            pipeline = trials.pipeline_for(scene.opening, cache, load_options(), calibration)
            with TemporaryDirectory() as folder:
                reception = _Reception(scene, pipeline, Store(Path(folder, "people.db")), rng)
                for attempt, found in zip(_ATTEMPTS, reception.run(), strict=True):
                    counts[plot, attempt] += found
    for (plot, attempt), found in counts.items():
        yield _PLOTS[plot], attempt, *(found[key] for key in _COUNTS.values())


class _Reception:
    def __init__(
        self, scene: ReceptionScene, pipeline: Pipeline, store: Store, rng: np.random.Generator
    ) -> None:
        self._scene, self._pipeline, self._store, self._rng = scene, pipeline, store, rng
        self._learner, self._serial, self._due = Learner(store), count(), []
        self._now, self._ticked, self._revision = 0.0, 0.0, store.revision()
        self._guests = {name: cue.talker for name, cue in zip(_NAMES, scene.cues, strict=False)}
        self._enrollments: list[Enrollment] = []
        self._named: list[DialogueEvent] = []
        self._people: Sequence[UserId] = ()

    def run(self) -> Iterator[Counter]:
        """Yield the counts after each attempt. Those of the second include the first."""
        for name, cue in zip(_NAMES, self._scene.cues, strict=False):
            self._at(self._transcribe(name, cue.end) + 0.5, partial(self._enroll, name))
        self._play(self._scene.opening)
        yield self._counts()
        self._recover()
        yield self._counts()

    def _recover(self) -> None:
        """The dialogue manager knows only the names that it heard, and what personid publishes."""
        self._enroll_last()
        for track in [one.presence.track for one in self._strangers()]:
            if self._unclear() and track in (one.presence.track for one in self._strangers()):
                self._ask_again(track)
                self._enroll_last()

    def _strangers(self) -> list[UserId]:
        return [one for one in self._people if one.presence.visible and one.status != "known"]

    def _errors(self) -> dict[str, str]:
        """How the latest enrolment under each name ended."""
        return {one.name: one.error for one in self._enrollments}

    def _unclear(self) -> list[str]:
        return [name for name, error in self._errors().items() if "give a track" in error]

    def _enroll_last(self) -> None:
        """Once the other guest is enrolled, a name needs no track."""
        if len(names := self._unclear()) == len(self._strangers()) == 1:
            self._enroll(names[0])
            self._wait()

    def _wait(self) -> None:
        while self._due or not all(one.done for one in self._enrollments):
            self._play(self._scene.silence(1.0))
        self._play(self._scene.silence(1.0))  # in which whoever was enrolled is recognised

    def _ask_again(self, track: str) -> None:
        self._send(topics.DIALOGUE(DialogueEvent(asked := self._now, "focus", track=track)))
        other, own = sorted(_NAMES, key=lambda name: self._guests[name] is self._scene.faces[track])
        for name in [other, own] if self._rng.random() < _BUTTS_IN else [own]:
            end, answer = self._scene.answer(self._guests[name])
            self._transcribe(name, end)
            self._play(answer)
        self._wait()
        for name, giver in {
            one.name: one.track for one in self._named if one.stamp > asked
        }.items():
            if giver and name in self._unclear():
                self._enroll(name, giver)
                self._wait()

    def _transcribe(self, name: str, end: float) -> float:
        """Have an introduction reported, and return when it will be."""
        stamped = self._rng.random() < _STAMPED
        delay = self._rng.uniform(0, 3) if stamped else self._rng.uniform(0.3, 1)
        event = DialogueEvent(end + delay * (not stamped), "said", text=f"Hi, I'm {name}.")
        self._at(end + delay, partial(self._send, topics.DIALOGUE(event)))
        return end + delay

    def _enroll(self, name: str, track: str = "") -> None:
        if any(not one.done for one in self._enrollments):
            self._at(self._now + 0.2, partial(self._enroll, name, track))
            return
        self._enrollments.append(Enrollment(*name.split(), timeout=3.0, track=track))
        self._route(self._learner.enroll(self._enrollments[-1], self._now))

    def _at(self, time: float, action: partial) -> None:
        heappush(self._due, (time, next(self._serial), action))

    def _play(self, trial: trials.Trial) -> None:
        for now, message in trials.perceive(trial, self._pipeline):
            self._now = now
            self._route([message])
            while self._due and self._due[0][0] <= now:
                heappop(self._due)[2]()
            if now >= self._ticked + TICK_PERIOD:
                self._ticked = now
                self._route(self._learner.tick(now))
                if self._store.revision() != self._revision:
                    self._revision = self._store.revision()
                    self._send(topics.GALLERY(self._store.gallery(self._pipeline.encoders)))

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
                self._named.append(value)
            elif topic is topics.PEOPLE:
                self._people = value.people

    def _counts(self) -> Counter:
        found, people = Counter(dialogues=1), self._store.people()
        keys = {encoder.modality: encoder.key for encoder in self._pipeline.encoders}
        poor = sum("no good" in error for error in self._errors().values())
        found += Counter(unclear=len(self._unclear()), poor=poor)
        for name, guest in self._guests.items():
            for stamp in {one.stamp for one in self._named if one.name == name}:
                tracks = (
                    one.track for one in self._named if (one.name, one.stamp) == (name, stamp)
                )
                wrong = [self._scene.faces.get(track, guest) is not guest for track in tracks]
                found += Counter(name=wrong[-1], retracted=any(wrong) and not wrong[-1])
        for person in people:
            face, voice = (
                any(
                    self._scene.owner(row) is not self._guests[person.name]
                    for row in self._store.templates_of(person.person_id, keys[modality])
                )
                for modality in ("face", "voice")
            )
            found += Counter(enrolled=not (face or voice), voice=person.has_voice)
            found += Counter(wrong_face=face, wrong_voice=voice and not face)
        return found
