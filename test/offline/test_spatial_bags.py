"""Camera info, depth and directions in bags."""

import json
import math

import numpy as np
import pytest
from microphones import SQUARE, heard_from

from personid_ros import topics
from personid_ros.cli.main import main
from personid_ros.errors import InputError
from personid_ros.evaluation.simulation.corpus import read_faces
from personid_ros.evaluation.simulation.placement import LENSES, Card, film
from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.media.audio import read_recording
from personid_ros.offline.bags import read_bag, write_bag
from personid_ros.offline.bags.selection import select_spatial
from personid_ros.offline.bags.storage import Channel
from personid_ros.people.store import Store
from personid_ros.values import Bearing, CameraInfo, Depth, Frame, Sound

IMAGE, INFO = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"
REALSENSE = {
    "/camera/color/image_raw": "colour",
    "/camera/color/camera_info": "colour",
    "/camera/depth/image_rect_raw": "depth",
    "/camera/depth/camera_info": "depth",
}


def chosen(frames, **names):
    recorded = [Channel(name, INFO if name.endswith("info") else IMAGE) for name in frames]
    recorded.append(Channel("/sound_direction", "std_msgs/msg/Int32"))
    named = {getattr(topics, topic.upper()): name for topic, name in names.items()}
    found = select_spatial(recorded, recorded[0], named, lambda channel: frames[channel.topic])
    return {topic.name: channel.topic for channel, topic in found.items()}


def test_only_the_cameras_own_info_and_aligned_depth_are_taken():
    assert chosen(REALSENSE) == {"camera_info": "/camera/color/camera_info"}
    aligned = "/camera/aligned_depth_to_color/image_raw"
    assert chosen(REALSENSE | {aligned: ""})["depth"] == aligned
    assert chosen({"/oak/rgb/image": "rgb", "/oak/stereo/image": "rgb"}) == {
        "depth": "/oak/stereo/image"
    }
    assert not chosen({"/r1/image": "a", "/r2/depth_registered/image": "b", "/r2/camera_info": "b"})


def test_topics_can_be_named_or_left_out():
    names = {"camera_info": "none", "depth": "camera/depth/image_rect_raw"}
    assert chosen(REALSENSE, **names, direction="sound_direction") == {
        "depth": "/camera/depth/image_rect_raw",
        "direction": "/sound_direction",
    }
    with pytest.raises(InputError, match="no direction on /doa; its direction topics: /sound_dir"):
        chosen(REALSENSE, direction="/doa")


def test_they_come_back_from_a_bag_and_the_calibration_comes_first(tmp_path):
    pixels, depths = np.zeros((4, 6, 3), np.uint8), np.float32([[1.5, np.nan]])
    info = CameraInfo(10.1, 6, 4, 5.0, 5.0, 3.0, 2.0, (0.1, 0, 0, 0), fisheye=True, frame_id="eye")
    written = [
        topics.IMAGE(Frame(10.0, pixels.copy, "eye")),
        topics.CAMERA_INFO(info),
        topics.DEPTH(Depth(10.2, depths.copy)),
        topics.DIRECTION(Bearing(10.3, math.radians(-40))),
    ]
    write_bag(tmp_path / "bag", written)
    ahead, frame, again, depth, bearing = (one.value for _, one in read_bag(tmp_path / "bag"))
    assert (ahead.fx, frame.frame_id, again, bearing) == (5.0, "eye", info, written[3].value)
    np.testing.assert_array_equal(depth.decode(), depths)


@pytest.fixture
def from_the_left(shared, neural, tmp_path):
    """The arguments that replay a bag of one sentence from 50 degrees to the left."""
    speech = read_recording(min((shared / "data/voices/background").iterdir()))[:40_000]
    channels = heard_from(speech, -50)
    messages = [topics.DIRECTION(Bearing(1.0, math.radians(120)))]
    for at in range(0, len(channels), 1600):
        rows = channels[at : at + 1600]
        messages.append(topics.AUDIO(Sound(1 + at / 16_000, rows[:, 0], rows)))
    write_bag(tmp_path / "bag", messages)
    Store(store := tmp_path / "people.db").add("Ada", "", [])

    def replay(parameters, *more):
        (file := tmp_path / "params.yaml").write_text(
            f"voice_id:\n ros__parameters: {{{parameters}}}"
        )
        given = [tmp_path / "bag", "--store", store, "--params-file", file, "--json", *more]
        return main(["replay", *map(str, given)])

    return replay


@pytest.mark.parametrize(
    ("parameters", "azimuth"),
    [(f"microphone_positions: {SQUARE.ravel().tolist()}", -50), ("direction_ahead: 90", -30)],
    ids=["microphones", "driver"],
)
def test_replay_prints_the_bearing_of_a_voice(from_the_left, capsys, parameters, azimuth):
    assert from_the_left(parameters, "--show", "utterances") == 0
    x, _, z = json.loads(capsys.readouterr().out.splitlines()[-1])["position"]
    assert math.degrees(math.atan2(x, z)) == pytest.approx(azimuth, abs=2)


def test_replay_stops_at_microphones_that_do_not_fit(from_the_left, capsys):
    assert from_the_left("microphone_positions: [-0.05, 0, 0, 0.05, 0, 0]") != 0
    assert "lists 2 microphones, but the audio has 4 channels" in capsys.readouterr().err


def test_replay_prints_the_position(shared, neural, tmp_path, capsys):
    encoder = load_face_encoder(FaceOptions())
    head = read_faces(shared / "data/faces/caltech/p01", encoder, most=5).even[0]
    truth, lens = (-0.6, 0.2, 1.1), LENSES["barrel"]
    messages = [topics.CAMERA_INFO(lens)]
    for number in range(4):
        pixels, depths = film([Card(head, 0.2 / head.size, truth)], lens, np.random.default_rng(0))
        messages.append(topics.IMAGE(Frame(number / 10, pixels.copy)))
        messages.append(topics.DEPTH(Depth(number / 10, depths.copy)))
    write_bag(tmp_path / "bag", messages)
    Store(store := tmp_path / "people.db").add("Ada", "", [])
    assert main(["replay", str(tmp_path / "bag"), "--store", str(store), "--json"]) == 0
    last = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert last["position"] == pytest.approx(truth, abs=0.02)
