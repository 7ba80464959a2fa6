import pytest
from made_up import samples_of

from personid_ros.cli.main import main
from personid_ros.people.removals import Removals
from personid_ros.people.store import Store


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "people.db")
    for number, name in enumerate(("Ann", "Bo", "Cy")):
        store.add(name, "", samples_of(number))
    return store


def ids(store):
    return {person.name: person.person_id for person in store.people()}


def digest(removals):
    return [(one.kind, one.former_id, one.person.person_id) for one in removals.events(1.0)]


def test_changes_by_the_command_line_are_announced_once(store):
    removals, before = Removals(store), ids(store)
    assert main(["people", "merge", "Ann", "Bo", "-y", "--store", str(store.path)]) == 0
    assert digest(removals) == [("merged", before["Bo"], before["Ann"])]
    assert main(["people", "forget", "Cy", "-y", "--store", str(store.path)]) == 0
    assert digest(removals) == [("forgotten", before["Cy"], "")]
    assert digest(removals) == []


def test_a_forgotten_person_is_not_taken_for_merged_into_the_next_to_get_a_sample(store):
    removals, before = Removals(store), ids(store)
    store.forget(before["Cy"])
    store.add_samples(before["Ann"], samples_of(9))
    assert digest(removals) == [("forgotten", before["Cy"], "")]


def test_a_merge_of_a_name_alone_is_known_if_it_is_noted(store):
    named = store.add("Di", "", [])
    removals = Removals(store)
    removals.note_merge(named.person_id, kept := store.merge(ids(store)["Ann"], named.person_id))
    assert digest(removals) == [("merged", named.person_id, kept.person_id)]
