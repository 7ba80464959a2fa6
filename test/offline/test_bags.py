import os
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from media_files import babble, similarity, video_packets
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.media.audio import to_int16
from personid_ros.media.options import AudioOptions
from personid_ros.offline.bags import read_bag, write_bag
from personid_ros.offline.bags.definitions import typestore
from personid_ros.offline.bags.selection import select
from personid_ros.offline.bags.storage import Channel
from personid_ros.values import DialogueEvent, Frame, RobotSpeech, Sound

T0 = 1_700_000_000
STORAGES = ["mcap", "sqlite3"]
IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
DIALOGUE = "personid/msg/DialogueEvent"


def scene(start=T0, count=40):
    """Frames of noise, which no compression shrinks, with audio and one of each event."""
    rng, sound = np.random.default_rng(0), babble(count / 10)
    for index in range(count):
        stamp, pixels = start + index / 10, rng.integers(0, 255, (96, 128, 3), np.uint8)
        yield topics.IMAGE(Frame(stamp, lambda pixels=pixels: pixels))
        yield topics.AUDIO(Sound(stamp, sound[index * 1600 :][:1600]))
        if index == 3:
            yield topics.DIALOGUE(DialogueEvent(stamp, "spoken", "Zoë", "Krüger", 0.5, "p1"))
            yield topics.ROBOT_SPEAKING(RobotSpeech(stamp, speaking=True))


def digest(messages):
    def content(value):
        if isinstance(value, Frame):
            return int(value.decode().sum())
        if isinstance(value, Sound):
            return int(np.abs(to_int16(value.samples)).sum())
        return replace(value, stamp=0)

    return [(topic.name, round(value.stamp, 3), content(value)) for topic, value in messages]


def read(path, **chosen):
    return digest(message for _, message in read_bag(path, **chosen))


def records_of(tmp_path, messages):
    write_bag(path := tmp_path / "source", messages, storage="sqlite3", jpeg_quality=None)
    with Reader(path) as reader:
        records = [(c.topic, c.msgtype, time, data) for c, time, data in reader.messages()]
    shutil.rmtree(path)
    return records


def record(path, records, storage="mcap", compression="NONE", types=None):
    writer = Writer(path, version=9, storage_plugin=StoragePlugin[storage.upper()])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, kind, time, data in records:
            if topic not in connections:
                store = types or typestore()
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], time, data)
    return next(file for file in path.iterdir() if file.name != "metadata.yaml")


@pytest.mark.parametrize("storage", STORAGES)
def test_what_is_written_is_read_back(tmp_path, storage, caplog):
    write_bag(tmp_path / "bag", scene(), storage=storage, jpeg_quality=None)
    bag = (tmp_path / "bag").rename(tmp_path / "Zoë's 100% #1?")
    for path in (bag, *bag.iterdir()):
        assert read(path) == digest(scene())
    assert not caplog.records
    assert len(list(bag.iterdir())) == 2
    with pytest.raises(InputError, match="exists already"):
        write_bag(bag, [])


@pytest.mark.parametrize("name", ["Audio", "DialogueEvent"])
def test_the_layouts_are_those_of_the_message_files(name):
    text = (Path(__file__).parents[2] / "msg" / f"{name}.msg").read_text()
    kind = f"personid/msg/{name}"
    assert typestore().fielddefs[kind][1] == get_types_from_msg(text, kind)[kind][1]


@pytest.mark.parametrize("error", [-1.0, 1.0])
def test_frames_stamped_a_second_off_keep_that_offset_from_the_audio(tmp_path, error):
    def is_frame(message):
        return message.topic is topics.IMAGE

    shifted = [
        m.topic(replace(m.value, stamp=m.value.stamp + error)) for m in scene() if is_frame(m)
    ]
    sounds = [message for message in scene() if message.topic is topics.AUDIO]
    records = records_of(tmp_path, sounds)
    for topic, kind, time, data in records_of(tmp_path, shifted):
        records.append((topic, kind, time + round((0.05 - error) * 1e9), data))
    file = record(tmp_path / "bag", sorted(records, key=lambda one: one[2]))
    assert sorted(read(file)) == sorted(digest(shifted + sounds))


LAYOUTS = [
    *((storage, mode) for storage in STORAGES for mode in ("NONE", "FILE", "MESSAGE")),
    ("mcap", "STORAGE"),
]


@pytest.mark.parametrize(("storage", "compression"), LAYOUTS)
def test_compressed_bags_as_folders_and_as_bare_files(tmp_path, storage, compression):
    file = record(tmp_path / "bag", records_of(tmp_path, scene()), storage, compression)
    assert read(file) == read(file.parent) == digest(scene())


@pytest.mark.parametrize("zeros", [0, 100_000])
@pytest.mark.parametrize("share", [0.4, 0.83])
@pytest.mark.parametrize(("storage", "compression"), LAYOUTS)
def test_a_bag_cut_short_is_read_up_to_the_damage(
    tmp_path, caplog, storage, compression, share, zeros
):
    file = record(tmp_path / "bag", records_of(tmp_path, scene()), storage, compression)
    (file.parent / "metadata.yaml").unlink()
    os.truncate(file, size := int(file.stat().st_size * share))
    os.truncate(file, size + zeros)
    before = file.read_bytes()
    got, whole = read(file.parent), digest(scene())
    assert len(got) >= (share - 0.15) * len(whole)
    intact = int((share - 0.15) * len(whole))
    assert got[:intact] == whole[:intact]
    assert f"{file} is cut short" in caplog.text
    assert file.read_bytes() == before


def test_the_write_ahead_log_of_a_killed_recorder_is_read(tmp_path):
    records = records_of(tmp_path, scene())
    file = record(tmp_path / "bag", records[:-1], "sqlite3")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages VALUES (NULL, 2, ?, ?)", records[-1][2:])
        shutil.copytree(file.parent, tmp_path / "killed")
    assert read(tmp_path / "killed") == digest(scene())


def test_a_humble_bag_has_no_definitions(tmp_path):
    file = record(tmp_path / "bag", records_of(tmp_path, scene()), "sqlite3")
    with closing(sqlite3.connect(file)) as database:
        database.executescript("""DROP TABLE message_definitions;
            ALTER TABLE topics DROP COLUMN type_description_hash;
            UPDATE schema SET schema_version = 3, ros_distro = 'humble';""")
    assert read(file.parent) == digest(scene())


@pytest.mark.parametrize("storage", STORAGES)
def test_a_split_bag_is_read_in_order(tmp_path, storage, caplog):
    records, bag, names = records_of(tmp_path, scene()), tmp_path / "bag", []
    bag.mkdir()
    for part, start in enumerate(range(0, len(records), 7)):
        file = record(tmp_path / f"bag_{part}", records[start : start + 7], storage)
        names.append(file.rename(bag / file.name).name)
    assert read(bag) == digest(scene())
    listing = f"rosbag2_bagfile_information:\n  relative_file_paths: {names}"
    (bag / "metadata.yaml").write_text(listing)
    (bag / names[-1]).unlink()
    assert read(bag) == digest(scene())[:77]
    assert f"{names[-1]} is missing" in caplog.text


@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_written_topic_by_topic_is_read_by_time(tmp_path, storage):
    file = record(tmp_path / "bag", sorted(records_of(tmp_path, scene())), storage)
    stamps = [stamp for _, stamp, _ in read(file)]
    assert stamps == [stamp for _, stamp, _ in digest(scene())]


@pytest.mark.parametrize("storage", STORAGES)
def test_the_laps_of_a_clock_that_restarts_are_kept_apart(tmp_path, storage):
    file = record(tmp_path / "bag", records_of(tmp_path, scene()) * 2, storage)
    assert [one for one in read(file) if one[0] != "reset"] == digest(scene()) * 2


def test_a_recording_of_a_looping_bag_resets_once_and_goes_on(tmp_path):
    lap = records_of(tmp_path, scene())
    again = [(topic, kind, time + 4 * 10**9, data) for topic, kind, time, data in lap]
    got = read(record(tmp_path / "bag", lap + again))
    assert [stamp for name, stamp, _ in got if name == "reset"] == [T0 + 4]
    assert [one for one in got if one[0] != "reset"] == digest([*scene(), *scene(T0 + 4)])


def test_a_microphone_with_another_clock_is_moved_onto_the_bags(tmp_path):
    late = [topic(replace(v, stamp=v.stamp - T0 + 50)) for topic, v in scene()]
    audio = [one for one in records_of(tmp_path, late) if "audio" in one[0]]
    records = [one for one in records_of(tmp_path, scene()) if "audio" not in one[0]]
    records += [(a, b, time + (T0 - 50) * 10**9 + 10**8, data) for a, b, time, data in audio]
    assert sorted(read(record(tmp_path / "bag", records))) == sorted(digest(scene()))


def test_bad_messages_are_skipped_with_few_warnings(tmp_path, caplog):
    records = records_of(tmp_path, scene())
    topic, kind, time, data = records[0]
    records += [(topic, kind, time + size, data[:size]) for size in range(150)]
    assert read(record(tmp_path / "bag", records)) == digest(scene())
    assert re.findall(r"bad message on /camera/image \((\d+) so", caplog.text) == ["1", "10", "100"]


def test_files_that_are_no_bags(tmp_path):
    for name in ("a.mcap", "a.db3", "a.db3.zstd", "a.txt", "a.bag"):
        (tmp_path / name).write_text("hello\n" * 100)
        with pytest.raises(InputError, match=f"{name}: not a ROS 2 bag"):
            read(tmp_path / name)
    with pytest.raises(InputError, match="absent: No such file"):
        read(tmp_path / "absent")
    write_bag(tmp_path / "empty", [])
    with pytest.raises(InputError, match="no images, audio or dialogue"):
        read(tmp_path / "empty")


def driver_types(package, **definitions):
    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in definitions.items():
        store.register(get_types_from_msg(fields.replace("; ", "\n"), f"{package}/msg/{name}"))

    def make(name, *fields):
        return store.types[name if "/" in name else f"{package}/msg/{name}"](*fields)

    return store, make


def audio_of(tmp_path, store, make, messages_of, **options):
    records = []
    for index, chunk in enumerate(to_int16(babble()).reshape(-1, 1600)):
        time = T0 * 10**9 + index * 10**8
        stamp = make("builtin_interfaces/msg/Time", *divmod(time, 10**9))
        for topic, one in messages_of(index, make("std_msgs/msg/Header", stamp, ""), chunk):
            kind = one.__msgtype__
            records.append((topic, kind, time, store.serialize_cdr(one, kind)))
    inputs = read_bag(record(tmp_path / "bag", records, types=store), audio=AudioOptions(**options))
    return np.concatenate([message.value.samples for _, message in inputs])


def test_audio_capture_describes_its_audio_only_after_a_while(tmp_path):
    store, make = driver_types(
        "audio_common_msgs",
        AudioData="uint8[] data",
        AudioDataStamped="std_msgs/Header header; AudioData audio",
        AudioInfo="uint8 channels; uint32 sample_rate; string sample_format; uint32 bitrate; "
        "string coding_format",
    )

    def messages_of(index, header, chunk):
        yield "/audio/audio", (data := make("AudioData", chunk.view(np.uint8)))
        yield "/audio/audio_stamped", make("AudioDataStamped", header, data)
        if index == 15:
            yield "/audio/audio_info", make("AudioInfo", 1, 16_000, "S16LE", 128, "wave")

    np.testing.assert_allclose(audio_of(tmp_path, store, make, messages_of), babble(), atol=1e-4)


def test_a_respeaker_needs_audio_format_and_its_other_topics_are_passed_over(tmp_path):
    store, make = driver_types("audio_common_msgs", AudioData="uint8[] data")

    def messages_of(index, header, chunk):
        yield "/audio", make("AudioData", chunk.view(np.uint8))
        for topic in ("/audio/channel0", "/audio/channel5", "/speech_audio"):
            yield topic, make("AudioData", np.zeros(64, np.uint8))

    samples = audio_of(tmp_path, store, make, messages_of, audio_format="S16LE,16000,1")
    np.testing.assert_allclose(samples, babble(), atol=1e-4)
    with pytest.raises(InputError, match=r"no audio on /audio could be decoded: .* audio_format"):
        read(tmp_path / "bag")


def camera_bag(tmp_path, payloads, *, packets=False):
    fields = "int32 width; int32 height; string encoding; uint64 pts; uint8 flags; "
    fields = f"std_msgs/Header header; {fields}bool is_bigendian; uint8[] data"
    store, make = driver_types("ffmpeg_image_transport_msgs", FFMPEGPacket=fields)
    records = []
    for index, payload in enumerate(payloads):
        time, data = T0 * 10**9 + index * 10**8, np.frombuffer(payload, np.uint8)
        stamp = make("builtin_interfaces/msg/Time", *divmod(time, 10**9))
        header = make("std_msgs/msg/Header", stamp, "")
        about = ("FFMPEGPacket", header, 128, 96, "libx264", index, 0, False)
        one = make(*about, data) if packets else make(COMPRESSED, header, "jpeg", data)
        records.append(("/cam", one.__msgtype__, time, store.serialize_cdr(one, one.__msgtype__)))
    return record(tmp_path / "bag", records, types=store)


@pytest.mark.parametrize(("packets", "count"), [(True, 12), (False, 11)])
def test_h264_keeps_its_stamps(tmp_path, packets, count):
    payloads = video_packets([np.full((96, 128, 3), 128, np.uint8)] * 12)
    frames = read(camera_bag(tmp_path, payloads, packets=packets))
    assert [stamp for _, stamp, _ in frames] == [T0 + n / 10 for n in range(count)]
    assert [total / (96 * 128 * 3) for *_, total in frames] == pytest.approx([128] * count, abs=5)


@pytest.mark.parametrize(
    ("payload", "cause"), [(b"junk", "not an image in a known"), (b"\0\0\1\x41", "no H.264")]
)
def test_a_camera_that_gives_no_frame_is_an_error_with_its_cause(tmp_path, payload, cause):
    with pytest.raises(InputError, match=f"no frame on /cam could be decoded: .*{cause}"):
        read(camera_bag(tmp_path, [payload] * 5))


def test_the_other_audio_common_msgs(tmp_path):
    kinds = ("float32", "int32", "int16", "int8", "uint8")
    store, make = driver_types(
        "audio_common_msgs",
        AudioData="; ".join(f"{kind}[] {kind}_data" for kind in kinds),
        AudioInfo="int32 format; int32 channels; int32 rate; int32 chunk",
        Audio="AudioData audio_data; AudioInfo info",
        AudioStamped="std_msgs/Header header; Audio audio",
    )

    def messages_of(index, header, chunk):
        data = make("AudioData", *(chunk if k == "int16" else np.zeros(0, k) for k in kinds))
        audio = make("Audio", data, make("AudioInfo", 8, 1, 16_000, 1600))
        yield "/audio", make("AudioStamped", header, audio)

    np.testing.assert_allclose(audio_of(tmp_path, store, make, messages_of), babble(), atol=1e-4)


def test_nao_and_pepper(tmp_path):
    fields = "std_msgs/Header header; uint16 frequency; uint8[] channel_map; int16[] data"
    store, make = driver_types("naoqi_bridge_msgs", AudioBuffer=fields)

    def messages_of(index, header, chunk):
        channels = np.array([3, 5, 0, 2], np.uint8)
        yield "/audio", make("AudioBuffer", header, 48_000, channels, np.repeat(chunk, 12))

    assert similarity(audio_of(tmp_path, store, make, messages_of), babble()) > 0.99


def chosen(recorded, image_topic=""):
    channels = [Channel(*pair) for pair in recorded.items()]
    return {channel.topic for channel in select(channels, image_topic, "")}


def test_a_bag_of_all_topics_has_one_camera():
    recorded = {
        "/cam/color/image_raw": IMAGE,
        "/cam/color/image_raw/compressed": COMPRESSED,
        "/cam/color/image_raw/compressedDepth": COMPRESSED,
        "/cam/depth/image_rect_raw": IMAGE,
        "/r1/personid/debug_image": IMAGE,
        "/r1/personid/debug_image/compressed": COMPRESSED,
        "/r1/personid/user": "personid/msg/UserId",
        "/r1/personid/dialogue": DIALOGUE,
        "/r1/personid/robot_speaking": "std_msgs/msg/Bool",
        "/r1/bumper": "std_msgs/msg/Bool",
    }
    expected = {"/cam/color/image_raw", "/r1/personid/dialogue", "/r1/personid/robot_speaking"}
    assert chosen(recorded) == expected


REALSENSE = (
    "color/image_raw depth/image_rect_raw aligned_depth_to_color/image_raw infra1/image_rect_raw"
)
DEPTHAI = "rgb/image_raw rgb/image_rect rgb/preview/image_raw stereo/image_raw left/image_raw"


@pytest.mark.parametrize("streams", [REALSENSE, DEPTHAI, "image_raw image_rect image_mono"])
@pytest.mark.parametrize("transports", [("", "/compressed", "/zstd"), ("/zstd", "/ffmpeg")])
def test_of_all_that_a_driver_publishes_the_colour_topic_is_found(streams, transports):
    names = [f"/depth_cam/{stream}{end}" for stream in streams.split() for end in transports]
    assert chosen(dict.fromkeys(names, COMPRESSED)) == {names[0]}


def test_a_second_camera_is_not_passed_over():
    with pytest.raises(InputError, match="several image topics"):
        chosen(dict.fromkeys(["/r1/color/image_raw", "/r1/rear/image_raw"], IMAGE))


def test_of_two_robots_one_must_be_chosen_and_brings_its_own_dialogue():
    recorded = {f"/{robot}/image/compressed": COMPRESSED for robot in ("a", "b")}
    recorded |= {f"/{robot}/personid/dialogue": DIALOGUE for robot in ("a", "b")}
    with pytest.raises(InputError, match="--image-topic: /a/image/compressed, /b/image/compressed"):
        chosen(recorded)
    assert chosen(recorded, "b/image") == {"/b/image/compressed", "/b/personid/dialogue"}
    with pytest.raises(InputError, match="no image on /c; its image topics: /a/"):
        chosen(recorded, "/c")


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("added", [{}, {"track": "", "text": ""}, {"track": "f1", "text": "Hi"}])
@pytest.mark.parametrize("padded", [False, True])
def test_dialogue_events_with_and_without_track_and_text_are_read(tmp_path, storage, added, padded):
    layout = ["std_msgs/Header header", "string kind", "string first_name", "string last_name"]
    layout += ["float32 confidence", "string person_id", *(f"string {name}" for name in added)]
    types = get_typestore(Stores.ROS2_JAZZY)
    types.register(get_types_from_msg("\n".join(layout), DIALOGUE))
    time = types.types["builtin_interfaces/msg/Time"](T0, 0)
    header = types.types["std_msgs/msg/Header"](time, "")
    fields = [("spoken", "Zoë", "Krüger", 0.5, "p" * length) for length in range(5)]
    with Writer(tmp_path / "bag", version=8, storage_plugin=StoragePlugin[storage.upper()]) as bag:
        connection = bag.add_connection("/personid/dialogue", DIALOGUE, typestore=types)
        for number, one in enumerate(fields):
            data = bytes(
                types.serialize_cdr(types.types[DIALOGUE](header, *one, **added), DIALOGUE)
            )
            # DDS rounds a message up to four bytes.
            bag.write(connection, T0 * 10**9 + number, data + bytes(-len(data) % 4 * padded))
    events = [message.value for _, message in read_bag(tmp_path / "bag")]
    assert events == [DialogueEvent(T0, *one, **added) for one in fields]
