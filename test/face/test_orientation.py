"""Tilted heads and turned pictures."""

import logging
from dataclasses import astuple

import cv2
import numpy as np
import pytest
from players import Robot

from personid_ros import Recognizer, read_photo, topics
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.photo import faces_in
from personid_ros.face.tracker import Tracker
from personid_ros.values import Frame

pytestmark = pytest.mark.usefixtures("neural")


def tilted(pixels, degrees):
    turn = cv2.getRotationMatrix2D((320, 240), degrees, 1)
    return cv2.warpAffine(pixels, turn, (640, 480), borderMode=cv2.BORDER_REPLICATE)


def turned(pixels, rotation):
    """The picture that `rotation` degrees clockwise would set upright."""
    return np.ascontiguousarray(np.rot90(pixels, rotation // 90))


@pytest.fixture
def people(shared):
    return [sorted(one.iterdir()) for one in sorted((shared / "data/faces/caltech").iterdir())]


def test_heads_tilted_by_up_to_45_degrees_are_named(people, tmp_path):
    recognizer, named = Recognizer(tmp_path / "people.db"), []
    for photos in people[:10]:
        recognizer.enroll(photos[0].parent.name, *photos[:3])
    for photos in people[:10]:
        for degrees in (-45, -30, 30, 45):
            recognizer.tell("end", stamp=len(named))
            user = recognizer.see(tilted(read_photo(photos[3]), degrees), len(named) + 0.1)
            named.append(user.name == photos[0].parent.name)
    assert np.mean(named) >= 0.95


@pytest.mark.parametrize("backend", ["neural", "classic"])
@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_photo_gives_the_same_face_and_its_own_box(people, backend, rotation):
    encoder = load_face_encoder(FaceOptions(face_backend=backend))
    pixels = read_photo(people[0][0])
    upright, face = (faces_in(encoder, one)[0] for one in (pixels, turned(pixels, rotation)))
    assert (upright.rotation, face.rotation) == (0, rotation)
    assert upright.sample.vector @ face.sample.vector > 0.85
    x, y, width, height = astuple(upright.box)
    for _ in range(rotation // 90):
        x, y, width, height = y, 1 - x - width, height, width
    assert astuple(face.box) == pytest.approx((x, y, width, height), abs=0.03)


@pytest.mark.parametrize(
    "moved",
    [lambda t, p: tilted(p, min(30 * t, 45)), lambda t, p: tilted(p, 180 * (t >= 1))],
    ids=["the head leans over", "the camera is turned over"],
)
def test_a_face_that_turns_keeps_its_track_and_name(shared, moved):
    robot = Robot(shared)
    robot.play(robot.visit(2.5, [robot.figure(0)]).messages(), moved)
    assert robot.users() == {"p0"}
    assert len(robot.face_tracks()) == 1
    assert robot.on(topics.FACE_SINGLE)[-1].hypotheses[0].face > 5


@pytest.mark.parametrize(
    ("option", "seen", "said"), [("auto", 1, 1), ("90", 1, 0), ("270", 0, 0), ("0", 0, 0)]
)
def test_a_camera_on_its_side_is_found_once_unless_rotation_is_given(
    people, caplog, option, seen, said
):
    caplog.set_level(logging.INFO)
    options, pixels = FaceOptions(rotation=option), read_photo(people[0][0])
    tracker = Tracker(encoder := load_face_encoder(options), options)
    upright = faces_in(encoder, pixels)[0].sample.vector
    for stamp in range(2):
        tracker.end()
        views = tracker.see(Frame(stamp, lambda: turned(pixels, 90))).views.values()
        assert sum(view.sample.vector @ upright > 0.8 for view in views) == seen
    assert caplog.text.count("turning it 90 degrees clockwise") == said


def test_a_slight_tilt_is_left_to_the_landmarks(people, monkeypatch):
    encoder = load_face_encoder(FaceOptions())
    pictures = [tilted(read_photo(one[0]), angle) for one in people[:8] for angle in (-8, 0, 8)]
    boxes = [faces_in(encoder, pixels)[0].box for pixels in pictures]
    monkeypatch.setattr(encoder, "misreads_turned_faces", False)
    assert boxes == [faces_in(encoder, pixels)[0].box for pixels in pictures]
