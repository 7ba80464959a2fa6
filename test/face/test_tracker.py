"""Identity stays with the person, through the whole graph."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from players import Robot

from personid_ros import topics
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.tracker import Tracker
from personid_ros.values import DialogueEvent, SampleRequest

pytestmark = pytest.mark.usefixtures("neural")


@pytest.mark.parametrize("rate", [10, 30])
@pytest.mark.parametrize(("newcomer", "answer"), [(1, "p1"), (5, "unknown")])
def test_a_swap_in_the_same_spot_ends_the_old_name_within_half_a_second(
    shared, newcomer, answer, rate
):
    robot = Robot(shared)
    figures = [robot.figure(0, end=3.0), robot.figure(newcomer, start=3.0)]
    robot.play(robot.visit(4, figures).messages(rate=rate))
    assert (robot.users(end=3), robot.users(3.5)) == ({"p0"}, {answer})
    assert [one.person_id or one.status for one in robot.on(topics.PEOPLE)[-1].people] == [answer]
    assert len(robot.face_tracks()) == 2


@pytest.mark.parametrize("moves", [True, False])
def test_whoever_is_swapped_in_is_known_to_move_when_their_track_starts(shared, moves):
    robot = Robot(shared)
    before = robot.visit(2, [robot.figure(5)]).messages()
    after = robot.visit(1, [robot.figure(0)], sway=float(moves)).messages(2)
    robot.play([*before, *after])
    old = robot.on(topics.FACE_TRACKS)[0].faces[0].track
    new = [face for one in robot.on(topics.FACE_TRACKS) for face in one.faces if face.track != old]
    assert {face.still for face in new} == {not moves}


def blurred(_, pixels):
    return cv2.blur(pixels, (31, 3))


def turned(_, pixels):
    corners = np.float32([[220, 140], [420, 140], [420, 340], [220, 340]])
    skewed = np.float32([[265, 125], [385, 160], [385, 320], [265, 355]])
    return cv2.warpPerspective(pixels, cv2.getPerspectiveTransform(corners, skewed), (640, 480))


TROUBLES = {
    "a second of occlusion": lambda t, p: np.full_like(p, 90) if 1 <= t < 2 else p,
    "the robot's head jerks": lambda t, p: np.roll(p, 200, axis=1) if t >= 1 else p,
    "the robot's head pans": lambda t, p: np.roll(p, round(150 * np.sin(3 * t)), axis=1),
    "every third frame blurred": lambda t, p: blurred(t, p) if round(10 * t) % 3 == 2 else p,
    "every third frame turned": lambda t, p: turned(t, p) if round(10 * t) % 3 == 2 else p,
    "a turned head": lambda t, p: turned(t, p) if 1 <= t < 2.5 else p,
    "the image size changes": lambda t, p: cv2.resize(p, (320, 240)) if t >= 1 else p,
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_a_track_and_its_name_survive(shared, trouble):
    robot = Robot(shared)
    robot.play(robot.visit(3, [robot.figure(0)]).messages(), TROUBLES[trouble])
    assert robot.users() == {"p0"}
    assert len(robot.face_tracks()) == 1


def test_a_track_survives_abrupt_changes_of_pose_and_expression(shared):
    robot = Robot(shared)
    figures = [robot.figure(0, start=n, end=n + 1, photo=n) for n in range(3)]
    robot.play(robot.visit(3, figures).messages())
    assert robot.users() == {"p0"}
    assert len(robot.face_tracks()) == 1


def test_two_people_who_cross_keep_their_names_and_tracks(shared):
    robot = Robot(shared)
    figures = [
        robot.figure(0, end=4, places=(0.25, 0.75), size=110),
        robot.figure(1, end=4, places=(0.75, 0.25), size=110),
    ]
    robot.play(robot.visit(4, figures).messages())
    first, last = (
        sorted(robot.on(topics.PEOPLE, t)[0].people, key=lambda one: one.presence.box.x)
        for t in (0.5, 3.5)
    )
    assert [one.person_id for one in first] == ["p0", "p1"]
    assert [one.person_id for one in last] == ["p1", "p0"]
    assert len(robot.face_tracks()) == 2


@pytest.mark.parametrize("camera_stops", [False, True])
def test_someone_who_leaves_is_dropped_and_their_views_go(shared, camera_stops):
    robot = Robot(shared)
    robot.play(robot.visit(1 if camera_stops else 4, [robot.figure(0, end=1)]).messages())
    (track,) = robot.face_tracks()
    robot.wait_until(7)
    assert (robot.users(end=2.3), robot.users(3.1)) == ({"p0"}, {"nobody"})
    assert robot.pipeline.send(topics.SAMPLE_REQUEST(SampleRequest(7, track))) == []


@pytest.mark.parametrize("company", [False, True])
def test_skipping_work_does_not_miss_a_far_face(shared, company):
    robot = Robot(shared)
    figures = [robot.figure(0, start=2.05, places=(0.8, 0.8), size=35)]
    figures += [robot.figure(5, places=(0.3, 0.3))] * company
    robot.play(robot.visit(3.5, figures).messages())
    assert "p0" in [one.person_id for one in robot.on(topics.PEOPLE, 3.1)[0].people]


def test_a_settled_face_is_seldom_embedded(shared):
    robot = Robot(shared)
    robot.play(robot.visit(8, [robot.figure(0)]).messages(rate=30))
    assert 2 <= len(robot.on(topics.FACE_SINGLE, 3)) <= 8


def test_the_answer_for_a_known_face_waits_for_no_embedding_or_thorough_search(shared):
    backend = load_face_encoder(FaceOptions())
    detect, assess, slow = backend.detect, backend.assess, []
    backend.assess = lambda crop: slow.append("embedding") or assess(crop)
    backend.detect = lambda pixels: slow.extend(["search"] * (len(pixels) > 256)) or detect(pixels)
    robot, tracker = Robot(shared), Tracker(backend, FaceOptions())
    before, after, views = [], [], 0
    for frame in robot.visit(8, [robot.figure(1)]).frames():
        slow.clear()
        seen = tracker.see(frame)
        answered = len(slow)
        tracker.catch_up()
        if frame.stamp > 2:
            before, after = before + slow[:answered], after + slow[answered:]
            views += len(seen.views)
    assert not before
    assert set(after) == {"embedding", "search"}
    assert views == after.count("embedding")


def test_a_steady_face_is_followed_without_the_detector(shared):
    backend = load_face_encoder(FaceOptions())
    detect, calls = backend.detect, []
    backend.detect = lambda pixels: calls.append(pixels.shape) or detect(pixels)
    robot, tracker = Robot(shared), Tracker(backend, FaceOptions())
    frames = list(robot.visit(4, [robot.figure(1, end=4, places=(0.4, 0.6))]).frames())
    for frame in frames:
        (face,) = tracker.see(frame).tracks.faces
        (found,) = detect(frame.decode())
        assert face.visible
        assert found.distance(tracker.detections[face.track]) < 0.08
    assert len(calls) < 0.75 * len(frames)


def test_a_poor_face_gets_more_views_than_a_clear_one_and_so_does_one_being_enrolled(shared):
    def views(size, *, hurried=False):
        robot, count = Robot(shared), 0
        tracker = Tracker(load_face_encoder(FaceOptions()), FaceOptions())
        for frame in robot.visit(5, [robot.figure(1, size=size)]).frames():
            seen = tracker.see(frame)
            count += len(seen.views)
            if hurried and frame.stamp == 2:
                tracker.hurry(seen.tracks.faces[0].track)
        return count

    assert min(views(40), views(140, hurried=True)) >= views(140) + 2


def test_a_speaker_stays_the_user_while_someone_passes_in_front(shared):
    robot = Robot(shared)
    figures = [
        robot.figure(0, end=7, places=(0.25, 0.75), size=110),
        robot.figure(1, end=7, places=(0.75, 0.25), size=110),
    ]
    robot.play(robot.visit(6, figures, [(0, 0.2, 1.7)]).messages())
    assert not all(face.visible for one in robot.on(topics.FACE_TRACKS) for face in one.faces)
    assert robot.users(2.4) == {"p0"}


@pytest.mark.parametrize("slip", [14, np.outer([0, 0, 1, 1, 1], [0, 30])], ids=["shift", "stretch"])
def test_landmarks_that_slip_do_not_end_a_track(shared, slip):
    backend = load_face_encoder(FaceOptions())
    detect, tracker, tracks = backend.detect, Tracker(backend, FaceOptions()), set()

    def slipped(pixels):
        return [replace(face, landmarks=face.landmarks + slip) for face in detect(pixels)]

    robot = Robot(shared)
    for frame in robot.visit(2, [robot.figure(0)]).frames():
        backend.detect = slipped if frame.stamp >= 1 else detect
        tracks |= {face.track for face in tracker.see(frame).tracks.faces}
    assert len(tracks) == 1


def test_a_frozen_camera_names_nobody_until_it_moves_again(shared, caplog):
    robot, last = Robot(shared), {}

    def frozen(time, pixels):
        return last.setdefault("pixels", pixels) if 1 <= time < 6 else pixels

    robot.play(robot.visit(7, [robot.figure(0)]).messages(), frozen)
    assert (robot.users(end=3), robot.users(4.9, 6), robot.users(6.3)) == (
        {"p0"},
        {"nobody"},
        {"p0"},
    )
    assert caplog.text.count("the camera is frozen") == 1


def test_a_photo_that_is_shown_again_and_again_is_no_frozen_camera(shared):
    robot, first = Robot(shared), {}
    robot.play(robot.visit(6, [robot.figure(0)]).messages(), lambda _, p: first.setdefault(0, p))
    assert robot.users() == {"p0"}


def test_someone_who_walks_up_takes_a_place_from_a_far_crowd(shared):
    robot = Robot(shared)
    seen = robot.visit(1, [robot.figure(5, size=150)]).camera.frame(0)[120:360, 200:440]
    crowd = np.tile(cv2.resize(seen, (90, 90), interpolation=cv2.INTER_AREA), (2, 7, 1))

    def crowded(_, pixels):
        return np.vstack([np.pad(crowd, ((0, 0), (5, 5), (0, 0))), pixels[90:390]])

    robot.play(robot.visit(2, [robot.figure(0, start=1)]).messages(), crowded)
    assert {len(one.faces) for one in robot.on(topics.FACE_TRACKS, 0.5)} == {12}
    assert robot.on(topics.PEOPLE, 0.5, 1)[-1].people
    assert "p0" in [one.person_id for one in robot.on(topics.PEOPLE)[-1].people]
    assert len(robot.face_tracks()) == 13


def test_after_end_a_seated_guest_keeps_their_track_and_the_next_is_named_at_once(shared):
    robot = Robot(shared)
    frames = list(robot.visit(3, [robot.figure(0, end=2), robot.figure(1, start=2)]).messages())
    for second in range(3):
        robot.play(frames[10 * second :][:10])
        robot.play([topics.DIALOGUE(DialogueEvent(second + 0.95, "end"))])
    events = [(one.kind, one.person.person_id) for one in robot.on(topics.EVENTS)]
    assert events[:4] == [
        ("arrived", ""),
        ("identified", "p0"),
        ("arrived", ""),
        ("identified", "p1"),
    ]
    assert events[4:] == [("left", "p0")]
    assert (robot.users(1.01, 1.9), robot.users(2.01, 2.9)) == ({"p0"}, {"p1"})
