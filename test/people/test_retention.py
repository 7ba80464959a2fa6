import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from made_up import face

from personid_ros.errors import InputError, StoreError
from personid_ros.people import days
from personid_ros.people.directory import entries_in, search
from personid_ros.people.retention import Retention, overdue, prune
from personid_ros.people.store import Store
from personid_ros.people.transfer import export_people, import_people
from personid_ros.values import People, Presence, UserId

START = date(2030, 1, 1)


@pytest.fixture
def on_day(monkeypatch):
    def turn_to(number):
        monkeypatch.setattr(days, "today", lambda: START + timedelta(number))
        return days.today()

    turn_to(0)
    return turn_to


@pytest.fixture
def store(tmp_path, on_day):
    store = Store(tmp_path / "people.db")
    store.zoe, store.tom = (
        store.add(*name, [face(len(name[1]))]).person_id
        for name in (("Zoë", "Krüger"), ("Tom", "Baker"))
    )
    return store


def names(entries):
    return [entry.person.first_name for entry in entries]


def last_seen(store):
    return [entry.last_seen for entry in entries_in(store)]


def present(person_id, status="known", *, still=False):
    return People(0.0, (UserId(0.0, status, person_id, presence=Presence("f1", still=still)),))


@pytest.fixture
def run_on(store, on_day):
    def start_the_node(numbers, visitor=None, after_days=30):
        for number in numbers:
            on_day(number)
            retention = Retention(store, after_days)
            if visitor:
                retention.on_people(present(visitor))
            retention.tick()
        return names(entries_in(store))

    return start_the_node


def test_only_the_last_day_is_kept_and_it_is_written_once(store, on_day):
    retention, revision = Retention(store, 0), store.revision()
    for number in (3, 4):
        day = on_day(number)
        retention.on_people(present(store.zoe))
        retention.on_people(present(store.tom, "unsure"))
        retention.on_people(present(store.tom, still=True))
        retention.tick()
        written = store.database.signature()
        retention.on_people(present(store.zoe))
        retention.tick()
        assert (last_seen(store), store.database.signature()) == ([day, None], written)
    assert b"2030-01-04" not in store.path.read_bytes()
    assert store.revision() == revision  # or each node would fetch the gallery again
    Store(store.path).rename(store.tom, "Thomas")
    assert store.revision() > revision


@pytest.mark.parametrize(("after_days", "left"), [(0, ["Zoë", "Tom"]), (30, ["Zoë"])])
def test_those_who_no_longer_come_are_erased_when_the_day_turns(store, on_day, after_days, left):
    retention = Retention(store, after_days)
    for number in range(30):
        on_day(number)
        retention.tick()
    on_day(30)
    retention.on_people(present(store.zoe))
    retention.tick()
    assert store.count() == 2
    on_day(31)
    retention.tick()
    assert names(entries_in(store)) == left
    assert (b"Baker" in store.path.read_bytes()) == ("Tom" in left)


def test_nobody_is_pruned_while_a_visit_waits_to_be_written(store, on_day, run_on):
    run_on(range(31))
    retention = Retention(store, 30)
    on_day(31)
    retention.on_people(present(store.zoe))
    with closing(sqlite3.connect(store.path, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked"):
            retention.tick()
    retention.tick()
    assert names(entries_in(store)) == ["Zoë"]


@pytest.mark.parametrize("earlier", [[], range(10)])
@pytest.mark.parametrize("jump", [25, 4000])
def test_a_clock_that_jumps_ahead_erases_nobody(store, run_on, earlier, jump):
    revision = store.revision()
    run_on(earlier)
    # Neither a visit nor a restart makes the new date true.
    assert run_on([10 + jump, 10 + jump, 11 + jump], store.zoe) == ["Zoë", "Tom"]
    assert run_on([12, 13]) == ["Zoë", "Tom"]
    assert store.revision() == revision


def test_absence_goes_on_counting_after_a_long_break(store, run_on):
    run_on(range(11))
    assert run_on(range(400, 420), store.zoe) == ["Zoë", "Tom"]
    assert run_on([420]) == ["Zoë"]


def test_short_breaks_count_in_full_unless_they_outlast_the_period(store, run_on):
    assert run_on([5], after_days=3) == ["Zoë", "Tom"]
    assert run_on([12, 19, 26, 33, 34], store.zoe) == ["Zoë", "Tom"]
    assert run_on([35]) == ["Zoë"]


def test_someone_enrolled_before_the_clock_was_corrected_gets_the_whole_period(store, run_on):
    run_on(range(20), store.zoe)
    run_on([-3000])
    store.add("Cher", "", [])
    assert run_on(range(20, 50), store.zoe) == ["Zoë", "Cher"]
    assert run_on([50, 51]) == ["Zoë"]


def test_absence_from_before_the_first_run_counts(store, on_day, run_on):
    on_day(30)
    store.mark_seen([store.zoe])
    assert run_on([31]) == ["Zoë"]


def test_no_store_is_made_to_count_the_days(tmp_path):
    Retention(Store(tmp_path / "people.db"), 30).tick()
    assert not list(tmp_path.iterdir())


def test_only_those_who_were_listed_and_are_still_away_are_pruned(store, on_day):
    store.add("Cher", "", [])
    on_day(40)
    store.mark_seen([store.zoe])
    assert names(prune(store, 30, [store.zoe, store.tom])) == ["Tom"]
    assert names(entries_in(store)) == ["Zoë", "Cher"]
    with pytest.raises(InputError, match="from 1 to"):
        overdue(store, 0)


def test_a_clock_that_is_behind_or_unset_costs_nobody_their_place(store, on_day):
    day = on_day(100)
    store.mark_seen([store.zoe, store.tom])
    for number in (50, (date(1970, 1, 1) - START).days):
        on_day(number)
        store.mark_seen([store.zoe])
    store.add("Cher", "", [])
    on_day(101)
    assert (overdue(store, 1), last_seen(store)) == ([], [day, day, None])


def test_new_files_and_a_merge_count_for_the_person(store, on_day):
    on_day(20)
    store.add_samples(store.zoe, [face(50)], consent=["face"])
    on_day(40)
    assert names(overdue(store, 30)) == ["Tom"]
    store.mark_seen([store.zoe])
    store.merge(store.tom, store.zoe)
    assert (overdue(store, 30), last_seen(store)) == ([], [on_day(40)])


def test_the_day_travels_with_an_export_and_an_old_export_is_not_pruned(store, on_day, tmp_path):
    store.mark_seen([store.zoe])
    export_people(store, tmp_path / "export.db", store.people())
    on_day(400)
    import_people(other := Store(tmp_path / "other.db"), tmp_path / "export.db")
    assert (last_seen(other), overdue(other, 30)) == ([START, None], [])


@pytest.mark.parametrize(
    ("words", "order", "expected"),
    [
        ("", "name", ["Ann", "Tom", "Zoë"]),
        ("", "recent", ["Zoë", "Ann", "Tom"]),
        ("", "absent", ["Tom", "Ann", "Zoë"]),
        ("", "newest", ["Ann", "Tom", "Zoë"]),
        ("KRUGER zo", "name", ["Zoë"]),
        ("%", "name", []),
    ],
)
def test_search_and_sort(store, on_day, words, order, expected):
    on_day(5)
    store.add("Ann", "Lee", [])
    on_day(9)
    store.mark_seen([store.zoe])
    assert names(search(entries_in(store), words, order)) == expected
