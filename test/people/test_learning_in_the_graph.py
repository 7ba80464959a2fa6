"""Learning through all the real stages, on visits staged from real faces and voices."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from personid_ros import topics
from personid_ros.evaluation.simulation.audio import Acoustics, read_ambience, recording
from personid_ros.evaluation.simulation.corpus import read_faces, read_voice
from personid_ros.evaluation.simulation.images import Camera, Figure, Look
from personid_ros.evaluation.simulation.jaw import talking
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.graph.pipeline import Pipeline
from personid_ros.graph.wiring import LEARNER_INPUTS
from personid_ros.media.audio import read_sounds
from personid_ros.media.video import read_frames
from personid_ros.people.enrollment import enroll_files
from personid_ros.people.learning import Learner
from personid_ros.people.store import Store
from personid_ros.people.visit import ALREADY_KNOWN, Enrollment
from personid_ros.values import SAMPLE_RATE, DialogueEvent, Reset

CAST = {"Jane": ("p01", "1088"), "Tom": ("p02", "163"), "Ann": ("p04", "1898")}
built = cache(Pipeline)


class Robot:
    """Does offline what the `people` node does."""

    def __init__(self, store, data):
        self.store, self.data, self.now = store, data, 0.0
        self.pipeline = built()
        self.restart()

    def restart(self):
        self.learner, self.revision, self.user = Learner(Store(self.store.path)), None, None
        self.pipeline.send(topics.RESET(Reset(self.now)))
        self.route([])

    def route(self, messages):
        for topic, value in messages:
            self.user = value if topic is topics.USER else self.user
            if topic in LEARNER_INPUTS:
                self.ask(getattr(self.learner, LEARNER_INPUTS[topic])(value))
        if self.revision != self.store.revision():
            gallery = self.store.gallery(self.pipeline.encoders)
            self.revision = gallery.revision
            self.route(self.pipeline.send(topics.GALLERY(gallery)))

    def ask(self, requests):
        for request in requests:
            self.route(self.pipeline.send(request))

    def play(self, messages):
        for message in messages:
            self.now = message.value.stamp
            self.route(self.pipeline.send(message, self.now))
            self.ask(self.learner.tick(self.now))

    def say(self, kind, *name):
        event = topics.DIALOGUE(DialogueEvent(self.now, kind, *name))
        self.route([*self.pipeline.send(event), event])

    def enroll(self, name, **more):
        self.ask(self.learner.enroll(enrollment := Enrollment(name, **more), self.now))
        return enrollment

    def enroll_from_files(self, name):
        photos = [one.path for one in faces_of(self.data, name).enrolled]
        speech = sorted((self.data / "voices/librispeech" / CAST[name][1]).iterdir())[:1]
        return enroll_files(self.store, self.pipeline.encoders, name, [*photos, *speech])

    def visit(self, seconds, seen=(), heard=(), look=0):
        """`seen` lists name, size, arrival and place; `heard` lists name and start of 2 s."""
        rng = np.random.default_rng(look)
        figures = [
            Figure(faces_of(self.data, name).even[look], size, arrival, seconds, (place, place))
            for name, size, arrival, place in seen
        ]
        turns = [
            (
                start,
                voice_of(self.data, name).test[(turn + look) * 2 * SAMPLE_RATE :][
                    : 2 * SAMPLE_RATE
                ],
            )
            for turn, (name, start) in enumerate(heard)
        ]
        for index, (name, *_) in enumerate(seen):
            own = [turn for turn, (who, _) in zip(turns, heard, strict=True) if who == name]
            figures[index] = replace(figures[index], acting=talking(figures[index].portrait, own))
        audio = recording(turns, seconds, Acoustics(), read_ambience(), rng)
        start = self.now + 1
        messages = list(Visit(seconds, Camera(figures, Look(), rng), audio).messages(start))
        return lambda a=0, b=seconds: self.play(
            message for message in messages if a <= message.value.stamp - start < b
        )

    def kept(self, person):
        keys = [encoder.key for encoder in self.pipeline.encoders]
        return np.array([len(self.store.templates_of(person.person_id, key)) for key in keys])


@cache
def faces_of(data, name):
    return read_faces(data / "faces/caltech" / CAST[name][0], built().encoders[0], most=10)


@cache
def voice_of(data, name):
    return read_voice(data / "voices/librispeech" / CAST[name][1])


@pytest.fixture
def robot(tmp_path, shared, neural):
    return Robot(Store(tmp_path / "people.db"), shared / "data")


def alone(name):
    return [(name, 150, 0, 0.5)]


def test_a_stranger_is_learned_and_known_at_once_and_after_a_restart(robot):
    robot.enroll_from_files("Jane")
    play = robot.visit(8, alone("Tom"), [("Tom", 0.5), ("Tom", 3.5)])
    play(0, 3)
    assert (robot.user.status, robot.store.count()) == ("unknown", 1)
    enrollment = robot.enroll("Tom", timeout=4)
    play(3, 8)
    assert (enrollment.person.has_face, enrollment.person.has_voice) == (True, True)
    assert robot.user.first_name == "Tom"
    for seconds, seen, heard in (1.5, alone("Tom"), []), (5.5, [], [("Tom", 0.2), ("Tom", 2.8)]):
        robot.restart()
        robot.visit(seconds, seen, heard, look=2)()
        assert robot.user.first_name == "Tom"


def test_a_larger_face_that_enters_during_the_enrolment_is_not_learned(robot):
    play = robot.visit(4, [("Tom", 110, 0, 0.25), ("Ann", 190, 1.2, 0.7)])
    play(0, 1)
    enrollment = robot.enroll("Tom", timeout=2.5)
    play(1, 4)
    assert enrollment.person
    for name, status in ("Ann", "unknown"), ("Tom", "known"):
        robot.restart()
        robot.visit(1.5, alone(name), look=1)()
        assert robot.user.status == status


def test_someone_known_who_gives_a_new_name_is_caught(robot):
    jane = robot.enroll_from_files("Jane")
    play = robot.visit(3, alone("Jane"))
    play(0, 1)
    robot.say("spoken", "Mary", "Smith")
    robot.say("confirmed", "Mary", "Smith")
    enrollment = robot.enroll("Mary", timeout=1)
    play(1, 3)
    assert enrollment.error == f"{ALREADY_KNOWN} {jane.person_id}"


@pytest.mark.parametrize("visitor", ["Jane", "Tom", "Ann"])
def test_confirming_jane_teaches_only_if_it_is_jane(robot, visitor):
    jane, tom = robot.enroll_from_files("Jane"), robot.enroll_from_files("Tom")
    before = robot.kept(jane), robot.kept(tom)
    play = robot.visit(4.5, alone(visitor), [(visitor, 0.3)])
    play(0, 3)
    robot.say("confirmed", "Jane")
    play(3, 4.5)
    assert (robot.kept(jane) > before[0]).tolist() == [visitor == "Jane"] * 2
    assert (robot.kept(tom) == before[1]).all()


@pytest.mark.parametrize("heard", [[("Ann", 0.3), ("Ann", 3.0)], [("Tom", 0.3), ("Ann", 3.0)]])
def test_a_voice_off_camera_is_not_learned_for_the_stranger_in_view(robot, heard):
    play = robot.visit(7, alone("Tom"), heard)
    play(0, 1)
    enrollment = robot.enroll("Tom", timeout=5.5)
    play(1, 7)
    assert enrollment.person.has_voice == (heard[0][0] == "Tom") != ("face only" in enrollment.note)
    assert robot.kept(enrollment.person)[1] <= 1
    robot.restart()
    robot.visit(5.5, [], [("Ann", 0.2), ("Ann", 2.8)])()
    assert robot.user.status == ("unknown" if enrollment.person.has_voice else "unsure")


def test_someone_filmed_while_talking_is_learned_by_face_and_voice(robot):
    clip = robot.data / "audiovisual/grid/brbk7n.mpg"
    messages = [*map(topics.IMAGE, read_frames(clip)), *map(topics.AUDIO, read_sounds(clip))]
    robot.play(sorted(messages, key=lambda message: message.value.stamp))
    enrollment = robot.enroll("Speaker", timeout=0.5)
    robot.route(robot.pipeline.advance(robot.now + 0.5))
    robot.ask(robot.learner.tick(robot.now + 1))
    assert (enrollment.person.has_face, enrollment.person.has_voice) == (True, True)
