"""The learner's rules, with the rest of the graph played by a script."""

from dataclasses import replace

import pytest
from made_up import face, speech

from personid_ros.people.enrollee import NOBODY
from personid_ros.people.learning import TICK_PERIOD, Learner
from personid_ros.people.rows import MOST_SAMPLES
from personid_ros.people.store import Store
from personid_ros.people.visit import ALREADY_KNOWN, Enrollment
from personid_ros.values import (
    Candidate,
    DialogueEvent,
    People,
    Presence,
    Reset,
    Samples,
    UserId,
    Utterance,
)

SEEN_AND_HEARD = Presence("f1", "f1", "v1", visible=True, voice_certainty=0.99)
FACES = tuple(map(face, range(10, 15)))
SPEECH = (speech(1, 2.5), speech(2, 2.5))


class Script:
    def __init__(self, store):
        self.store, self.learner, self.now = store, Learner(store), 100.0
        self.offers = {"f1": Samples(0, "f1", FACES), "v1": Samples(0, "v1", SPEECH)}
        self.asked = set()

    def show(self, user, *others):
        self.learner.on_people(People(self.now, (user, *others)))
        self.user, presence = user, user.presence
        if presence.voice_track:
            spoken = Utterance(90.0, 85.0, presence.voice_track, user, presence.voice_certainty)
            self.learner.on_utterance(spoken)

    def answer(self, requests):
        for request in requests:
            self.asked.add(track := request.value.track)
            self.learner.on_samples(self.offers.get(track, Samples(self.now, track)))

    def wait(self, seconds):
        for _ in range(round(seconds / TICK_PERIOD)):
            self.now += TICK_PERIOD
            self.answer(self.learner.tick(self.now))

    def enroll(self, *name, seconds=0, **more):
        enrollment = Enrollment(*(name or ("Tom", "Baker")), **more)
        self.answer(self.learner.enroll(enrollment, self.now))
        self.wait(seconds)
        return enrollment

    def say(self, kind, *name, **more):
        event = DialogueEvent(self.now, kind, *name, **{"track": self.user.presence.track} | more)
        if kind == "end":
            self.learner.on_reset(Reset(self.now))
        else:
            self.answer(self.learner.on_dialogue(event))
        self.wait(4)

    def kept(self, person):
        keys = ("face-hash", "voice-hash")
        return tuple(len(self.store.templates_of(person.person_id, key)) for key in keys)


@pytest.fixture
def script(tmp_path):
    return Script(Store(tmp_path / "people.db"))


@pytest.fixture
def jane(script):
    return script.store.add("Jane", "Miller", [face(1), speech(50)])


def stranger(**presence):
    return UserId(0, "unknown", presence=replace(SEEN_AND_HEARD, **presence))


def taken_for(person, face=12.0, voice=6.0, status="known", **presence):
    return replace(
        stranger(**presence),
        status=status,
        person_id=person.person_id if status == "known" else "",
        hypotheses=(Candidate(person.person_id, person.first_name, person.last_name, 0.99),),
        face_evidence=face,
        voice_evidence=voice,
    )


def test_a_stranger_is_enrolled_at_once_from_the_samples_of_the_encounter(script):
    script.show(stranger())
    tom = script.enroll(typed=False).person
    assert Store(script.store.path).people() == (tom,)
    assert (tom.name, tom.typed, script.kept(tom)) == ("Tom Baker", False, (5, 2))


def test_nothing_is_asked_for_or_stored_without_an_enrolment(script):
    script.show(stranger())
    script.learner.on_samples(script.offers["f1"])
    for kind in ("spoken", "confirmed", "rejected", "end"):
        script.say(kind, "Tom", "Baker")
    assert not script.asked
    assert not script.store.path.exists()


def test_only_the_modalities_agreed_to_are_asked_for_and_ever_learned(script):
    script.show(stranger())
    tom = script.enroll(consent=["face"]).person
    script.say("end")
    script.offers["f1"] = Samples(0, "f1", (face(70),))
    script.show(taken_for(tom, voice=0))
    script.say("confirmed")
    assert (script.asked, script.kept(tom)) == ({"f1"}, (6, 0))


def test_advice_says_what_is_missing_until_it_is_there(script):
    script.offers = {"f1": Samples(0, "f1", (), "come_closer")}
    script.show(stranger(voice_certainty=0.5))
    script.learner.on_utterance(Utterance(92.0, 90.1, "rival", UserId(0), 0.9))
    enrollment = script.enroll()
    assert enrollment.advice == ("come_closer", "speak_alone")
    script.offers = {"f1": Samples(0, "f1", FACES[:1] * 5), "v1": Samples(0, "v1", SPEECH[:1])}
    script.show(stranger())
    script.wait(1)
    assert (enrollment.advice, enrollment.done) == (("turn_a_little", "keep_talking"), False)
    script.offers = {"f1": Samples(0, "f1", FACES), "v1": Samples(0, "v1", SPEECH)}
    script.wait(1)
    assert (enrollment.advice, script.kept(enrollment.person)) == ((), (5, 2))


def test_at_the_timeout_it_settles_for_the_face_and_a_confirmation_adds_the_voice(script):
    script.show(stranger(voice_track=""))
    tom = script.enroll(timeout=2, seconds=2).person
    assert script.kept(tom) == (5, 0)
    script.show(taken_for(tom, voice=0))
    script.say("confirmed", "Tom")
    assert script.kept(tom) == (5, 2)


def test_with_no_good_sample_it_fails_rather_than_keep_a_name_alone(script):
    script.offers = {
        "f1": Samples(0, "f1", (), "come_closer"),
        "v1": Samples(0, "v1", (speech(1, 0.4),)),
    }
    script.show(stranger())
    assert "Come closer" in script.enroll(seconds=10).error
    assert not script.store.path.exists()


def test_a_name_alone_is_enrolled_if_that_is_asked_for_and_only_once(script):
    assert script.enroll().error == NOBODY
    tom = script.enroll(consent=()).person
    assert (script.store.consent(tom.person_id), script.kept(tom)) == (set(), (0, 0))
    assert script.enroll("tom", "baker", consent=()).error == f"{ALREADY_KNOWN} {tom.person_id}"


def test_it_stays_with_the_first_person_when_another_becomes_the_user(script):
    script.offers["f2"] = Samples(0, "f2", tuple(map(face, range(60, 68))))
    script.show(first := stranger(voice_track=""))
    enrollment = script.enroll(timeout=2)
    script.show(stranger(track="f2", face_track="f2"), first)
    script.learner.on_samples(script.offers["f2"])
    script.wait(2)
    assert (script.asked, script.kept(enrollment.person)) == ({"f1"}, (5, 0))


def test_speech_is_dropped_when_a_rival_speaker_turns_up(script):
    script.offers["v1"] = Samples(0, "v1", SPEECH[:1])
    script.show(stranger())
    enrollment = script.enroll(timeout=2, seconds=1)
    script.show(stranger(voice_certainty=0.6))
    script.wait(1)
    assert script.kept(enrollment.person) == (5, 0)


@pytest.mark.parametrize("certainty", [0.99, 0.6])
def test_someone_heard_first_is_followed_into_view_only_if_the_face_is_theirs(script, certainty):
    script.show(stranger(track="v1", face_track=""))
    enrollment = script.enroll()
    assert enrollment.advice == ("come_into_view",)
    script.show(stranger(voice_certainty=certainty))
    script.wait(1)
    assert [person.has_face for person in script.store.people()] == [True] * (certainty > 0.9)


ENDINGS = {
    "cancelled": lambda script: script.learner.cancel(),
    "left": lambda script: script.show(stranger(track="f2", face_track="f2")),
    "ended": lambda script: script.say("end"),
    "encounter": lambda script: script.learner.on_reset(Reset(script.now, ("f1",))),
    "the encounter": lambda script: script.learner.tick(0.0),
}


@pytest.mark.parametrize("cause", ENDINGS)
def test_an_enrolment_that_is_cut_short_stores_nothing(script, cause):
    script.show(stranger(voice_track=""))
    enrollment = script.enroll(seconds=1)
    ENDINGS[cause](script)
    script.wait(12)
    assert cause in enrollment.error
    assert not script.store.path.exists()


def test_a_bad_name_and_a_second_request_are_refused_and_the_first_goes_on(script):
    script.show(stranger(voice_track=""))
    assert "letter" in script.enroll("", "").error
    first = script.enroll()
    assert "under way" in script.enroll("Ann").error
    script.wait(10)
    assert script.store.people() == (first.person,)


@pytest.mark.parametrize("status", ["known", "unsure"])
def test_someone_known_is_caught_even_if_a_false_name_has_sown_doubt(script, jane, status):
    script.show(taken_for(jane, status=status))
    assert script.enroll(seconds=2).error == f"{ALREADY_KNOWN} {jane.person_id}"
    assert script.store.people() == (jane,)


def test_someone_known_is_caught_if_their_samples_outrun_the_belief(script, jane):
    script.show(replace(stranger(), status="unsure"))
    enrollment = script.enroll(seconds=0.5)
    script.show(taken_for(jane))
    script.wait(1)
    assert enrollment.error.startswith(ALREADY_KNOWN)


def test_the_same_stranger_is_not_enrolled_twice_before_the_belief_catches_up(script):
    script.show(stranger())
    tom = script.enroll().person
    assert script.enroll("Thomas").error.startswith(ALREADY_KNOWN)
    script.store.forget(tom.person_id)
    assert script.enroll("Thomas").person


def test_a_lookalike_can_enrol_once_the_other_name_is_rejected(script, jane):
    script.show(taken_for(jane, status="unsure"))
    script.say("rejected", "Jane", "Miller")
    assert script.enroll(seconds=2).person


def test_a_namesake_gets_a_record_of_their_own(script, jane):
    script.show(taken_for(jane, -9, -5, "unknown"))
    assert script.enroll("Jane", "Miller").person.person_id != jane.person_id


@pytest.mark.parametrize(("evidence", "kept"), [(12, (1, 2)), (0, (1, 0))])
def test_enrolling_again_adds_the_voice_if_the_face_agrees(script, evidence, kept):
    ann = script.store.add("Ann", "", [face(1)])
    script.show(taken_for(ann, evidence, 0))
    script.enroll("Ann")
    assert (script.store.count(), script.kept(ann)) == (1, kept)


def test_a_confirmation_that_agrees_adds_a_few_samples_once_and_can_be_undone(script, jane):
    script.show(taken_for(jane))
    script.say("confirmed", "Jane", "Miller")
    script.say("confirmed", person_id=jane.person_id)
    assert script.kept(jane) == (3, 3)
    script.store.undo()
    assert script.kept(jane) == (1, 1)


@pytest.mark.parametrize("said", [("王", "小红"), ("小红", "王")])
def test_a_confirmation_finds_a_name_that_was_enrolled_without_spaces(script, said):
    person = script.store.add("王小红", "", [face(1), speech(50)])
    script.show(taken_for(person))
    script.say("confirmed", *said)
    assert script.kept(person) == (3, 3)


def test_confirmations_stop_adding_at_the_cap(script, jane):
    for visit in range(12):
        script.offers["f1"] = Samples(0, "f1", (face(100 + visit), face(200 + visit)))
        script.show(taken_for(jane))
        script.say("confirmed")
        script.say("end")
    assert script.kept(jane) == (MOST_SAMPLES["face"], 3)


@pytest.mark.parametrize(
    "belief",
    [
        {"face": 0, "voice": 0},
        {"face": 2, "voice": 1},
        {"face": 15, "voice": -4},
        {"face": -4, "voice": 15},
        {"status": "unsure"},
    ],
)
def test_a_confirmation_that_face_and_voice_do_not_bear_out_adds_nothing(script, jane, belief):
    script.show(taken_for(jane, **belief))
    script.say("confirmed", person_id=jane.person_id)
    assert script.kept(jane) == (1, 1)


def test_a_wrong_confirmation_merges_nobody(script, jane):
    ann = script.store.add("Ann", "", [face(2)])
    script.show(taken_for(jane))
    script.say("confirmed", person_id=ann.person_id)
    script.say("confirmed", "Ann")
    script.say("confirmed", person_id="nobody's")
    assert (script.kept(jane), script.kept(ann)) == ((1, 1), (1, 0))


def test_a_confirmation_learns_no_speech_that_may_be_a_rivals(script, jane):
    script.show(taken_for(jane, voice_certainty=0.7))
    script.say("confirmed")
    assert script.kept(jane) == (3, 1)


def test_a_voice_that_may_be_a_rivals_vouches_for_no_face(script):
    ann = script.store.add("Ann", "", [speech(50)], consent=["face", "voice"])
    script.show(taken_for(ann, 0, 12, voice_certainty=0.7))
    script.say("confirmed")
    assert script.kept(ann) == (0, 1)


def test_a_rejection_takes_back_what_a_confirmation_added(script, jane):
    script.show(taken_for(jane))
    script.say("confirmed")
    script.say("rejected", "Jane", "Miller")
    assert script.kept(jane) == (1, 1)


def test_a_confirmation_is_about_its_track_whoever_the_user_is(script, jane):
    script.show(first := taken_for(jane, voice=0, voice_track=""))
    event = DialogueEvent(script.now, "confirmed", "Jane", track="f1")
    script.wait(1)
    script.show(stranger(track="f2", face_track="f2"), first)
    script.answer(script.learner.on_dialogue(event))
    assert (script.asked, script.kept(jane)) == ({"f1"}, (3, 1))


def test_a_store_that_cannot_be_written_fails_the_enrolment_and_not_the_learner(script):
    script.store.path.write_text("not a store")
    script.show(stranger())
    assert "not a personid store" in script.enroll().error
    script.say("confirmed", person_id="p1")
    script.store.path.unlink()
    assert script.enroll().person


@pytest.mark.parametrize("revised", ["", "f2"])
def test_an_enrolment_stops_if_its_name_turns_out_not_to_be_surely_theirs(script, revised):
    script.show(stranger(voice_track=""), stranger(track="f2", face_track="f2", voice_track=""))
    name = DialogueEvent(script.now, "spoken", "Tom", "Baker", track="f1")
    script.learner.on_dialogue(name)
    enrollment = script.enroll(timeout=2, seconds=1)
    script.learner.on_dialogue(replace(name, track=revised))
    script.wait(2)
    assert "someone else's" in enrollment.error
    assert not script.store.path.exists()


def test_someone_who_is_enrolled_from_files_meanwhile_is_not_stored_twice(script):
    offers, script.offers = script.offers, {}
    script.show(stranger())
    enrollment = script.enroll(seconds=0.5)
    tom = script.store.add("Tom", "Baker", [*FACES, *SPEECH])
    script.offers = offers
    script.wait(0.75)
    script.show(taken_for(tom))
    script.wait(2)
    assert (enrollment.error, script.store.count()) == (f"{ALREADY_KNOWN} {tom.person_id}", 1)
