import pytest

from personid_ros.errors import InputError
from personid_ros.graph.launch import included_arguments, plan, split_arguments
from personid_ros.graph.nodes import CORE


def commands(*words):
    return {process.name: process.command for process in plan(split_arguments(words))}


def test_by_default_each_node_has_a_process_on_this_computer_alone():
    started = commands()
    assert set(started) == {"camera", "microphone", *CORE}
    assert "debug_image" in started["face_id"]
    assert all(" --network local " in " ".join(command) for command in started.values())
    assert {process.namespace for process in plan({})} == {"personid"}


def test_a_robots_own_topic_opens_no_device():
    started = commands("image_topic:=eye/raw", "audio_topic:=/ear", "namespace:=/r1/")
    assert not {"camera", "microphone"} & started.keys()
    assert "image:=/r1/eye/raw" in started["face_id"]
    assert "audio:=/ear" in started["voice_id"]
    assert plan({"namespace": "/r1/"})[0].namespace == "r1/personid"


def test_a_transcript_costs_no_process():
    started = commands("transcript_topic:=asr/text", "namespace:=r1")
    assert started.keys() == commands().keys()
    assert {"transcript", "transcript:=/r1/asr/text"} <= set(started["user_model"])
    assert "transcript" not in commands()["user_model"]


def test_the_two_groups_share_out_the_nodes():
    here, there = commands("nodes:=perception"), commands("nodes:=reasoning", "ros4hri:=True")
    assert set(here) == {"camera", "microphone", "face_id", "voice_id"}
    assert sorted([*here, *there]) == sorted([*commands(), "ros4hri"])
    assert list(commands("nodes:=people, face_id")) == ["face_id", "people"]


def test_one_process_can_hold_them_all():
    (command,) = commands("single_process:=true", "camera:=None").values()
    assert {*CORE, "microphone"} <= set(command)
    assert "camera" not in command


def test_an_argument_beats_the_file_but_its_default_does_not(tmp_path):
    file = tmp_path / "robot.yaml"
    file.write_text(
        "/**:\n  ros__parameters:\n    face_backend: classic\n    voice_backend: classic\n"
        "    use_sim_time: true\n"
        "camera:\n  ros__parameters:\n    rate: 30\n    camera: 2\n"
    )
    started = commands(f"params_file:={file}", "voice_backend:=neural")
    assert '{"face_id": {"face_backend": "classic"}}' in started["face_id"]
    assert '{"voice_id": {"voice_backend": "neural"}}' in started["voice_id"]
    assert '{"camera": {"camera": "2", "rate": 30.0}}' in started["camera"]
    assert "use_sim_time:=true" in started["people"]
    assert (
        "use_sim_time:=true"
        not in commands(f"params_file:={file}", "use_sim_time:=false")["people"]
    )


def test_an_include_takes_only_what_is_passed_and_the_clock():
    parents = {"camera": "true", "params_file": "nav2.yaml", "use_sim_time": "True", "store": "x"}
    given = included_arguments(parents | {"wheels": "4"}, ["store", "wheels"])
    assert given == {"store": "x", "use_sim_time": "True", "namespace": ""}


@pytest.mark.parametrize(
    ("pushed", "own", "passed", "full"),
    [
        ("/r1", "r1", False, "r1"),
        ("/r1", "r1", True, "r1"),
        ("/r1", "/r1", True, "r1"),
        ("/fleet/r1", "r1", True, "fleet/r1"),
        ("/r1", "head", True, "r1/head"),
        ("/car1", "r1", True, "car1/r1"),
        ("/r1", "/r2", True, "r2"),
        ("", "r1", True, "r1"),
    ],
)
def test_a_pushed_namespace_counts_once(pushed, own, passed, full):
    parents = {"ros_namespace": pushed, "namespace": own, "image_topic": "eye", "nodes": "face_id"}
    (process,) = plan(
        included_arguments(parents, ["image_topic", "nodes", *["namespace"] * passed])
    )
    assert process.namespace == f"{full}/personid"
    assert f"image:=/{full}/eye" in process.command


@pytest.mark.parametrize(
    ("word", "complaint"),
    [
        (
            "image_topics:=/eye",
            "unknown launch argument 'image_topics'; did you mean 'image_topic'",
        ),
        ("camra:=", "did you mean 'camera'"),
        ("nodes:=face", "did you mean 'face_id'"),
        ("nodes:=,", "leaves no node"),
        ("network:=lan", "network must be one of local, subnet"),
        ("use_sim_time:=maybe", "use_sim_time must be true or false"),
        ("namespace:=my-robot", "namespace must be words"),
        ("camera=0", "NAME:=VALUE"),
        ("params_file:=/no/such.yaml", "/no/such.yaml"),
    ],
)
def test_a_mistake_is_named(word, complaint):
    with pytest.raises(InputError, match=complaint):
        commands(word)
