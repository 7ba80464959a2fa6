import math
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reception import PEOPLE, Reception, face, voice

from personid_ros import topics
from personid_ros.belief.checks import KINDS
from personid_ros.errors import InputError
from personid_ros.values import TRACK_MEMORY, Gallery, Hypothesis, NBest, Person, Reset


def with_jane():
    return Reception().scene(face("a")).looks_like(jane=12)


def test_an_empty_room_is_announced_once_a_second():
    users = Reception().wait(10).on(topics.USER)
    assert {user.status for user in users} == {"nobody"}
    assert 10 <= len(users) <= 12
    assert max(after.stamp - before.stamp for before, after in pairwise(users)) <= 1


def test_a_face_in_view_is_announced_ten_times_a_second_with_a_slow_camera():
    reception = with_jane()
    reception.published.clear()
    for _ in range(4):
        reception.wait(0.5).scene(face("a"))
    assert len(reception.on(topics.USER)) >= 19


@pytest.mark.parametrize("enrolled", [0, 1, 2])
def test_a_stranger_is_unsure_until_the_first_list_and_then_unknown(enrolled):
    reception = Reception(PEOPLE[:enrolled]).scene(face("a"))
    assert reception.user.status == "unsure"
    assert reception.looks_like().user.status == "unknown"


def test_a_closed_set_has_no_strangers():
    user = Reception(open_set=False).scene(face("a")).looks_like(jane=-2, rest=-9).user
    assert user.unknown_probability == 0


def test_thresholds_of_zero_give_the_papers_likeliest_state():
    reception = Reception(model="bayes-bl", known_threshold=0.0, unknown_threshold=0.0)
    reception.scene(face("a"))
    for confidence, status in ((0.9, "known"), (0.2, "unknown")):
        nbest = NBest(reception.now, "a", (Hypothesis("jane", 0.6),), confidence)
        assert reception.send(reception.model.on_list(nbest)).user.status == status


def test_a_list_replaces_the_last_and_may_come_before_the_scene():
    reception = Reception().looks_like(jane=2).scene(face("a"))
    first = reception.user.probability
    for _ in range(100):
        reception.looks_like(jane=2.1).looks_like(jane=2)
    assert reception.user.probability == first > 0.5


def test_an_older_list_is_ignored_and_a_broken_one_refused():
    reception = with_jane()
    reception.send(reception.model.on_list(NBest(reception.now - 0.2, "a")))
    with pytest.raises(InputError, match="not finite"):
        reception.looks_like(jane=math.nan)
    assert reception.wait(0.2).user.person_id == "jane"


def test_the_status_does_not_flicker_but_a_name_goes_at_once():
    reception = Reception().scene(face("a"))
    assert reception.looks_like(jane=6).user.status == "unsure"
    statuses = {reception.looks_like(jane=value).user.status for value in (8, 8, 6) * 5}
    assert statuses == {"known"}
    user = reception.looks_like(jane=2).user
    assert (user.status, user.person_id, user.first_name, user.last_name) == ("unsure", "", "", "")


def test_everyone_has_a_belief_of_their_own():
    reception = Reception().scene(face("a"), face("b")).looks_like("a").looks_like("b", john=12)
    reception.says("confirmed", "Zoe", "Kruger")
    everyone = reception.on(topics.PEOPLE)[-1].people
    assert [(one.presence.track, one.person_id) for one in everyone] == [
        ("a", "zoe"),
        ("b", "john"),
    ]
    assert everyone[1].name_evidence == pytest.approx(0)


def test_someone_who_resumes_is_greeted_once():
    reception = with_jane().wait(TRACK_MEMORY - 1, scene=())
    assert reception.user.status == "nobody"
    assert reception.scene(face("a")).user.person_id == "jane"
    reception.looks_like(jane=0).looks_like(jane=12).wait(TRACK_MEMORY + 0.2, scene=())
    assert reception.events == [("arrived", "a"), ("identified", "a"), ("left", "a")]
    assert reception.scene(face("a")).user.status == "unsure"


def test_no_evidence_passes_to_whoever_comes_next():
    reception = with_jane().says("confirmed", "Jane", "Miller").scene(face("b"))
    assert (reception.user.status, reception.user.probability) == ("unsure", pytest.approx(0.1))


def test_no_name_stays_when_scenes_stop():
    reception = with_jane().wait(1.2)
    assert reception.user.status == "nobody"
    assert reception.on(topics.PEOPLE)[-1].people == ()


def test_a_scene_from_the_future_keeps_nobody_present():
    reception = with_jane().scene(face("a"), stamp=1e9).wait(1.2)
    assert reception.user.status == "nobody"
    assert reception.user.stamp < 200


def test_a_late_event_goes_to_the_user_at_its_stamp():
    reception = Reception().scene(face("a"), face("b"))
    then = reception.now
    reception.scene(face("b"), face("a")).says("confirmed", "Cher", stamp=then)
    assert [one.person_id for one in reception.on(topics.PEOPLE)[-1].people] == ["", "cher"]


@pytest.mark.parametrize("before", [(), (face("a"),)])
def test_an_event_that_overtakes_its_scene_still_finds_the_user(before):
    reception = Reception().scene(*before).says("confirmed", "Cher", stamp=100.5)
    reception.scene(voice("v"), *before, stamp=100.4)
    people = reception.on(topics.PEOPLE)[-1].people
    assert [one.person_id for one in people] == ["cher", *[""] * len(before)]


def test_names_follow_a_voice_to_its_face_without_a_second_greeting():
    reception = Reception().scene(voice("v")).says("confirmed", "Zoe", "Kruger")
    reception.scene(face("a", voice="v"))
    assert reception.user.person_id == "zoe"
    reception.wait(5, scene=(face("a", voice="v"),))
    assert reception.events == [("arrived", "v"), ("identified", "v")]


def test_a_names_only_encounter_ends_with_silence_or_an_arrival():
    reception = Reception().says("confirmed", "Cher").wait(29, scene=())
    assert reception.user.person_id == "cher"
    assert reception.wait(2).user.status == "nobody"
    assert reception.says("confirmed", "Cher").scene(face("a")).user.status == "unsure"
    assert reception.scene().user.status == "nobody"


def test_end_resets_the_graph_and_ignores_what_was_on_its_way():
    reception = Reception().scene(voice("a")).looks_like(jane=12).says("end")
    (reset,) = reception.on(topics.RESET)
    assert reset.tracks == ()
    assert reception.looks_like(jane=12).scene(voice("a")).user.status == "nobody"
    assert reception.events == [("arrived", "a"), ("identified", "a"), ("left", "a")]
    reception.says("confirmed", "Cher").send(reception.model.on_reset(reset))
    assert reception.wait(1).user.person_id == "cher"


def test_a_reset_of_one_track_spares_the_others():
    reception = Reception().scene(voice("v"), face("a")).looks_like(jane=12)
    reception.send(reception.model.on_reset(Reset(reception.now, ("v",))))
    assert reception.events[-1] == ("left", "v")
    assert reception.scene(face("a")).user.person_id == "jane"


def test_time_may_start_again_after_a_reset():
    reception = with_jane()
    reception.now = 5.0
    reception.send(reception.model.on_reset(Reset(5.0)))
    assert reception.user.status == "nobody"
    user = reception.scene(face("a")).looks_like(john=12).user
    assert (user.person_id, user.stamp) == ("john", 5.01)


def test_a_forgotten_person_is_gone_from_every_output_at_once():
    reception = with_jane().says("confirmed", "Jane", "Miller")
    reception.published.clear()
    reception.send(reception.model.on_gallery(Gallery(2, PEOPLE[3:])))
    assert reception.user.name_evidence == pytest.approx(0)
    reception.wait(5)
    assert reception.events == [("left", "a")]
    assert "jane" not in repr(reception.published).lower()


def test_a_new_person_is_not_called_a_stranger_while_the_gallery_is_on_its_way():
    reception = Reception(PEOPLE[:1]).scene(face("a"))
    nbest = NBest(reception.now, "a", (Hypothesis("tom", 1, 12),), revision=2, face_rest=-8)
    assert reception.send(reception.model.on_list(nbest)).user.status == "unsure"
    gallery = Gallery(2, (PEOPLE[0], Person("tom", "Tom", has_face=True)))
    assert reception.send(reception.model.on_gallery(gallery)).user.first_name == "Tom"


def test_an_event_from_before_the_users_arrival_is_refused():
    with pytest.raises(InputError, match="was the user at a dialogue event's stamp"):
        with_jane().says("rejected", "Jane", stamp=50.0)


tracks = st.sampled_from("abv")
texts = st.sampled_from(["", "Jane", "Miller", "Cher"]) | st.text(max_size=5)
steps = st.one_of(
    st.tuples(
        st.just("scene"), st.lists(st.tuples(tracks, tracks), unique_by=lambda pair: pair[0])
    ),
    st.tuples(st.just("list"), st.tuples(tracks, st.floats(-20, 20))),
    st.tuples(st.just("say"), st.tuples(st.sampled_from(KINDS), texts, texts)),
    st.tuples(st.just("reset"), st.lists(tracks, max_size=2).map(tuple)),
    st.tuples(st.just("gallery"), st.integers(0, len(PEOPLE))),
    st.tuples(st.just("wait"), st.floats(0, 4)),
)


@given(st.lists(steps, max_size=25))
def test_any_order_of_inputs_keeps_the_output_contract(script):
    reception = Reception()
    model = reception.model
    actions = {
        "scene": lambda pairs: reception.scene(*(face(*pair) for pair in pairs)),
        "list": lambda pair: reception.looks_like(pair[0], jane=pair[1]),
        "say": lambda event: reception.says(*event),
        "reset": lambda named: reception.send(model.on_reset(Reset(reception.now, named))),
        "gallery": lambda size: reception.send(model.on_gallery(Gallery(1, PEOPLE[:size]))),
        "wait": reception.wait,
    }
    for action, argument in script:
        with suppress(InputError):
            actions[action](argument)
    reception.wait(31)
    assert reception.user.status == "nobody"
    for user in reception.on(topics.USER):
        assert bool(user.person_id) == bool(user.first_name) == (user.status == "known")
        assert 0 <= user.probability + user.unknown_probability <= 1 + 1e-9
    kinds = [kind for kind, _ in reception.events]
    assert kinds.count("left") <= kinds.count("arrived")
    assert not kinds or kinds[-1] == "left"
