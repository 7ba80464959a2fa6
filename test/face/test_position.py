"""Where faces are, through lenses and depth, and which of them count."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from microphones import SQUARE, heard_from

from personid_ros import Recognizer
from personid_ros.errors import InputError
from personid_ros.evaluation.simulation.corpus import read_faces
from personid_ros.evaluation.simulation.placement import LENSES, Card, film, project
from personid_ros.face import head_pose
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.camera_model import CameraModel
from personid_ros.face.geometry import LANDMARKS, Detection
from personid_ros.face.options import FaceOptions
from personid_ros.face.pan import PanEstimator
from personid_ros.media.audio import read_recording
from personid_ros.values import Box

FACE = 0.156  # metres: the side of a square as large as a usual face's box


def camera(lens=None, field_of_view=60.0):
    model = CameraModel(field_of_view)
    model.info, model.size = lens, (640, 480)
    return model


def degrees_between(one, other):
    return math.degrees(math.atan2(np.linalg.norm(np.cross(one, other)), np.dot(one, other)))


@given(st.sampled_from(list(LENSES)), st.floats(-0.8, 0.8), st.floats(-0.55, 0.55))
def test_a_ray_undoes_the_lens(name, x, y):
    lens, point = LENSES[name], np.array([x, y, 1.0])
    (ray,) = camera(lens).rays((project(point[None], lens) + 0.5) / (640, 480))
    assert degrees_between(ray, point) < 0.01


def test_the_field_of_view_stands_in_for_a_calibration_of_another_shape():
    model = camera(replace(LENSES["barrel"], width=1280, height=720), field_of_view=90.0)
    assert degrees_between(*model.rays([(0, 0.5), (1, 0.5)])) == pytest.approx(90)
    assert "for 1280x720 pictures, and these are 640x480" in model.misfit


@given(st.floats(-80, 80), st.floats(-180, 180))
def test_yaw_follows_a_rigid_head_at_any_roll(yaw, roll):
    points = LANDMARKS - LANDMARKS[:2].mean(axis=0)
    points[:, 0] = np.array([-1, 1, 0, -0.83, 0.83]) * 17.6 * math.cos(math.radians(yaw))
    points[:2, 1], points[3:, 1] = 0, 40
    points[2, 0] = 0.42 * 35.2 * math.sin(math.radians(yaw))
    face = Detection(0, 0, 80, 100, points, 0.9).turned(roll, 0, 0)
    assert math.degrees(head_pose.yaw(face)) == pytest.approx(abs(yaw), abs=0.1)
    assert abs(abs(yaw) - 45) < 1 or (head_pose.facing(face) > 0.5) == (abs(yaw) < 45)


def room(degrees):
    """What a camera sees of a textured room, when it has turned by this much to the right."""
    blobs = np.random.default_rng(0).integers(0, 255, (24, 120, 3), np.uint8)
    walls = cv2.resize(blobs, (3600, 720), interpolation=cv2.INTER_CUBIC)
    y, x = np.mgrid[-240:240, -320:320].astype(np.float32) / 554.3
    across, down = np.degrees(np.arctan(x)) + degrees + 180, y / np.hypot(x, 1)
    return cv2.remap(walls, across * 10, down * 573 + 360, cv2.INTER_LINEAR)


@pytest.mark.parametrize("step", [-6.0, 0.3, 3.0])
def test_a_pan_is_measured_from_the_background(step):
    estimator = PanEstimator(camera())
    for number in range(16):
        estimator.see(room(number * step), [])
    assert math.degrees(estimator.pan) == pytest.approx(15 * step, rel=0.03, abs=0.6)


@pytest.mark.parametrize("wall", ["plain", "textured"])
@pytest.mark.parametrize("detected", [True, False])
def test_someone_who_walks_past_is_no_pan(wall, detected):
    estimator, coat = PanEstimator(camera()), room(90)[100:, :180]
    for left in range(0, 440, 20):
        pixels = room(0) if wall == "textured" else np.full((480, 640, 3), 120, np.uint8)
        pixels[100:, left : left + 180] = coat
        estimator.see(pixels, [Box((left + 45) / 640, 0.25, 0.14, 0.25)] * detected)
    assert estimator.pan == 0


@pytest.fixture
def cards(shared, neural):
    encoder = load_face_encoder(FaceOptions())
    heads = [read_faces(shared / "data/faces/caltech" / p, encoder, most=5) for p in ("p01", "p04")]
    return lambda *places: [
        Card(faces.even[0], FACE / faces.even[0].size, place)
        for faces, place in zip(heads, places, strict=False)
    ]


def look(tmp_path, cards, lens="plain", parameters="", *, depth=lambda depths: None):
    (file := tmp_path / "params.yaml").write_text(parameters + "\n")
    recognizer = Recognizer(tmp_path / "people.db", params_file=file, camera=LENSES[lens])
    for number in range(4):
        pixels, depths = film(cards, LENSES[lens], np.random.default_rng(number))
        recognizer.see(pixels, number / 3, depth=depth(depths))
    return recognizer


@pytest.mark.parametrize("lens", ["barrel", "fisheye"])
def test_a_face_is_placed_by_its_size(tmp_path, cards, lens):
    truth = (0.7, -0.25, 1.0)
    presence = look(tmp_path, cards(truth), lens).user.presence
    place = presence.position
    assert degrees_between((place.x, place.y, place.z), truth) < 1
    assert place.distance == pytest.approx(np.linalg.norm(truth), rel=0.15)
    assert presence.facing > 0.9


@pytest.mark.parametrize(
    "depth", [lambda mm: mm, lambda mm: np.where(mm, mm / 1000, np.nan)[::2, ::2]], ids=["mm", "m"]
)
def test_depth_overrules_the_size_of_a_childs_face(tmp_path, cards, depth):
    (adult,) = cards((-0.3, 0.1, 1.2))
    child = replace(adult, metres=0.7 * adult.metres)
    assert look(tmp_path, [child], depth=depth).user.presence.position.z == pytest.approx(1.2, 0.03)


def test_an_empty_depth_image_leaves_the_size_to_go_by(tmp_path, cards):
    place = look(tmp_path, cards((0, 0, 1.2)), depth=np.zeros_like).user.presence.position
    assert place.z == pytest.approx(1.2, rel=0.15)


@pytest.mark.parametrize(
    ("parameters", "sides"),
    [
        ("", [-1, 1]),
        ("max_distance: 1.5", [-1]),
        ("ignore_regions: [0.9, 0, 0.1, 0.1, 0, 0, 0.5, 1]", [1]),
        ("ignore_regions: [[0, 0, 0.5, 1], [0.5, 0, 0.5, 1]]", []),
    ],
)
def test_far_faces_and_those_in_ignored_regions_do_not_count(tmp_path, cards, parameters, sides):
    recognizer = look(tmp_path, cards((-0.25, 0, 1.0), (0.5, 0, 1.9)), parameters=parameters)
    assert sorted(np.sign(one.presence.position.x) for one in recognizer.people) == sides
    user = recognizer.user
    assert np.sign(user.presence.position.x) == sides[0] if sides else user.status == "nobody"


@pytest.mark.parametrize(
    ("parameters", "error"),
    [
        ("ignore_regions: [0, 0, 320, 240]", "in fractions of the picture"),
        ("ignore_regions: [0, 0, 1]", "four numbers"),
        ("ignore_regions: [left, 0, 1, 1]", "must be a list of numbers"),
        ("ignore_regions: [{x: 0}]", "must be a list of numbers"),
        ("max_distance: [1, 2]", "takes a single value"),
    ],
)
def test_wrong_regions_are_refused(tmp_path, parameters, error):
    with pytest.raises(InputError, match=error):
        look(tmp_path, [], parameters=parameters)


def test_a_voice_keeps_its_track_when_the_robot_turns_to_look(shared, tmp_path, cards):
    """Someone speaks from 60 degrees to the right, and then the camera turns there."""
    recognizer = Recognizer(tmp_path / "people.db", microphone_positions=SQUARE)
    speech = read_recording(min((shared / "data/voices/background").iterdir()))[:32_000]
    audio, (card,) = heard_from(np.pad(speech, (0, 48_000)), 60), cards((0, 0, 1))
    tracks, bearings = set(), []
    for step in range(45):
        pixels = room(pan := min(max(5 * (step - 28), 0), 60))
        if (there := math.radians(60 - pan)) < 0.7:
            place = 1.2 * math.sin(there), 0, 1.2 * math.cos(there)
            head, depths = film(
                [replace(card, place=place)], LENSES["plain"], np.random.default_rng(0)
            )
            shown = cv2.medianBlur(np.uint8((depths > 0) & (depths < 3000)), 5) > 0
            pixels[shown] = head[shown]
        recognizer.see(pixels, step / 10)
        at = recognizer.hear(audio[step * 1600 :][:1600], step / 10).presence.position
        tracks |= {one.presence.track for one in recognizer.people}
        bearings += [math.degrees(math.atan2(at.x, at.z)) + pan] * at.known
    assert (len(tracks), recognizer.user.presence.visible) == (1, True)
    assert bearings == pytest.approx([60] * len(bearings), abs=5)
