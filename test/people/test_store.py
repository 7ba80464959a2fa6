import os
import random
import re
import shutil
import stat
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import HashEncoder, face, samples_of, speech

from personid_ros.errors import InputError
from personid_ros.people import database, packing
from personid_ros.people.rows import MOST_SAMPLES
from personid_ros.people.store import BATCH, Store, default_path
from personid_ros.values import Sample


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "robot" / "people.db")


def count(store, person, modality="face"):
    return len(store.templates_of(person.person_id, f"{modality}-hash"))


def test_reading_a_missing_store_finds_nobody_and_makes_no_file(store):
    assert (store.people(), store.revision(), store.encounters()) == ((), 0, [])
    assert store.gallery([HashEncoder()]).templates["face-hash"].owners.size == 0
    assert not store.path.parent.exists()


def test_the_default_store_is_in_the_data_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert Store().path == default_path() == tmp_path / "personid" / "people.db"


@pytest.mark.parametrize("file", ["a b?mode=memory#c%20.db", ":memory:", "file:x"])
def test_any_file_name_is_a_file(tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    Store(file).add("Jane", "Miller", [])
    assert list(tmp_path.iterdir()) == [tmp_path / file]
    assert Store(file).count() == 1


def test_a_person_comes_back_with_their_samples_and_templates(store):
    samples = samples_of(1)
    other = store.add("Robert'); DROP TABLE people;--", "", [speech(9)], typed=False)
    jane = store.add("Jane", "Miller", samples)
    gallery = Store(store.path).read_gallery(["face-hash", "voice-hash"])
    assert gallery.people == (other, jane)
    assert (other.typed, other.has_face, other.has_voice) == (False, False, True)
    assert gallery.templates["voice-hash"].owners.tolist() == [0, 1]
    assert np.array_equal(gallery.templates["face-hash"].vectors, [s.vector for s in samples[:2]])
    assert np.array_equal(store.missing("face", "new")[0].data, samples[0].data)


@given(st.floats(1e-3, 1.0))
def test_speech_keeps_sixty_decibels_at_any_level(level):
    sound = speech(0).data * np.float32(level)
    packed = packing.pack_sample("voice", sound)
    error = packing.unpack_sample("voice", packed, zlib.crc32(packed)) - sound
    assert np.linalg.norm(error) < 1e-3 * np.linalg.norm(sound)


def test_the_revision_changes_with_the_contents_and_only_then(store):
    jane = store.add("Jane", "Miller", [face(1)])
    before = store.revision()
    assert store.add_samples(jane.person_id, [face(1)]) == 0
    store.gallery([HashEncoder()])
    assert store.revision() == before
    Store(store.path).rename(jane.person_id, "Janet")
    assert store.revision() == before + 1


@pytest.mark.parametrize(
    "bad",
    [
        Sample("face", np.zeros((112, 112), np.uint8), "face-hash", face(0).vector),
        Sample("voice", np.full(100, np.nan, np.float32), "voice-hash", face(0).vector),
        Sample("face", face(55).data, "face-hash", np.full(64, np.nan, np.float32)),
        Sample("face", face(55).data, "face-hash", np.ones(3, np.float32)),
    ],
)
def test_a_failed_enrolment_leaves_the_file_as_it_was(store, bad):
    store.add("Jane", "Miller", samples_of(1))
    before = store.path.read_bytes()
    with pytest.raises(InputError):
        store.add("Tom", "Baker", [*samples_of(2), bad])
    assert store.path.read_bytes() == before


def test_samples_are_kept_only_with_consent_and_up_to_the_cap(store):
    jane = store.add("Jane", "Miller", samples_of(1), consent=["face"])
    assert not jane.has_voice
    store.add_samples(jane.person_id, [speech(5), *map(face, range(100, 150))])
    assert (count(store, jane), count(store, jane, "voice")) == (MOST_SAMPLES["face"], 0)
    assert store.add_samples(jane.person_id, [speech(5)], consent=["voice"]) == 1
    assert store.consent(jane.person_id) == {"face", "voice"}


def test_a_merge_keeps_samples_of_both_within_the_cap(store):
    keep = store.add("Jane", "Miller", list(map(face, range(18))))
    duplicate = store.add("Jayne", "Millar", [*map(face, range(50, 56)), speech(1)])
    merged = store.merge(keep.person_id, duplicate.person_id)
    assert store.people() == (merged,)
    assert (merged.name, merged.has_voice) == ("Jane Miller", True)
    vectors = store.templates_of(keep.person_id, "face-hash")
    assert len(vectors) == MOST_SAMPLES["face"]
    assert all((vectors == face(seed).vector).all(axis=1).any() for seed in range(50, 56))
    with pytest.raises(InputError, match="themselves"):
        store.merge(keep.person_id, keep.person_id)


def test_undo_takes_back_one_encounter_at_a_time(store):
    jane = store.add("Jane", "Miller", [face(1)])
    store.add("Tom", "Baker", [face(2)], encounter="e1")
    store.add_samples(jane.person_id, [face(3), face(4)], encounter="e2")
    assert [(one.person, one.samples, one.enrolled) for one in store.undo()] == [(jane, 2, False)]
    assert (count(store, jane), store.count()) == (1, 2)
    assert store.undo()[0].enrolled
    assert store.people() == (jane,)
    with pytest.raises(InputError, match="nothing from any encounter"):
        store.undo()


def test_the_latest_encounter_may_have_added_a_name_alone(store):
    store.add("Jane", "Miller", [face(1)], encounter="e2")
    store.add("Tom", "Baker", [], encounter="e1")
    assert store.undo()[0].person.name == "Tom Baker"


@pytest.mark.parametrize("how", ["merge", "files"])
def test_undo_spares_someone_who_has_samples_from_elsewhere(store, how):
    met = store.add("Jane", "Miller", [face(1)], encounter="e1")
    if how == "merge":
        store.merge(met.person_id, store.add("Jayne", "", [face(2)]).person_id)
    else:
        store.add_samples(met.person_id, [face(2)], consent=["face"], encounter="e2")
    store.undo("e1")
    assert np.array_equal(store.templates_of(met.person_id, "face-hash"), [face(2).vector])


def test_a_rebuild_shows_progress_and_resumes_after_an_interruption(store):
    for number in range(10):
        store.add(f"P{number}", "", [face(10 * number + i, side=8) for i in range(10)])

    def interrupted(samples, _description):
        assert len(samples) == 100
        yield from samples[: 2 * BATCH + 5]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.gallery([HashEncoder(key="new")], interrupted)
    gallery = store.gallery([encoder := HashEncoder(key="new")])
    assert encoder.calls == 100 - 2 * BATCH
    old = store.read_gallery(["face-hash"]).templates["face-hash"]
    assert np.array_equal(gallery.templates["new"].vectors, old.vectors)
    assert np.array_equal(gallery.templates["new"].owners, old.owners)


def test_a_template_for_someone_forgotten_meanwhile_is_dropped(store):
    jane = store.add("Jane", "Miller", [face(1)])
    [lent] = store.missing("face", "new")
    store.forget(jane.person_id)
    store.add("Tom", "Baker", [face(2)])
    store.put_templates("new", {lent.sample_id: face(1).vector})
    assert store.count_missing("face", "new") == 1


def test_only_the_owner_can_read_the_store_and_its_journal(store):
    mask = os.umask(0)
    try:
        store.add("Jane", "Miller", [face(1)])
        assert stat.S_IMODE(store.path.parent.stat().st_mode) == 0o700
        assert stat.S_IMODE(store.path.stat().st_mode) == 0o600
        store.path.chmod(0o644)  # As after a careless copy.
        with store.database.writing() as connection:
            connection.execute("DELETE FROM people")
            modes = [stat.S_IMODE(file.stat().st_mode) for file in store.path.parent.iterdir()]
    finally:
        os.umask(mask)
    assert modes == [0o600, 0o600]


def test_nothing_of_a_forgotten_person_is_left_in_any_file(store, monkeypatch):
    monkeypatch.setattr(database, "_SETTINGS", database._SETTINGS.replace("EXTRA", "OFF"))
    draw, people = random.Random(0), {}

    def name():
        return draw.randbytes(draw.randint(8, 40)).hex()

    def traces(first_name, samples):
        pieces = [bytes(memoryview(s.vector)) for s in samples] + [
            s.data.tobytes() for s in samples
        ]
        return [first_name.encode()[:12], *(piece[:12] for piece in pieces)]

    erased = []
    for number in range(60):
        samples = [
            face(3 * number + i, side=draw.randint(3, 30)) for i in range(draw.randint(0, 2))
        ]
        person = store.add(name(), "", samples)
        people[person.person_id] = traces(person.name, samples)
        if number % 3 == 0:
            renamed = store.rename(draw.choice(list(people)), name())
            erased.append(people[renamed.person_id][0])
            people[renamed.person_id][0] = renamed.name.encode()[:12]
    for person_id in draw.sample(list(people), 40):
        store.forget(person_id)
        erased += people.pop(person_id)
    assert list(store.path.parent.iterdir()) == [store.path]
    contents = store.path.read_bytes()
    assert [trace for trace in erased if trace in contents] == []
    kept = [trace for own in people.values() for trace in own]
    assert sum(trace in contents for trace in kept) > 0.95 * len(kept)  # A few span two pages.


def test_no_copy_of_a_row_survives_being_moved_between_pages(store):
    """Without the schema's padding, `secure_delete` alone leaves a few of these names."""
    draw = random.Random(0)
    names = {f"p{number}": draw.randbytes(draw.randint(8, 40)).hex() for number in range(12_000)}
    gone = draw.sample(list(names), 10_000)
    with store.database.writing() as connection:
        connection.executemany(
            """INSERT INTO people (person_id, first_name, last_name, checksum, typed,
            face_consent, voice_consent) VALUES (?, '<' || ?, '', 0, 0, 0, 0)""",
            names.items(),
        )
        connection.executemany("DELETE FROM people WHERE person_id = ?", zip(gone))
    left = {match.decode() for match in re.findall(b"<([0-9a-f]{12})", store.path.read_bytes())}
    assert len(left) > 1900
    assert left.isdisjoint(names[person_id][:12] for person_id in gone)


@pytest.mark.parametrize("put_in_place", [shutil.copy2, shutil.move])
@pytest.mark.parametrize("changes", [1, 2])
def test_the_revision_grows_when_another_store_takes_the_place(tmp_path, put_in_place, changes):
    store, other = Store(tmp_path / "people.db"), Store(tmp_path / "other.db")
    for number in range(changes):
        other.add(f"New{number}", "", [])
    for number in range(2):
        store.add(f"Old{number}", "", [])
    before = store.revision()
    put_in_place(other.path, store.path)
    assert store.revision() == store.read_gallery().revision == before + 1


def test_a_transaction_is_one_change_or_none(tmp_path):
    store = Store(tmp_path / "people.db")
    with store.transaction():
        store.rename(store.add("Jane", "", []).person_id, "Janet")
    with pytest.raises(InputError), store.transaction():  # noqa: PT012
        store.add("Tom", "", [])
        store.forget("nobody")
    assert ([person.name for person in store.people()], store.revision()) == (["Janet"], 1)
