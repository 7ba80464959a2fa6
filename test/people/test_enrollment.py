"""Enrolment from files, with the real models and real people."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np
import pytest
from scipy.io import wavfile

from personid_ros.errors import InputError
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.media.audio import read_recording
from personid_ros.people.enrollment import Enroller, enroll_files
from personid_ros.people.store import ENROLLED_SAMPLES, Store
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions

pytestmark = pytest.mark.usefixtures("neural")


@cache
def encoder_for(modality):
    if modality == "face":
        return load_face_encoder(FaceOptions(face_backend="neural"))
    return load_voice_encoder(VoiceOptions(voice_backend="neural"))


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "people.db")


@pytest.fixture
def enroll(store):
    return lambda name, files, **more: Enroller(store, encoder_for, **more).from_files(name, files)


@pytest.fixture
def photos(shared):
    return lambda person: sorted((shared / "data/faces/caltech" / f"p{person:02}").iterdir())


@pytest.fixture
def voices(shared):
    return lambda reader: sorted((shared / "data/voices/librispeech" / str(reader)).iterdir())


@pytest.fixture
def videos(shared):
    return sorted((shared / "data/audiovisual/grid").iterdir())


def similarity(store, person, modality, other):
    """The highest cosine between a person's templates and those of `other`'s files."""
    spare, encoder = Store(store.path.with_name("other.db")), encoder_for(modality)
    stranger = enroll_files(spare, map(encoder_for, ("face", "voice")), "Other", other)
    own = store.templates_of(person.person_id, encoder.key)
    return (own @ spare.templates_of(stranger.person_id, encoder.key).T).max()


@pytest.mark.parametrize("person", [1, 4, 5, 6])
def test_the_classic_back_end_leaves_out_a_wrong_photo(store, photos, person):
    classic = load_face_encoder(FaceOptions(face_backend="classic"))
    files = [wrong := photos(2)[0], *photos(person)[:3]]
    outcome = Enroller(store, lambda _: classic).from_files("Jane Miller", files)
    assert f"left out {wrong}: it has someone else's face" in outcome.notes
    assert outcome.added >= 2  # now and then, one of a person's own photos goes too


def test_the_classic_back_end_keeps_apart_namesakes_who_are_cropped_alike(store, shared):
    classic = load_face_encoder(FaceOptions(face_backend="classic"))
    enroller = Enroller(store, lambda _: classic)
    for folder in sorted((shared / "data/faces/yaleb").iterdir())[:4]:
        assert enroller.from_files("Jane Miller", sorted(folder.iterdir())[:4]).status == "enrolled"
    assert len(store.people()) == 4


def test_a_wrong_person_a_group_and_a_wall_are_left_out_and_named(enroll, store, photos, tmp_path):
    pair = np.hstack([cv2.imread(str(photos(person)[4])) for person in (1, 3)])
    cv2.imwrite(str(group := tmp_path / "group.jpg"), pair)
    cv2.imwrite(str(wall := tmp_path / "wall.png"), np.full((200, 300, 3), 128, np.uint8))
    outcome = enroll("Jane Miller", [photos(2)[0], group, wall, *photos(1)[:2]])
    assert (outcome.status, outcome.added, outcome.errors) == ("enrolled", 2, [])
    assert outcome.notes == [
        f"left out {group}: it is a group photo, with more than one face",
        f"left out {wall}: no face was found in it",
        f"left out {photos(2)[0]}: it has someone else's face",
    ]
    assert similarity(store, outcome.person, "face", photos(2)[:1]) < 0.5


def test_a_wrong_voice_is_left_out_and_named(enroll, store, voices):
    outcome = enroll("Jane Miller", [voices(163)[0], *voices(1088)[:2]])
    assert outcome.notes == [f"left out {voices(163)[0]}: it has someone else's voice"]
    assert similarity(store, outcome.person, "voice", voices(163)[:1]) < 0.5


def test_two_people_with_no_majority_are_refused(enroll, store, photos):
    outcome = enroll("Jane Miller", [photos(1)[0], photos(2)[0]])
    assert "neither is clearly the main one" in outcome.errors[0]
    assert not store.path.exists()


def test_a_recording_of_two_speakers_is_refused(enroll, store, voices, tmp_path):
    turns = [np.concatenate([*map(read_recording, voices(reader))]) for reader in (1088, 163)]
    talk = np.concatenate([turn[:160_000] for turn in turns])
    wavfile.write(path := tmp_path / "interview.wav", 16_000, talk)
    assert enroll("Jane", [path]).errors[0].startswith(f"{path} has two people's voices")
    outcome = enroll("Jane", [path, *voices(1088)[2:4]])
    assert str(path) in outcome.notes[0]
    assert similarity(store, outcome.person, "voice", voices(163)[:1]) < 0.5


def test_harsh_light_and_tight_crops_are_not_taken_for_someone_else(enroll, shared):
    for person in ("yaleB01", "yaleB05"):
        outcome = enroll(person, [shared / "data/faces/yaleb" / person])
        assert outcome.added == ENROLLED_SAMPLES["face"]
        assert [note for note in outcome.notes if "no face" not in note] == []


def test_a_video_gives_face_and_voice_or_only_what_was_agreed(enroll, store, videos):
    both, face = enroll("A", videos[:1]).person, enroll("B", videos[1:2], consent=["face"]).person
    assert (both.has_face, both.has_voice, face.has_face, face.has_voice) == (1, 1, 1, 0)
    assert store.consent(face.person_id) == {"face"}


def test_a_video_of_someone_else_gives_no_speech_either(enroll, photos, videos):
    outcome = enroll("Jane Miller", [*photos(1)[:2], videos[0]])
    assert (outcome.added, outcome.person.has_voice) == (2, False)


def test_the_same_files_again_change_nothing_and_new_ones_are_added(enroll, store, photos, voices):
    first = enroll("Jane Miller", photos(1)[:14])
    before = store.path.read_bytes()
    assert enroll("jane_miller", photos(1)[:14]).status == "unchanged"
    assert store.path.read_bytes() == before
    assert enroll("Jane Miller", voices(1088)[:1]).status == "updated"
    assert enroll(first.person.person_id, photos(1)[15:16]).added == 1
    assert store.count() == 1
    store.undo()
    store.undo()
    assert store.people() == (first.person,)


@pytest.mark.parametrize("modality", ["face", "voice"])
def test_someone_known_is_caught_under_a_new_name(enroll, store, photos, voices, modality):
    files = photos(1) if modality == "face" else voices(1088)
    enroll("Jane Miller", files[:2])
    assert (
        f"this {modality} is already enrolled as Jane Miller" in enroll("Al", files[3:4]).errors[0]
    )
    assert store.count() == 1
    assert enroll("Her Twin", files[3:4], new=True).status == "enrolled"


def test_a_namesake_gets_a_record_of_their_own(enroll, photos, voices):
    first, second = (enroll("Jane Miller", photos(person)[:2]) for person in (1, 2))
    assert second.status == "enrolled"
    assert "another person" in second.notes[0]
    assert enroll("Jane Miller", photos(1)[3:4]).person == first.person
    assert "give one ID" in enroll("Jane Miller", voices(1088)[:1]).errors[0]
    assert "someone else" in enroll(first.person.person_id, photos(2)[3:4]).errors[0]


def test_soundalikes_in_one_folder_are_both_enrolled_but_a_copy_is_not(store, shared, tmp_path):
    background = shared / "data/voices/background"
    readers = {"A": "4267-*", "B": "8226-*", "C": "8226-*"}
    for name, pattern in readers.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "voice.flac").symlink_to(next(background.glob(pattern)))
    _, b, c = Enroller(store, encoder_for).from_folders([tmp_path / name for name in readers])
    assert (b.status, c.status) == ("enrolled", "failed")
    assert "much like that of A" in b.notes[0]


def test_one_unreadable_file_fails_an_enrolment_from_files(store, photos, tmp_path):
    with pytest.raises(InputError, match=r"gone\.jpg: No such file"):
        enroll_files(store, [encoder_for("face")], "Jane", [photos(1)[0], tmp_path / "gone.jpg"])
    assert not store.path.exists()


def test_noise_is_no_speech(enroll, shared):
    noise = shared / "data/acoustics/kitchen_noise.flac"
    assert enroll("Jane", [noise]).errors == [f"{noise}: no speech was found in it"]


@pytest.mark.parametrize(("name", "second"), [("Jane", "unchanged"), ("Janet", "failed")])
def test_two_runs_at_once_store_a_person_once(store, photos, name, second):
    one, other = (Enroller(Store(store.path), encoder_for) for _ in range(2))
    for run, who in ((one, 2), (other, 3)):  # Both have read the store before either has Jane.
        assert run.from_files(f"Person {who}", photos(who)[:1]).status == "enrolled"
    with ThreadPoolExecutor() as pool:
        runs = pool.map(Enroller.from_files, (one, other), ("Jane", name), [photos(1)[:2]] * 2)
        assert {outcome.status for outcome in runs} == {"enrolled", second}
    assert store.count() == 3


def test_two_runs_at_once_store_a_bare_name_once(store):
    runs = [Enroller(Store(store.path), encoder_for) for _ in range(2)]
    assert [run.by_name("Cher").status for run in runs] == ["enrolled", "unchanged"]
