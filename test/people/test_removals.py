import pytest
from made_up import samples_of

from personid_ros.cli.main import main
from personid_ros.people.removals import Removals
from personid_ros.people.store import Store
from personid_ros.people.transfer import export_people, import_people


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


def test_a_record_without_samples_is_followed_through_merges_by_the_command_line(store):
    store.add("Di", "", [])
    removals, before = Removals(store), ids(store)
    for names in (("Bo", "Di"), ("Ann", "Bo")):
        assert main(["people", "merge", *names, "-y", "--store", str(store.path)]) == 0
    assert set(digest(removals)) == {("merged", before[one], before["Ann"]) for one in ("Bo", "Di")}


def test_forgetting_a_person_erases_the_ids_that_were_merged_into_them(store):
    removals, before = Removals(store), ids(store)
    store.forget(store.merge(before["Ann"], before["Bo"]).person_id)
    assert set(digest(removals)) == {("forgotten", before[one], "") for one in ("Ann", "Bo")}
    assert before["Bo"].encode() not in store.path.read_bytes()


def test_a_merged_record_that_is_imported_again_can_be_forgotten(store, tmp_path):
    before = ids(store)
    export_people(store, tmp_path / "export.db", [store.person(before["Bo"])])
    store.merge(before["Ann"], before["Bo"])
    import_people(store, tmp_path / "export.db")
    removals = Removals(store)
    store.forget(before["Bo"])
    assert digest(removals) == [("forgotten", before["Bo"], "")]
