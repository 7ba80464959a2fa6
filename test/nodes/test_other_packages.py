"""ROS4HRI and other drivers' audio and video, each where its real messages are installed."""

import array
from contextlib import suppress

import av
import numpy as np
import pytest
from live_graph import Bringup, running
from media_files import video_packets
from personid.msg import DialogueEvent
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool

from personid_ros.media.audio import to_int16
from personid_ros.nodes.transport.convert import from_header, to_header

EAR = "/driver/audio"


def installed(package, name):
    module = pytest.importorskip(f"{package}.msg", reason=f"needs the package {package}")
    if not hasattr(module, name):
        pytest.skip(f"needs the {package} that has {name}")
    return module


@pytest.fixture(scope="module")
def start(visitors):
    """Starts a graph for a test that is not skipped."""
    return lambda **more: running(
        store=visitors.store.path, audio_topic=EAR, single_process=True, **more
    )


def test_nao_and_pepper_audio(start, visitors):
    naoqi = installed("naoqi_bridge_msgs", "AudioBuffer")

    def wrap(stamp, samples):
        data = array.array("h", np.repeat(samples, 3 * 4).tobytes())
        return naoqi.AudioBuffer(
            header=to_header(stamp), frequency=48_000, channel_map=[3, 5, 0, 2], data=data
        )

    with start() as robot:
        robot.talk(visitors.known[0], EAR, wrap=wrap)
        robot.until_named("Ada")


def test_best_effort_audio_with_its_format_inline(start, visitors):
    common = installed("audio_common_msgs", "AudioStamped")

    def wrap(stamp, samples):
        message = common.AudioStamped(header=to_header(stamp))
        message.audio.info = common.AudioInfo(format=8, channels=1, rate=16_000, chunk=1600)
        message.audio.audio_data.int16_data = array.array("h", samples.tobytes())
        return message

    with start() as robot:
        robot.talk(visitors.known[0], EAR, wrap=wrap, qos=qos_profile_sensor_data)
        robot.until_named("Ada")


def test_audio_capture_as_mp3_and_as_described_samples(start, visitors):
    common = installed("audio_common_msgs", "AudioDataStamped")
    codec = av.CodecContext.create("libmp3lame", "w")
    codec.sample_rate, codec.layout, codec.format = 16_000, "mono", "s16p"
    codec.bit_rate = 128_000
    frame = av.AudioFrame.from_ndarray(
        to_int16(visitors.known[0].visit().audio)[None], "s16p", "mono"
    )
    frame.sample_rate = 16_000
    packets = [array.array("B", bytes(packet)) for packet in codec.encode(frame)]
    info = common.AudioInfo(
        channels=1, sample_rate=16_000, sample_format="S16LE", coding_format="wave"
    )

    def stamped(stamp, samples):
        audio = common.AudioData(data=array.array("B", samples.tobytes()))
        return common.AudioDataStamped(header=to_header(stamp), audio=audio)

    with start() as robot:
        mp3 = [common.AudioData(data=packet) for packet in packets]
        robot.stream(EAR, common.AudioData, lambda n: mp3[n % len(mp3)], rate=16_000 / 576)
        robot.until_named("Ada")
        robot.clear()
        robot.stream("/driver/audio_info", common.AudioInfo, lambda _: info, rate=1.0)
        robot.talk(visitors.known[2], EAR, wrap=stamped)
        robot.until_named("Chiara")


def test_ros4hri_gets_tracks_and_matches_and_their_retraction(start, visitors):
    hri = installed("hri_msgs", "IdsMatch")
    with start(ros4hri=True) as robot:
        matches = robot.collect("/humans/candidate_matches", hri.IdsMatch, 10)
        faces = robot.collect("/humans/faces/tracked", hri.IdsList)
        voices = robot.collect("/humans/voices/tracked", hri.IdsList)
        robot.show(visitors.strangers[0])
        robot.until(lambda: robot.user.status == "unknown" and faces and faces[-1].ids)
        assert not matches
        robot.clear()

        robot.show(visitors.known[0])
        robot.talk(visitors.known[0], EAR)
        robot.until(lambda: len({(m.id1_type, m.id2_type) for m in matches}) == 3)
        robot.until(lambda: robot.user.presence.voice_track and voices[-1].ids)
        face, voice = robot.user.presence.face_track, robot.user.presence.voice_track
        assert (faces[-1].ids, voices[-1].ids) == ([face], [voice])
        kinds, person = hri.IdsMatch, robot.user.person_id
        links = {(m.id1, m.id1_type, m.id2, m.id2_type) for m in matches if m.confidence > 0.5}
        assert {(face, kinds.FACE, person, kinds.PERSON)} <= links
        assert {(voice, kinds.VOICE, person, kinds.PERSON)} <= links
        boxes = robot.collect(f"/humans/faces/{face}/roi", hri.NormalizedRegionOfInterest2D)
        speaking = robot.collect(f"/humans/voices/{voice}/is_speaking", Bool)
        robot.until(lambda: boxes and any(each.data for each in speaking))
        assert 0 <= boxes[-1].xmin < boxes[-1].xmax <= 1

        robot.clear()
        robot.until(lambda: not any({(m.id1, m.id2): m.confidence for m in matches}.values()))
        robot.until(lambda: not faces[-1].ids and not voices[-1].ids)
        assert not robot.node.count_publishers("/humans/persons/tracked")


def test_without_hri_msgs_the_node_says_so():
    with suppress(ImportError):
        __import__("hri_msgs")
        pytest.skip("needs hri_msgs to be absent")
    with Bringup({"nodes": "ros4hri"}) as bringup:
        assert bringup.process.wait(60) == 1
        assert "needs the package hri_msgs" in bringup.log


def test_a_respeaker_with_audio_format(start, visitors):
    common = installed("audio_common_msgs", "AudioDataStamped")

    def wrap(_, samples):
        return common.AudioData(data=array.array("B", samples.tobytes()))

    with start(audio_format="S16LE,16000,1") as robot:
        robot.talk(visitors.known[0], EAR, wrap=wrap, qos=10)
        robot.until_named("Ada")


@pytest.mark.parametrize("kind", ["CompressedImage", "FFMPEGPacket"])
def test_h264(start, visitors, kind):
    package = "sensor_msgs" if kind == "CompressedImage" else "ffmpeg_image_transport_msgs"
    message_type, camera = getattr(installed(package, kind), kind), visitors.known[0].visit().camera
    packets = video_packets([camera.frame(number / 10) for number in range(10)])

    def make(number):
        data = array.array("B", packets[(number + 3) % len(packets)])
        return message_type(header=to_header(robot.client.now()), data=data)

    with start() as robot:
        robot.stream("image", message_type, make)
        robot.until_named("Ada")


def test_only_the_final_text_of_live_speech_is_said():
    speech = installed("hri_msgs", "LiveSpeech").LiveSpeech
    with running(ready=False, nodes="transcript", transcript_topic="/speech") as robot:
        said, stamp = robot.collect("dialogue", DialogueEvent), to_header(robot.client.now() - 1)
        partial = speech(incremental="I am")
        final = speech(header=stamp, incremental="I am A", final="I am Ada", confidence=0.5)
        robot.stream(
            "/speech", speech, lambda n: (partial, final)[n % 2], qos=qos_profile_sensor_data
        )
        robot.until(lambda: len(said) > 2)
    assert {(one.kind, one.text, one.confidence) for one in said} == {("said", "I am Ada", 0.5)}
    assert from_header(said[0].header) == pytest.approx(from_header(stamp), abs=1e-3)
