"""Learning and forgetting through ROS, with the store on a computer that has no models."""

import shutil
import signal
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from live_graph import Bringup, running
from personid.action import Enroll
from personid.srv import GetGallery
from rclpy.action import ActionClient
from rclpy.serialization import serialize_message

from personid_ros import topics
from personid_ros.core.encoder import unit
from personid_ros.errors import PersonIdError
from personid_ros.nodes.clients.enroll import enroll
from personid_ros.nodes.transport.convert import to_message, to_tensor
from personid_ros.nodes.transport.endpoints import qos_of
from personid_ros.people.sealing import Key
from personid_ros.people.store import Store
from personid_ros.values import DialogueEvent, Sample, Samples


@pytest.fixture(scope="module")
def store(visitors, tmp_path_factory):
    """The samples without their templates, under a name that needs quoting."""
    path = tmp_path_factory.mktemp("copy") / 'Zoë\'s "people": #1 $(x) \\.db'
    shutil.copy(visitors.store.path, path)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("DELETE FROM templates")
    return Store(path)


@pytest.fixture(scope="module")
def graph(store, visitors):
    others = "face_id,voice_id,face_sequence,voice_sequence,multimodal_fusion,user_model"
    with running(ready=False, nodes=others, single_process=True) as robot:
        robot.show(visitors.known[0])
        robot.until(lambda: int(robot.fact("face_id", "image received") or 0) > 5)
        robot.without_people = {user.status for user in robot.answers[1:]}
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("PERSONID_MODEL_DIR")
            people = Bringup({"nodes": "people", "namespace": robot.namespace, "store": store.path})
        with people as robot.people:
            robot.client.wait_until_ready(120.0)
            yield robot


@pytest.fixture
def robot(graph):
    graph.clear()
    return graph


def id_of(robot, name):
    people = robot.client.call("list_people").people
    return next(person.person_id for person in people if person.first_name == name)


def test_nobody_is_called_a_stranger_before_the_gallery_has_come(robot):
    assert robot.without_people == {"nobody"}


def test_the_id_nodes_build_missing_templates_and_the_store_keeps_them(robot, visitors, store):
    robot.show(visitors.known[0])
    robot.until_named("Ada")
    with closing(sqlite3.connect(store.path)) as connection:
        counts = [connection.execute(f"SELECT count(*) FROM {t}") for t in ("samples", "templates")]
        assert counts[0].fetchone() == counts[1].fetchone()


def test_a_stranger_is_learned_renamed_and_undone(robot, visitors):
    robot.show(visitors.strangers[0])
    robot.until(lambda: robot.user.status == "unknown")
    person = enroll(robot.client, "Nina", "Novak", consent=["face"], timeout=2.0)
    assert (person.name, person.has_face, person.has_voice) == ("Nina Novak", True, False)
    robot.until_named("Nina")
    robot.client.call("rename_person", person_id=person.person_id, first_name="Nela")
    robot.until_named("Nela")
    assert [each.first_name for each in robot.client.call("undo_learning").people] == ["Nela"]
    robot.until(lambda: robot.user.status == "unknown")


def test_an_enrolment_gives_advice_and_can_be_cancelled(robot, visitors, store):
    robot.show(visitors.strangers[1])
    robot.until(lambda: robot.user.status == "unknown")
    action, advice = ActionClient(robot.node, Enroll, "enroll"), []
    robot.until(action.server_is_ready)
    goal = Enroll.Goal(first_name="Otto", timeout=300.0)
    sent = action.send_goal_async(goal, lambda news: advice.extend(news.feedback.advice))
    robot.until(lambda: sent.done() and "keep_talking" in advice)
    outcome = sent.result().get_result_async()
    sent.result().cancel_goal_async()
    robot.until(outcome.done)
    action.destroy()
    assert outcome.result().status == GoalStatus.STATUS_CANCELED
    assert "Otto" not in [person.name for person in store.people()]


def test_bad_requests_are_refused_with_the_reason(robot):
    with pytest.raises(PersonIdError, match="nobody with that ID"):
        robot.client.call("forget_person", person_id="p0")
    with pytest.raises(PersonIdError, match="name"):
        robot.client.call("rename_person", person_id=id_of(robot, "Ada"))
    with pytest.raises(PersonIdError, match="modality"):
        robot.client.call("get_gallery", encoder="k", modality="gait")
    with pytest.raises(PersonIdError, match="timeout"):
        enroll(robot.client, "Otto", timeout=1e6)
    with pytest.raises(PersonIdError, match="nobody"):
        enroll(robot.client, "Otto")


def test_a_program_without_the_key_gets_no_sample_and_plants_no_template(robot, store):
    before, vector = store.revision(), to_tensor(face_vector := np.ones(129, np.float32))
    asking = {"encoder": "made-up", "modality": "face"}
    proof = to_tensor(Key().seal(np.empty(0), "proof", "made-up"))
    for more in ({}, {"proof": proof}):
        assert not robot.request(GetGallery, "get_gallery", **asking, **more).samples
    for planted in (vector, to_tensor(Key().seal(face_vector, "template", "made-up", 1))):
        with pytest.raises(PersonIdError, match="not sealed"):
            robot.client.call("get_gallery", **asking, sample_ids=[1], vectors=[planted])
    assert store.revision() == before


def test_live_samples_can_be_neither_read_nor_forged(robot, visitors, store):
    heard = robot.collect(topics.SAMPLES)
    robot.show(visitors.strangers[2])
    robot.until(lambda: robot.user.status == "unknown")
    vector = unit(np.ones(129))
    forged = (Sample("face", np.zeros((112, 112, 3), np.uint8), "sface-2021dec-2", vector),)
    message = to_message(Samples(0.0, robot.user.presence.track, forged))
    robot.stream(topics.SAMPLES.name, type(message), lambda _: message, rate=20.0)
    person = enroll(robot.client, "Petra", consent=["face"], timeout=2.0)
    assert (store.templates_of(person.person_id, "sface-2021dec-2") @ vector).max() < 0.9
    said = b"".join(map(serialize_message, heard))
    kept = store.missing("face", "any", limit=1000)
    assert [one for one in heard if one.samples and one != message]
    assert not [one for one in kept if one.data[56].tobytes() in said]
    store.forget(person.person_id)
    robot.until(lambda: robot.fact("user_model", "enrolled") == str(store.count()))


def events_of(robot):
    events = []

    def note(message):
        events.append((message.value.kind, message.value.former_id, message.value.person.person_id))

    robot.client.subscribe(topics.EVENTS, note)
    robot.client.wait(1.0)  # for both publishers to match
    return events


def test_merged_people_are_one(robot, visitors):
    keep, merge = id_of(robot, "Imani"), id_of(robot, "Keziah")
    events = events_of(robot)
    robot.client.call("merge_people", keep_id=keep, merge_id=merge)
    robot.until(lambda: ("merged", merge, keep) in events)
    robot.show(visitors.known[10])
    robot.until_named("Imani")


@pytest.mark.parametrize(("number", "by_service"), [(2, True), (3, False)])
def test_someone_in_view_is_forgotten_everywhere(robot, visitors, store, number, by_service):
    name, events = visitors.known[number].name, events_of(robot)
    robot.show(visitors.known[number])
    robot.until_named(name)
    robot.client.publish(topics.DIALOGUE(DialogueEvent(0.0, "spoken", name)))
    person_id, track = robot.user.person_id, robot.user.presence.track
    if by_service:
        robot.client.call("forget_person", person_id=person_id)
    else:
        store.forget(person_id)
    robot.until(lambda: robot.user.status == "unknown" and robot.user.presence.track != track)
    robot.until(lambda: ("forgotten", person_id, "") in events)

    watched = (topics.USER, topics.PEOPLE, topics.FACE_SINGLE, topics.MULTIMODAL)
    heard = [robot.collect(topic, qos=qos_of(topic)) for topic in watched]
    robot.until(lambda: all(heard))
    said = b"".join(serialize_message(message) for messages in heard for message in messages)
    files = b"".join(path.read_bytes() for path in store.path.parent.iterdir())
    for place in (said, files):
        assert name.encode() not in place
        assert person_id.encode() not in place


def test_a_store_of_the_same_revision_takes_the_old_ones_place(robot, visitors, store, tmp_path):
    robot.show(visitors.known[0])
    robot.until_named("Ada")
    other = shutil.copy(store.path, tmp_path / "other.db")
    with closing(sqlite3.connect(other)) as connection:
        connection.execute("PRAGMA foreign_keys = ON")
        with connection:
            connection.execute("DELETE FROM people WHERE first_name = 'Ada'")
    other.replace(store.path)
    robot.until(lambda: robot.user.status == "unknown")


def test_sigterm_just_after_an_enrolment_keeps_the_person(robot, store):
    enroll(robot.client, "Quentin", consent=[])
    assert robot.people.stop(signal.SIGTERM) == robot.bringup.stop(signal.SIGINT) == 0
    assert "Quentin" in [person.name for person in store.people()]
    log = robot.people.log + robot.bringup.log
    assert not [word for word in ("Traceback", "unexpected", "Quentin", "Ada") if word in log]
