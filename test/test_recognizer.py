import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from personid_ros import PersonIdError, Recognizer, read_photo, read_recording
from personid_ros.evaluation.demo import script
from personid_ros.evaluation.demo.characters import NEWCOMER, REGULAR
from personid_ros.evaluation.demo.script import ACTS
from personid_ros.evaluation.demo.speech import synthesise
from personid_ros.people.directory import entries_in
from personid_ros.people.store import Store


@pytest.fixture
def recognizer(tmp_path):
    recognizer = Recognizer(tmp_path / "people.db", backend="classic")
    recognizer.enroll(REGULAR.name, REGULAR.photo)
    return recognizer


def show(recognizer, character, start):
    pixels = read_photo(character.photo)
    return [recognizer.see(pixels, start + step / 10) for step in range(10)][-1]


# From one photo and a face alone, the classic back end may stay unsure of a stranger.
@pytest.mark.parametrize(
    ("backend", "answers"), [("classic", {"unknown", "unsure"}), ("neural", {"unknown"})]
)
def test_it_names_the_enrolled_and_not_a_stranger(backend, answers, tmp_path, request):
    if backend == "neural":
        request.getfixturevalue("neural")
    recognizer = Recognizer(tmp_path / "people.db", backend=backend)
    recognizer.enroll(REGULAR.name, REGULAR.photo)
    assert show(recognizer, REGULAR, 0).first_name == "Eileen"
    assert [person.first_name for person in recognizer.people] == ["Eileen"]
    assert show(recognizer, NEWCOMER, 10).status in answers


def test_someone_forgotten_elsewhere_is_gone_at_once(recognizer):
    user = show(recognizer, REGULAR, 0)
    Store(recognizer.store.path).forget(user.person_id)
    user = recognizer.see(read_photo(REGULAR.photo), 1.0)
    assert (user.first_name, user.hypotheses) == ("", ())


def test_a_rejected_name_is_dropped(recognizer):
    show(recognizer, REGULAR, 0)
    assert recognizer.tell("rejected", "Eileen", "Collins", 1.0).status != "known"


def test_live_input_needs_no_stamps(recognizer):
    grey = read_photo(REGULAR.photo).mean(axis=2).astype(np.uint8)
    assert recognizer.see(grey).hypotheses[0].first_name == "Eileen"
    assert recognizer.tell("end").status == "nobody"


@pytest.mark.parametrize(("stamp", "recorded"), [(None, True), (1.0, False)])
def test_a_live_visit_is_recorded_so_that_pruning_spares_the_person(recognizer, stamp, recorded):
    assert recognizer.tell("confirmed", "Eileen", "Collins", stamp).status == "known"
    assert [bool(one.last_seen) for one in entries_in(recognizer.store)] == [recorded]


def test_a_visit_waits_for_a_store_that_cannot_be_written(recognizer):
    with closing(sqlite3.connect(recognizer.store.path, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert recognizer.tell("confirmed", "Eileen", "Collins").status == "known"
    recognizer.tell("end")
    assert entries_in(recognizer.store)[0].last_seen


def test_enrolment_takes_a_list_of_files_or_frames_and_samples(tmp_path):
    recognizer = Recognizer(tmp_path / "people.db", backend="classic")
    assert recognizer.enroll(REGULAR.name, [REGULAR.photo]).has_face
    speech = synthesise(NEWCOMER.voice, NEWCOMER.lines).repeat(3)
    person = recognizer.enroll(NEWCOMER.name, read_photo(NEWCOMER.photo), speech, rate=48_000)
    assert (person.has_face, person.has_voice) == (True, True)
    assert show(recognizer, NEWCOMER, 0).name == NEWCOMER.name


def test_a_guest_gives_her_name_and_is_enrolled_where_she_stands(
    shared, neural, tmp_path, monkeypatch
):
    # A real voice, because eSpeak's cannot tell people apart.
    reader = min((shared / "data/voices/librispeech").iterdir())
    halves = np.split(read_recording(min(reader.iterdir()))[16_000:96_000], 2)
    pause = np.zeros(12_000, np.float32)
    monkeypatch.setattr(script, "synthesise", lambda *_: np.r_[pause, halves[0], pause, halves[1]])
    robot, visit = Recognizer(tmp_path / "people.db"), ACTS[2].stage()
    for frame, sound, _ in zip(visit.frames(), visit.sounds(), range(90), strict=False):
        robot.see(frame.decode(), frame.stamp)
        robot.hear(sound.samples, sound.stamp)
    first, track = robot.utterances[0], robot.user.presence.track
    robot.tell("said", stamp=first.stamp, text="I'm Grace Hopper.")
    assert (robot.utterances[0].id, robot.utterances[0].text) == (first.id, "I'm Grace Hopper.")
    assert robot.utterances[0].speaker.presence.track == track
    assert robot.user.next_action == "offer_enrollment"

    person = robot.enroll("Grace Hopper", track=track)
    assert (person.has_face, person.has_voice) == (True, True)
    assert robot.see(visit.camera.frame(9.0), 9.0).name == "Grace Hopper"
    robot.store.forget(person.person_id)
    robot.see(visit.camera.frame(9.1), 9.1)
    assert "Grace" not in repr(robot.utterances)


def test_audio_in_chunks_of_a_second_keeps_the_face(recognizer):
    track = show(recognizer, REGULAR, 0).presence.track
    assert recognizer.hear(np.zeros(16_000, np.int16), 0.0).presence.track == track


def test_a_voice_at_another_rate_and_in_stereo(shared, neural, tmp_path):
    recognizer = Recognizer(tmp_path / "people.db")
    speakers = sorted((shared / "data/voices/librispeech").iterdir())[:2]
    takes = [sorted(speaker.iterdir()) for speaker in speakers]
    for name, files in zip(("Ann Other", "Bo Body"), takes, strict=True):
        recognizer.enroll(name, files[-2])
    speech = np.pad(read_recording(takes[1][-1]), 16_000).repeat(3)
    stereo = np.stack([speech * 0, speech * 32767], axis=1).astype(np.int16)
    for start in range(0, len(stereo), 4800):
        recognizer.hear(stereo[start : start + 4800], start / 48_000, rate=48_000)
    assert recognizer.user.first_name == "Bo"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: it.see(None), "8-bit BGR or grey"),
        (lambda it: it.see(np.zeros((48, 64, 3))), "not float64"),
        (lambda it: it.see(np.zeros((0, 64, 3), np.uint8)), "empty"),
        (lambda it: it.see(np.zeros((48, 64), np.uint8), float("nan")), "stamp"),
        (lambda it: it.hear(b"bytes"), "samples by channels"),
        (lambda it: it.hear([0, 1000, -1000]), "not int64"),
        (lambda it: it.hear(np.zeros((2, 16_000), np.float32)), "channels"),
        (lambda it: it.hear(np.zeros(160, np.float32), rate=0), "sample rate"),
        (lambda it: it.see(np.zeros((48, 64), np.uint8), 1_700_000_000 * 10**9), "of seconds"),
        (lambda it: it.hear(np.full(160, 12_000.0)), "divide by 32768"),
        (lambda it: it.tell("shouted"), "kind"),
        (lambda it: it.tell("spoken", None), "first_name must be text, not NoneType"),
        (lambda it: it.tell("said", text="I'm Jo", track="gone"), "unknown or has left"),
        (lambda it: it.enroll(None, "a.jpg"), "name must be text, not NoneType"),
        (lambda it: it.enroll("No One", None), "cannot enrol from NoneType"),
        (lambda it: it.enroll("No One", []), "no photo, recording or video"),
        (lambda it: it.enroll("No One"), "nobody is in view"),
        (lambda it: it.enroll("No One", "a.jpg", track="f1"), "not both"),
        (lambda it: it.enroll("No One", "missing.jpg"), "missing.jpg"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, call, message):
    with pytest.raises(PersonIdError, match=message):
        call(Recognizer(tmp_path / "people.db", backend="classic"))


def test_onnxruntime_keeps_no_device_id(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    code = "import os, personid_ros; assert os.environ['ORT_DISABLE_TELEMETRY']; import onnxruntime"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert list(tmp_path.iterdir()) == []


def test_a_store_that_is_replaced_takes_its_names_along(recognizer, tmp_path):
    other = Recognizer(tmp_path / "other.db", backend="classic")
    other.enroll(NEWCOMER.name, NEWCOMER.photo)
    assert Store(other.store.path).revision() == Store(recognizer.store.path).revision()
    assert show(recognizer, REGULAR, 0).status == "known"
    recognizer.store.path.write_bytes(other.store.path.read_bytes())
    assert recognizer.see(read_photo(REGULAR.photo), 1.0).status != "known"
    assert show(recognizer, NEWCOMER, 5).name == NEWCOMER.name
