"""One graph of separate processes, under a namespace and on a robot's own topics."""

import array
import time

import cv2
import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from live_graph import running
from personid import msg
from rcl_interfaces.srv import DescribeParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Bool

from personid_ros import topics
from personid_ros.graph.nodes import CORE
from personid_ros.nodes.clients.player import Player
from personid_ros.nodes.clients.probe import probe
from personid_ros.nodes.clients.watch import watch
from personid_ros.nodes.transport.convert import to_header
from personid_ros.nodes.transport.endpoints import qos_of
from personid_ros.nodes.transport.sensor_messages import audio_message, image_message
from personid_ros.values import RobotSpeech

EYE, EAR = "/head/eye/image_raw", "/head/ear/audio"


@pytest.fixture(scope="module")
def graph(store):
    with running(store=store.path, image_topic=EYE, audio_topic=EAR) as robot:
        yield robot
        assert robot.bringup.stop() == 0
        assert "Traceback" not in robot.bringup.log
        assert "unexpected" not in robot.bringup.log


@pytest.fixture
def robot(graph):
    graph.clear()
    return graph


@pytest.fixture
def ada(visitors):
    return visitors.known[0]


def compressed(stamp, pixels):
    data = array.array("B", cv2.imencode(".jpg", pixels)[1].tobytes())
    return CompressedImage(header=to_header(stamp), format="jpeg", data=data)


def padded_yuy2(stamp, pixels):
    height, width, _ = pixels.shape
    rows = np.zeros((height, 2 * width + 64), np.uint8)
    y, v, u = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb))
    rows[:, 0 : 2 * width : 2] = y
    rows[:, 1 : 2 * width : 4], rows[:, 3 : 2 * width : 4] = u[:, ::2], v[:, ::2]
    message = Image(header=to_header(stamp), height=height, width=width, encoding="yuv422_yuy2")
    message.step, message.data = rows.shape[1], array.array("B", rows.tobytes())
    return message


def unstamped(_stamp, pixels):
    return image_message(0.0, pixels)


def test_a_wrong_topic_is_warned_of_again_and_again_with_those_present(robot, ada):
    robot.show(ada, "/usb_cam/image_raw", rate=1.0)
    robot.until(lambda: robot.bringup.log.count("other image topics: /usb_cam/image_raw") >= 2)
    assert "network:=subnet" in robot.status("face_id").message
    assert not robot.status("face_id").ok


@pytest.mark.parametrize(
    ("qos", "wrap"),
    [
        (10, image_message),
        (qos_profile_sensor_data, image_message),
        (qos_profile_sensor_data, compressed),
        (10, padded_yuy2),
        (10, unstamped),
    ],
    ids=["reliable", "best-effort", "compressed", "padded-yuy2", "unstamped"],
)
def test_any_camera_driver_gives_the_name(robot, ada, qos, wrap):
    robot.show(ada, EYE, qos=qos, wrap=wrap)
    robot.until_named("Ada")


def test_a_best_effort_array_with_its_own_clock_gives_the_name(robot, ada):
    def four_channels(stamp, samples):
        channels = np.zeros((3 * len(samples), 4), np.int16)
        channels[:, 2] = np.repeat(samples, 3)
        return audio_message(stamp - 86_400, channels, 48_000)

    robot.talk(ada, EAR, qos=qos_profile_sensor_data, wrap=four_channels)
    robot.until_named("Ada")


def test_the_robots_own_speech_is_left_out(robot, ada):
    speaking = robot.client.advertise(topics.ROBOT_SPEAKING)
    robot.until(lambda: speaking.get_subscription_count() == 2)
    robot.client.publish(topics.ROBOT_SPEAKING(RobotSpeech(0.0, speaking=True)))
    robot.talk(ada, EAR)
    robot.client.wait(3.2)
    robot.client.publish(topics.ROBOT_SPEAKING(RobotSpeech(0.0, speaking=False)))
    assert {user.status for user in robot.answers} == {"nobody"}
    robot.until_named("Ada")


def test_the_robot_listens_again_when_the_program_that_spoke_has_gone(robot, ada):
    speaking = robot.node.create_publisher(Bool, topics.ROBOT_SPEAKING.name, 10)
    robot.until(lambda: speaking.get_subscription_count() == 2)
    speaking.publish(Bool(data=True))
    robot.talk(ada, EAR)
    robot.client.wait(1.0)
    robot.node.destroy_publisher(speaking)
    robot.until_named("Ada")
    assert "left it true and has gone" in robot.bringup.log


def test_bad_messages_are_skipped_with_few_warnings(robot, ada):
    before = robot.bringup.nodes
    short = Image(height=480, width=640, step=1920, encoding="bgr8", data=[1, 2, 3])
    robot.stream(EYE, Image, lambda n: short if n % 2 else Image(), rate=50.0)
    robot.stream(EAR, msg.Audio, lambda _: msg.Audio(channels=2, samples=[1]), rate=50.0)
    robot.stream("dialogue", msg.DialogueEvent, lambda _: msg.DialogueEvent(kind="Ada"))
    faults = {"face_id": "image: ", "voice_id": "audio: ", "user_model": "dialogue: "}
    robot.until(lambda: all(text in robot.status(node).message for node, text in faults.items()))
    robot.unplug()
    robot.show(ada, EYE)
    robot.until_named("Ada")
    assert robot.bringup.nodes == before
    assert all(1 <= robot.bringup.log.count(f"]: {text}") <= 4 for text in faults.values())


def test_diagnostics_give_rates_latency_losses_and_the_back_end(robot, ada):
    robot.show(ada, EYE)
    robot.until(lambda: 8 < float(robot.fact("face_id", "image rate (Hz)") or 0) < 12)
    robot.until(lambda: robot.fact("user_model", "max latency (ms)"))
    assert robot.fact("face_id", "backend") == robot.fact("voice_id", "backend") == "neural"
    assert robot.fact("face_id", "image lost").isdigit()
    assert robot.fact("people", "enrolled") == "12"


def test_the_answer_is_latched(robot):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    (writer,) = robot.node.get_publishers_info_by_topic(f"/{robot.namespace}/personid/user")
    assert writer.qos_profile.durability == latched.durability


def reliabilities_on(robot, topic):
    readers = robot.node.get_subscriptions_info_by_topic(topic)
    return [reader.qos_profile.reliability for reader in readers]


def test_a_stalled_reader_drops_frames_but_no_speech(robot, ada):
    robot.show(ada, EYE, rate=300.0)
    robot.until_named("Ada")
    lost = int(robot.fact("face_id", "image lost"))
    microphone = robot.node.create_publisher(msg.Audio, EAR, qos_of(topics.AUDIO))
    # After a best-effort microphone, `voice_id` must first subscribe anew.
    robot.until(lambda: reliabilities_on(robot, EAR) == [ReliabilityPolicy.RELIABLE])
    robot.until(lambda: microphone.get_subscription_count() == 1)
    robot.client.wait(1.2)
    heard = int(robot.fact("voice_id", "audio received"))
    readers = [robot.bringup.nodes[name] for name in ("face_id", "voice_id")]
    for process in readers:
        process.suspend()
    for _ in range(100):
        microphone.publish(audio_message(robot.client.now(), np.zeros(1600, np.int16)))
        robot.client.wait(0.01)
    resumed = robot.client.now()
    tracks = robot.collect(topics.FACE_TRACKS)
    for process in readers:
        process.resume()

    robot.until(lambda: robot.fact("voice_id", "audio received") == str(heard + 100))
    robot.until(lambda: int(robot.fact("face_id", "image lost")) > lost)
    robot.until(lambda: tracks and robot.user.first_name == "Ada")
    robot.node.destroy_publisher(microphone)
    robot.node.destroy_subscription(robot.subscription)
    stamps = [each.header.stamp.sec + each.header.stamp.nanosec / 1e9 for each in tracks]
    assert sum(stamp < resumed - 0.5 for stamp in stamps) <= 1


def test_a_looping_bag_ends_the_tracks_and_output_goes_on(robot, ada):
    back = [0.0]
    robot.show(ada, EYE, wrap=lambda stamp, pixels: image_message(stamp - back[0], pixels))
    robot.until_named("Ada")
    track, back[0] = robot.user.presence.track, 60.0
    robot.until(lambda: robot.user.first_name == "Ada" and robot.user.presence.track != track)


def test_the_debug_image_is_drawn_only_while_subscribed_to(robot, ada):
    sent = []
    camera = robot.show(ada, EYE, wrap=lambda *frame: sent.append(frame) or image_message(*frame))
    robot.until_named("Ada")
    assert camera.get_subscription_count() == 1
    drawn = robot.collect(topics.DEBUG_IMAGE, qos=1)
    robot.until(lambda: drawn and all(bytes(drawn[-1].data) != f.tobytes() for _, f in sent[-4:]))
    assert (drawn[-1].width, drawn[-1].height, drawn[-1].encoding) == (640, 480, "bgr8")
    robot.node.destroy_subscription(robot.subscription)
    robot.until(lambda: camera.get_subscription_count() == 1)


def test_every_parameter_is_described_and_numbers_have_a_range(robot):
    for node in CORE:
        listed = robot.request(ListParameters, f"{node}/list_parameters").result.names
        names = sorted(set(listed) - {"use_sim_time", "start_type_description_service"})
        described = robot.request(DescribeParameters, f"{node}/describe_parameters", names=names)
        assert names
        for each in described.descriptors:
            number = each.type in (Parameter.Type.INTEGER.value, Parameter.Type.DOUBLE.value)
            assert each.description
            optional = "or nan" in each.additional_constraints
            assert bool(each.integer_range or each.floating_point_range or optional) == number


def test_the_lifecycle_stops_a_node_and_starts_it_with_new_parameters(robot, ada):
    def change(*transitions):
        for name in transitions:
            step = Transition(label=name)
            assert robot.request(ChangeState, "user_model/change_state", transition=step).success

    def set_threshold(value):
        parameters = [Parameter("known_threshold", value=value).to_parameter_msg()]
        reply = robot.request(SetParameters, "user_model/set_parameters", parameters=parameters)
        return reply.results[0]

    assert robot.request(GetState, "user_model/get_state").current_state.label == "active"
    robot.show(ada, EYE)
    robot.until_named("Ada")
    assert "clean up" in set_threshold(0.9).reason
    change("deactivate", "cleanup")
    robot.until(lambda: robot.user.status == "nobody")
    robot.until(lambda: robot.status("user_model").message == "waiting for activation")
    assert not set_threshold(1.5).successful
    assert set_threshold(0.995).successful
    change("configure", "activate")
    robot.until_named("Ada")


@pytest.mark.parametrize("node", ["people", "face_id", "voice_id"])
def test_a_node_works_again_after_being_deactivated(robot, ada, node):
    for name in ("deactivate", "activate"):
        step = Transition(label=name)
        assert robot.request(ChangeState, f"{node}/change_state", transition=step).success
    robot.show(ada, EYE)
    robot.until_named("Ada")
    robot.until(lambda: not robot.client.status.unready())


@pytest.mark.parametrize("node", CORE)
def test_a_killed_node_comes_back_and_the_last_visitor_is_not_named_meanwhile(
    robot, visitors, node
):
    before, after = visitors.known[0], visitors.known[2]
    present = robot.talk if node.startswith("voice") else robot.show
    topic = EAR if node.startswith("voice") else EYE
    present(before, topic)
    robot.until_named(before.name)
    victim = robot.bringup.nodes[node]
    victim.kill()
    robot.unplug()
    present(after, topic)
    robot.until_named(after.name)
    robot.until(lambda: robot.bringup.nodes.get(node) not in (None, victim))
    restarted = time.monotonic()
    robot.until(lambda: robot.status(node) and robot.status(node).received > restarted + 0.5)
    robot.until(lambda: not robot.client.status.unready())
    names = [user.first_name for user in robot.answers]
    assert before.name not in names[names.index(after.name) :]


@pytest.mark.parametrize("node", ["face_id", "multimodal_fusion"])
def test_a_name_is_withdrawn_while_its_source_is_down(robot, ada, node):
    robot.show(ada, EYE)
    robot.until_named("Ada")
    process = robot.bringup.nodes[node]
    process.suspend()
    try:
        robot.until(lambda: robot.user.status == "nobody")
    finally:
        process.resume()
    robot.until_named("Ada")


def test_the_probe_finds_sensors_and_a_reader_that_cannot_hear(robot, ada):
    robot.show(ada, EYE, qos=qos_profile_sensor_data)
    robot.stream("dialogue", msg.DialogueEvent, None, rate=0.001, qos=qos_profile_sensor_data)
    robot.until_named("Ada")
    found = probe(robot.client, 0.1)
    assert (EYE, "image", False) in {(s.name, s.kind, s.reliable) for s in found.sensors}
    assert {each.subscriber for each in found.mismatches} == {"user_model", "multimodal_fusion"}


def test_the_watch_feed_has_each_layer_and_the_names(robot, ada):
    robot.show(ada, EYE)
    seen, deadline = set(), time.monotonic() + 30
    layers = {topics.FACE_SINGLE, topics.FACE_SEQUENCE, topics.MULTIMODAL, topics.USER}
    for update in watch(robot.client):
        seen.update(message.topic for message in update.messages)
        if (layers <= seen and update.people) or time.monotonic() > deadline:
            break
    assert layers <= seen
    assert "Ada" in {person.name for person in update.people.values()}


def test_the_player_publishes_where_the_graph_listens(robot, ada):
    robot.client.wait_until_ready()
    answers = Player(robot.client).play(ada.visit(3.0).messages(50.0))
    assert any(user.first_name == "Ada" and 50 <= user.stamp < 54 for _, user in answers)
