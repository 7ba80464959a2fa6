"""The whole chain: a bag, separate node processes over DDS, and a subscriber."""

from itertools import chain

import numpy as np
from live_graph import running

from personid_ros import topics
from personid_ros.evaluation.simulation.images import Camera, Look
from personid_ros.evaluation.simulation.visits import Visit
from personid_ros.graph.nodes import CORE
from personid_ros.nodes.clients.player import Player
from personid_ros.offline.bags import read_bag, write_bag
from personid_ros.offline.replay import load_pipeline, replay
from personid_ros.values import SAMPLE_RATE

START, VISIT, GAP = 1000.0, 3.2, 0.5


def staged(order):
    wall = Camera([], Look(), np.random.default_rng(0))
    empty = Visit(GAP, wall, np.zeros(round(GAP * SAMPLE_RATE), np.float32))
    for number, visitor in enumerate(order):
        start = START + number * (VISIT + GAP)
        yield from visitor.visit(VISIT, seed=number).messages(start)
        yield from empty.messages(start + VISIT)


def last_words(messages, visits):
    users = [value for topic, value in messages if topic is topics.USER]
    ends = [START + number * (VISIT + GAP) + VISIT for number in range(visits)]
    last = [[user for user in users if end - 1 < user.stamp < end][-1] for end in ends]
    return [user.first_name or user.status for user in last]


def test_visits_end_right_live_and_offline(visitors, tmp_path):
    order = list(chain(*zip(visitors.known, visitors.strangers, strict=True)))
    assert len(order) == 24
    bag = tmp_path / "visits"
    write_bag(bag, staged(order))
    with running(store=visitors.store.path, ready=False) as robot:
        robot.until(lambda: robot.client.status.nodes)
        # The bag starts while the nodes are still coming up.
        live = list(Player(robot.client).play(message for _, message in read_bag(bag)))
        assert robot.bringup.nodes.keys() == set(CORE)
        sent = str(round(24 * (VISIT + GAP) * 10))
        robot.until(lambda: robot.fact("voice_id", "audio received") == sent)
        robot.until(lambda: robot.fact("face_id", "image received") == sent)
    offline = replay(read_bag(bag), load_pipeline(visitors.store))

    answers = last_words(live, 24)
    assert last_words(offline, 24) == answers
    assert answers == [visitor.name or "unknown" for visitor in order]
