from dataclasses import replace

import cv2
import numpy as np
import pytest
from made_up import HashEncoder, face, speech

from personid_ros.core.encoder import unit
from personid_ros.people.read_only import gallery_of
from personid_ros.people.review import Reviewer
from personid_ros.people.samples import remove_sample
from personid_ros.people.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "people.db")


def of(who, *samples):
    """Give made-up samples templates that are much alike for the same `who`."""
    centre = unit(np.random.default_rng(who).normal(size=64))
    return [replace(sample, vector=unit(centre + 0.3 * sample.vector)) for sample in samples]


def faces(who, *seeds):
    return of(who, *map(face, seeds))


def review(store):
    people = {person.person_id: person for person in store.people()}
    found = Reviewer(store, HashEncoder).review()
    return [(people[one.person_id].name, one.sentence(people), one.sample_id) for one in found]


def test_sound_enrolments_a_name_alone_and_two_namesakes_raise_nothing(store):
    assert review(store) == []
    store.add("Jane", "", faces(1, 1, 2, 3) + of(1, speech(1, 2.0)))
    store.add("Jane", "", faces(2, 4))
    store.add("Cher", "", [])
    assert review(store) == []


def test_one_face_under_two_names_and_one_name_twice_are_duplicates(store):
    store.add("Jane", "", faces(1, 1, 2))
    store.add("{Jayne}", "", faces(1, 3))
    store.add("Tom", "", faces(2, 4))
    store.add("tom", "", of(2, speech(1, 2.0)))
    assert sorted(found[:2] for found in review(store)) == [
        ("Jane", "May be the same person as {Jayne}, going by the face."),
        ("Tom", "May be the same person as tom, going by the name."),
        ("tom", "May be the same person as Tom, going by the name."),
        ("{Jayne}", "May be the same person as Jane, going by the face."),
    ]


@pytest.mark.parametrize(("who", "like"), [(2, "Tom"), (3, "someone else")])
def test_a_wrong_photo_is_singled_out_until_it_is_removed(store, who, like):
    jane = store.add("Jane", "", faces(who, 9) + faces(1, 1, 2))
    store.add("Tom", "", faces(2, 4, 5))
    assert review(store) == [("Jane", f"One face looks like {like}.", 1)]
    remove_sample(store, jane.person_id, 1)
    assert review(store) == []
    assert face(9).data[50].tobytes() not in store.path.read_bytes()


def test_poor_enrolments(store):
    dark = replace(face(1), data=face(1).data // 32)
    blurred = replace(face(2), data=cv2.GaussianBlur(face(2).data, (0, 0), 8))
    store.add("Poor", "", of(1, dark, blurred))
    store.add("Saved", "", of(2, dark, face(3)))
    store.add("Brief", "", [speech(1, 1.0)])
    store.add("Empty", "", [], consent=["face"])
    assert [(name, sentence.partition(".")[0]) for name, sentence, _ in review(store)] == [
        ("Poor", "Every stored face is too blurred or dark to recognise"),
        ("Brief", "Too little speech is stored to know the voice"),
        ("Empty", "No face or speech is left"),
    ]


def test_missing_templates_are_built_once_in_memory_and_equal_the_stored_ones(store):
    jane = store.add("Jane", "", [face(1)])
    store.add("Tom", "", [face(2)])
    store.add_samples(jane.person_id, [face(3)])
    before, encoder = store.path.read_bytes(), HashEncoder(key="new")
    reviewer = Reviewer(store, lambda _: encoder)
    assert reviewer.review() == reviewer.review()
    assert encoder.calls == 3
    unsaved = gallery_of(store, [encoder]).templates["new"]
    assert store.path.read_bytes() == before
    saved = store.gallery([encoder]).templates["new"]
    assert unsaved.owners.tolist() == saved.owners.tolist() == [0, 0, 1]
    assert np.array_equal(unsaved.vectors, saved.vectors)
