"""Whom an enrolment means, with the real user model in front of the learner."""

from dataclasses import replace

import pytest
from made_up import face, speech

from personid_ros import topics
from personid_ros.belief.options import UserModelOptions
from personid_ros.belief.stage import UserModel
from personid_ros.core.encoder import unit
from personid_ros.graph.wiring import LEARNER_INPUTS
from personid_ros.people.learning import Learner
from personid_ros.people.store import Store
from personid_ros.people.visit import Enrollment
from personid_ros.values import (
    Attribution,
    Box,
    DialogueEvent,
    Gallery,
    Hypothesis,
    NBest,
    Presence,
    Samples,
    Scene,
)

LEFT = Presence("l", "l", "vl", Box(0.1, 0.3, 0.2, 0.3), visible=True, voice_certainty=1.0)
RIGHT = Presence("r", "r", "vr", Box(0.7, 0.3, 0.2, 0.3), visible=True, voice_certainty=1.0)


def voice(*speakers, seed):
    """Speech whose template lies near that of each of its speakers."""
    sample = speech(100 + seed, 2.5)
    centre = unit(sum(speech(one).vector for one in speakers))
    return replace(sample, vector=unit(centre + 0.7 * sample.vector))


OFFERS = {
    **{t: tuple(face(10 * n + i) for i in range(4)) for n, t in enumerate(("l", "r"), 1)},
    **{
        t: tuple(voice(n, seed=3 * n + i) for i in range(3))
        for n, t in enumerate(("vl", "vr", "tv"))
    },
    "both": (voice(0, 1, seed=20),),
}


class Desk:
    """Plays fusion and the ID nodes. Whoever spoke last is the user."""

    def __init__(self, store):
        self.store, self.learner, self.model = store, Learner(store), UserModel(UserModelOptions())
        self.jane = store.add("Jane", "Miller", [face(1)])
        self.model.on_gallery(Gallery(1, store.people()))
        self.now, self.user, self.people, self.looks = 100.0, "l", (LEFT, RIGHT), {}
        self.mixed_in = {}
        self.wait(1)

    def route(self, messages):
        for topic, value in messages:
            if topic is topics.SAMPLE_REQUEST:
                samples = OFFERS[value.track] + self.mixed_in.get(value.track, ())
                self.learner.on_samples(Samples(self.now, value.track, samples))
            elif topic in LEARNER_INPUTS:
                self.route(getattr(self.learner, LEARNER_INPUTS[topic])(value))

    def wait(self, seconds):
        for _ in range(round(seconds * 4)):
            self.now += 0.25
            for one in self.people:
                jane = Hypothesis(self.jane.person_id, 0.5, self.looks.get(one.track, -9.0))
                self.route(self.model.on_list(NBest(self.now, one.track, (jane,), revision=1)))
            self.route(self.model.on_scene(Scene(self.now, self.people, self.user)))
            self.route(self.model.tick(self.now) + self.learner.tick(self.now))

    def speaks(self, track, text="", certainty=0.999):
        self.user = track
        self.wait(2)
        source = Attribution(self.now, self.now - 1.5, str(self.now), track, certainty)
        self.route(self.model.on_attribution(source))
        if text:
            self.tell("said", text=text)
        return self.now

    def tell(self, kind, *name, stamp=None, **more):
        self.route(self.model.on_dialogue(DialogueEvent(stamp or self.now, kind, *name, **more)))

    def enroll(self, *name, track=""):
        """Return the tracks whose samples were stored, or the refusal."""
        self.enrollment = Enrollment(*name, timeout=2.0, track=track)
        self.route(self.learner.enroll(self.enrollment, self.now))
        self.wait(4)
        if not (person := self.enrollment.person):
            assert self.store.count() == 1
            return self.enrollment.error
        return {
            track
            for track, samples in OFFERS.items()
            for one in samples
            if any(
                self.store.templates_of(person.person_id, one.encoder).reshape(-1, 64) @ one.vector
                > 0.99
            )
        }


@pytest.fixture
def desk(tmp_path):
    return Desk(Store(tmp_path / "people.db"))


def test_whoever_gave_the_name_is_learned_though_another_has_spoken_since(desk):
    desk.speaks("l", "My name is Leo Baker.")
    desk.speaks("r", "I'm here with Leo Baker.")
    assert desk.enroll("Leo", "Baker") == {"l", "vl"}


def test_a_name_stamped_with_the_end_of_its_speech_is_that_speakers(desk):
    desk.speaks("r")
    end = desk.speaks("l")
    desk.speaks("r")
    desk.tell("spoken", "Leo", stamp=end)
    assert desk.enroll("Leo", "Baker") == {"l", "vl"}


def test_the_only_stranger_is_learned_though_a_known_guest_spoke_last(desk):
    desk.looks["r"] = 15.0
    desk.speaks("l")
    desk.speaks("r")
    assert desk.enroll("Leo") == {"l", "vl"}


@pytest.mark.parametrize(("source", "certainty"), [("tv", 0.999), ("l", 0.85)])
def test_a_voice_that_may_be_off_camera_is_not_a_silent_strangers(desk, source, certainty):
    desk.people = (LEFT, Presence("tv", voice_track="tv"))
    desk.speaks(source, certainty=certainty)
    assert desk.enroll("Leo") == {"l"}
    assert "by your face only" in desk.enrollment.note


def test_a_piece_of_speech_that_another_cut_into_is_left_out(desk):
    desk.mixed_in["vl"] = OFFERS["both"]
    desk.speaks("r")
    desk.speaks("l")
    assert desk.enroll("Leo", track="l") == {"l", "vl"}


def test_a_name_that_is_only_probably_theirs_stores_nothing(desk):
    desk.speaks("l", "My name is Leo.", certainty=0.97)
    assert "give a track" in desk.enroll("Leo")


def test_a_track_settles_it(desk):
    desk.speaks("l", "My name is Leo.")
    assert desk.enroll("Leo", track="r") == {"r"}


def test_a_doubt_is_refused_with_the_tracks_and_where_they_are(desk):
    assert desk.enroll("Leo").endswith("give a track: l (on the left), r (on the right)")
    assert "unknown or has left" in desk.enroll("Leo", track="gone")


def test_nobody_stands_in_for_a_guest_who_gave_the_name_and_left(desk):
    desk.speaks("l", "My name is Leo.")
    desk.people, desk.user = (RIGHT,), "r"
    desk.wait(1)
    assert "whoever gave that name has left" in desk.enroll("Leo")


def test_a_guest_who_gave_no_answer_has_not_given_every_name(desk):
    desk.tell("spoken", track="r")
    assert "give a track" in desk.enroll("Leo")


def test_a_name_that_was_taken_back_was_not_given(desk):
    desk.speaks("r", "My name is Leo.")
    desk.speaks("r", "Sorry, I'm not Leo.")
    assert "give a track" in desk.enroll("Leo")


def test_sharing_a_last_name_is_not_giving_the_name(desk):
    desk.tell("spoken", "Rita", track="r")
    desk.wait(1)
    desk.tell("spoken", "", "Baker", track="r")
    assert "give a track" in desk.enroll("Leo", "Baker")
