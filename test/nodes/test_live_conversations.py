"""Conversations composed of real talking clips, through one graph over DDS."""

from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import pytest
from live_graph import running
from personid.action import Enroll
from rclpy.action import ActionClient
from std_msgs.msg import String

from personid_ros import topics
from personid_ros.evaluation.simulation import clips
from personid_ros.evaluation.simulation.audio import read_ambience
from personid_ros.evaluation.simulation.conversations import (
    NEAR,
    PLOTS,
    QUIET,
    Conversation,
    Cue,
    compose,
)
from personid_ros.evaluation.simulation.images import Camera, Figure
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.photo import faces_in
from personid_ros.nodes.clients.player import Player
from personid_ros.people.store import Store
from personid_ros.values import SURELY_SPOKE
from personid_ros.voice.backends import load_voice_encoder
from personid_ros.voice.options import VoiceOptions
from personid_ros.voice.recording import speech_in

RATE = 15.0
LEFT, RIGHT = 0.27, 0.73
HEARD = topics.UTTERANCES, topics.PEOPLE, topics.EVENTS, topics.DIALOGUE


@pytest.fixture(scope="module")
def encoders(models):
    face = load_face_encoder(FaceOptions(face_backend="neural"))
    return face, load_voice_encoder(VoiceOptions(voice_backend="neural"))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("conversations") / "people.db")


@pytest.fixture(scope="module")
def graph(models, store):
    with running(store=store.path, transcript_topic="/asr/text") as robot:
        yield robot


@pytest.fixture
def robot(graph):
    graph.clear()
    return graph


@pytest.fixture
def read(shared, encoders, monkeypatch):
    monkeypatch.setattr(clips, "_MOST_CLIPS", 8)
    folder = shared / "data/audiovisual/talking"
    return lambda *names: [clips.read_talker(folder / name, encoders[0]) for name in names]


def on(topic, heard):
    return [value for each, value in heard if each is topic]


def last_revised(heard):
    return list({one.id: one for one in on(topics.UTTERANCES, heard)}.values())


def cue_of(utterance, cues):
    return max(
        cues, key=lambda cue: min(cue.end, utterance.stamp) - max(cue.start, utterance.start)
    )


def test_each_utterance_of_two_people_gets_its_speaker(robot, read, encoders, store):
    talkers, rng = read("lrs3-17", "voxceleb2-03"), np.random.default_rng(0)
    for one in talkers:
        face = faces_in(encoders[0], one.photo, limit=1)[0].sample
        store.add(one.name, "", [face, *speech_in(encoders[1], one.enrolled)])
    robot.until(lambda: robot.fact("user_model", "enrolled") == str(store.count()))
    talk = compose(PLOTS["two"], talkers, rng)
    visit = Visit(talk.seconds, talk.camera(NEAR, rng), talk.audio(QUIET, read_ambience(), rng))

    utterances = last_revised(Player(robot.client, HEARD).play(visit.messages(rate=RATE)))

    cues = [cue_of(one, talk.cues) for one in utterances]
    assert set(cues) == set(talk.cues)
    assert [one.speaker.name for one in utterances] == [cue.talker.name for cue in cues], utterances
    assert [talk.at(one.speaker.presence.box) for one in utterances] == [c.talker for c in cues]
    assert min(one.certainty for one in utterances) >= SURELY_SPOKE
    assert abs(float(robot.fact("multimodal_fusion", "av_offset (s)").split()[0])) < 0.3


def two_guests(left, right):
    """They take turns, and the second turn of each is cut into. Then they change places."""
    cues, start = [], 1.5
    lines = zip(left.lines, right.lines, strict=False)
    for line, pause in zip(chain(*lines), (1, 1, -0.4, -0.4, 1, 1, 1, 1, 1, 1), strict=True):
        cues.append(Cue(start, left if line in left.lines else right, line))
        start = cues[-1].end + pause
    talk, rng = Conversation(tuple(cues), {left: LEFT, right: RIGHT}), np.random.default_rng(0)
    swap, end, figures = talk.seconds + 5, talk.seconds + 12, []
    for talker, here, there in ((left, LEFT, RIGHT), (right, RIGHT, LEFT)):
        figure = Figure(talker.listening(0), 120, 0.5, swap, acting=partial(talk.head, talker))
        figures += [
            replace(figure, places=(here, here)),
            replace(figure, start=swap, end=end, places=(here, there)),
        ]
    audio = np.pad(talk.audio(QUIET, read_ambience(), rng), (0, 12 * 16_000))
    return talk, Visit(end, Camera(figures, NEAR, rng), audio)


def test_two_strangers_give_their_names_are_enrolled_swap_places_and_are_greeted(
    robot, read, encoders, store
):
    peter, simon = read("grid-01", "grid-05")
    talk, visit = two_guests(peter, simon)
    recogniser = robot.node.create_publisher(String, "/asr/text", 10)
    action, goals = ActionClient(robot.node, Enroll, "enroll"), []
    robot.until(lambda: recogniser.get_subscription_count() and action.server_is_ready())
    # The clips say other words: these are what a recogniser is made to have heard in them.
    sentences = ["Hello, my name is Peter Novak.", "I'm Simon Baker, I'm here with Peter Novak."]

    def enrol(*name):
        goal = Enroll.Goal(first_name=name[0], last_name=name[1], timeout=1.0)
        action.send_goal_async(goal).add_done_callback(
            lambda sent: goals.append(sent.result().get_result_async())
        )

    agenda = [
        (talk.cues[0].end + 0.7, partial(recogniser.publish, String(data=sentences[0]))),
        (talk.cues[1].end + 0.7, partial(recogniser.publish, String(data=sentences[1]))),
        # Simon spoke last, so he is the user.
        (talk.seconds, partial(enrol, "Peter", "Novak")),
        (talk.seconds + 3, partial(enrol, "Simon", "Baker")),
    ]

    def inputs():
        for message in visit.messages(rate=RATE):
            yield message
            if agenda and message.value.stamp >= agenda[0][0]:
                agenda.pop(0)[1]()

    heard = list(Player(robot.client, HEARD).play(inputs(), linger=0.0))

    assert [(one.kind, one.text) for one in on(topics.DIALOGUE, heard)] == [
        ("said", text) for text in sentences
    ]
    said = {one.text: talk.at(one.speaker.presence.box) for one in last_revised(heard) if one.text}
    assert said == dict(zip(sentences, (peter, simon), strict=True))
    results = [goal.result().result for goal in goals]
    assert [(one.success, one.message) for one in results] == [(True, "")] * 2
    own = [
        [faces_in(encoders[0], one.photo, limit=1)[0].sample for one in (peter, simon)],
        [speech_in(encoders[1], one.enrolled)[0] for one in (peter, simon)],
    ]
    for number, result in enumerate(results):
        for samples in own:
            kept = store.templates_of(result.person.person_id, samples[0].encoder)
            nearest = (kept @ np.transpose([one.vector for one in samples])).argmax(axis=1)
            assert set(nearest) == {number}
    last = [one for one in on(topics.PEOPLE, heard) if one.stamp < visit.seconds][-1]
    from_the_left = sorted(last.people, key=lambda one: one.presence.box.x)
    assert [(one.name, one.next_action) for one in from_the_left if one.presence.visible] == [
        ("Simon Baker", "greet"),
        ("Peter Novak", "greet"),
    ]
