import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pytest
from personid import msg
from rclpy.serialization import deserialize_message, serialize_message

from personid_ros import values
from personid_ros.errors import InputError
from personid_ros.nodes.transport.convert import from_message, from_tensor, message_type, to_message
from personid_ros.nodes.transport.sensor_messages import image_message

# These travel as a driver's or a standard message.
FOREIGN = (
    *(values.Frame, values.CameraInfo, values.Depth),
    *(values.Sound, values.Bearing, values.RobotSpeech),
)
MIRRORED = [kind for kind in vars(values).values() if is_dataclass(kind) and kind not in FOREIGN]
BOX = values.Box(0.1, 0.2, 0.3, 0.4)
PRESENCE = values.Presence("f", "f", "v", BOX, visible=True, speaking=True, voice_certainty=0.7)
ZOE = values.Candidate("p1", "Zoë", "Krüger 李", 0.995)
USER = values.UserId(1.8e9 + 0.25, "known", "p1", "Zoë", hypotheses=(ZOE,), presence=PRESENCE)


def over_the_wire(value):
    message = to_message(value)
    return from_message(deserialize_message(serialize_message(message), type(message)), type(value))


@pytest.mark.parametrize("kind", MIRRORED, ids=lambda kind: kind.__name__)
def test_a_message_has_the_fields_of_its_value_in_order(kind):
    names = ["header" if field.name == "stamp" else field.name for field in fields(kind)]
    assert list(message_type(kind).get_fields_and_field_types()) == [
        name for name in names if name != "frame_id"
    ]


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("msg/*.msg")), ids=str)
def test_the_built_messages_are_those_of_the_source(path):
    declared = re.findall(r"^[\w/\[\]]+ ([a-z_]+)\b", path.read_text(), re.MULTILINE)
    assert list(getattr(msg, path.stem).get_fields_and_field_types()) == declared


def test_the_inputs_have_the_public_layout():
    assert list(msg.Audio.get_fields_and_field_types().items()) == [
        ("header", "std_msgs/Header"),
        ("sample_rate", "uint32"),
        ("channels", "uint8"),
        ("samples", "sequence<int16>"),
    ]
    assert list(msg.DialogueEvent.get_fields_and_field_types().items()) == [
        ("header", "std_msgs/Header"),
        *((name, "string") for name in ("kind", "first_name", "last_name")),
        ("confidence", "float"),
        *((name, "string") for name in ("person_id", "track", "text")),
    ]


@pytest.mark.parametrize(
    "value",
    [
        values.PersonEvent(2.5, "left", USER),
        values.People(2.5, (USER, values.UserId(1.0))),
        values.NBest(2.5, "f", (values.Hypothesis("p1", 0.1, -3.3, 7.7),), quality={"Size": 0.3}),
        values.FaceTracks(2.5, (values.FaceTrack("f", BOX, visible=False, mouth=0.1),)),
        values.Turn(2.5, 1.1, "v", finished=False, loudness=(0.1, 0.2), same_speaker={"v0": 2.5}),
        values.Utterance(2.5, 1.1, "u", USER, 0.9, "Zoë"),
        values.Scene(2.5, (PRESENCE,), "f"),
        values.Scene(2.5, (values.Presence("f", position=values.Point(1, 2, 3)),), frame_id="eye"),
        values.Turn(2.5, 1.1, directions=(values.Direction(1.1, 2.5, (0.0, -1.5), 0.2),)),
        values.Reset(2.5, ("f", "v")),
        values.DialogueEvent(2.5, "spoken", "Zoë", "", 0.5),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_comes_back_exactly(value):
    assert over_the_wire(value) == value


def test_arrays_keep_their_type_and_shape():
    face = np.arange(112 * 112 * 3).astype(np.uint8).reshape(112, 112, 3)[:, ::-1]
    sent = values.Sample("face", face, "sface", np.float32([0.6, 0.8]))
    (sample,) = over_the_wire(values.Samples(1.0, "f", (sent,))).samples
    np.testing.assert_array_equal(sample.data, face, strict=True)
    np.testing.assert_array_equal(sample.vector, sent.vector, strict=True)
    none = values.Templates(np.zeros(0, np.int32), np.zeros((0, 0), np.float32))
    assert over_the_wire(values.Gallery(3, (), {"k": none})).templates["k"].vectors.shape == (0, 0)


def test_numpy_scalars_ints_and_early_stamps_are_made_fit():
    value = values.NBest(-1.0, "f", confidence=np.float32(0.5), enrolled=np.int64(3), face_rest=1)
    assert over_the_wire(value) == values.NBest(0.0, "f", (), 0.5, 3, face_rest=1.0)


@pytest.mark.parametrize(("dtype", "shape"), [("<f4", [2]), ("nonsense", [1]), ("O", [1])])
def test_a_tensor_that_does_not_add_up_is_refused(dtype, shape):
    with pytest.raises(InputError, match="does not fit"):
        from_tensor(msg.Tensor(dtype=dtype, shape=shape, data=[0] * 12))


def test_an_image_is_built_from_an_array_of_bytes():
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)[:, ::2]
    image = image_message(1.0, pixels)
    assert (image.data.typecode, image.data.tobytes(), image.step) == ("B", pixels.tobytes(), 6)
