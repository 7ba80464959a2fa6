"""The launch arguments, and the processes that they ask for."""

import json
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, cast

from personid_ros import topics
from personid_ros.core.parameter import Numbers, Options, parameter
from personid_ros.errors import InputError
from personid_ros.face.options import FaceOptions
from personid_ros.graph.configuration import (
    load_options,
    parse_options,
    sets_sim_time,
    unknown_name,
)
from personid_ros.graph.nodes import (
    CAMERA,
    DEBUG_IMAGE,
    MICROPHONE,
    NETWORKS,
    NODES,
    PEOPLE,
    PERCEPTION,
    ROS4HRI,
    TRANSCRIPT,
    CameraOptions,
    MicrophoneOptions,
    PeopleOptions,
)
from personid_ros.graph.wiring import FACE_ID, USER_MODEL, VOICE_ID
from personid_ros.voice.options import VoiceOptions

NODES_COMMAND = (sys.executable, "-m", "personid_ros.nodes")
# The launcher's process ID. A process ends by itself when that is no longer its parent.
LAUNCHER_VARIABLE = "PERSONID_LAUNCHER"

_GROUPS = {
    "all": tuple(NODES),
    "perception": PERCEPTION,
    "reasoning": tuple(name for name in NODES if name not in PERCEPTION),
}
_SENSORS = (topics.IMAGE, topics.CAMERA_INFO, topics.DEPTH, topics.AUDIO, topics.DIRECTION)
_REMAPPED = (*(topic.name for topic in _SENSORS), TRANSCRIPT.name)
_ROS_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*/?|/?", re.ASCII)


def _like(options: type[Options], name: str) -> Any:
    declared = next(field for field in fields(options) if field.name == name)
    about = declared.metadata
    return parameter(cast("str", declared.default), about["description"], choices=about["choices"])


@dataclass(frozen=True)
class LaunchArguments(Options):
    """The arguments of `personid bringup` and of bringup.launch.py."""

    store: str = _like(PeopleOptions, "store")
    forget_after_days: int = _like(PeopleOptions, "forget_after_days")
    image_topic: str = parameter("", "Take images from this topic, and open no camera.")
    camera_info_topic: str = parameter(
        "", "Take the camera's calibration from this topic, if it is not beside the images."
    )
    depth_topic: str = parameter("", "Take depth images, aligned to the frames, from this topic.")
    audio_topic: str = parameter("", "Take audio from this topic, and open no microphone.")
    audio_format: str = _like(VoiceOptions, "audio_format")
    audio_channel: int = _like(VoiceOptions, "audio_channel")
    microphone_positions: Numbers = _like(VoiceOptions, "microphone_positions")  # noqa: RUF009
    direction_topic: str = parameter(
        "",
        "Take the direction of sound from this `std_msgs/Int32`, `geometry_msgs/PoseStamped` or "
        "`naoqi_bridge_msgs/SoundLocated` topic.",
    )
    transcript_topic: str = parameter(
        "", "Take sentences from this `std_msgs/String` or `hri_msgs/LiveSpeech` topic."
    )
    camera: str = _like(CameraOptions, "camera")
    microphone: str = _like(MicrophoneOptions, "microphone")
    rotation: str = _like(FaceOptions, "rotation")
    field_of_view: float = _like(FaceOptions, "field_of_view")
    max_distance: float = _like(FaceOptions, "max_distance")
    ignore_regions: Numbers = _like(FaceOptions, "ignore_regions")  # noqa: RUF009
    face_backend: str = _like(FaceOptions, "face_backend")
    voice_backend: str = _like(VoiceOptions, "voice_backend")
    network: str = parameter(
        "local",
        "`local` keeps all ROS traffic on this computer; `subnet` opens it to others.",
        choices=NETWORKS,
    )
    params_file: str = parameter("", "The nodes' parameters, as ROS 2 YAML.")
    namespace: str = parameter("", "A namespace to put before `/personid`.")
    use_sim_time: bool = parameter(default=False, description="Take the time from `/clock`.")
    nodes: str = parameter(
        "all",
        "A comma-separated list of the nodes to run on this computer. It may also contain "
        "`perception` (the sensors, `face_id`, `voice_id` and `debug_image`), `reasoning` (the "
        "other nodes) or `all`.",
    )
    single_process: bool = parameter(
        default=False, description="Run the nodes in one process, which takes less memory."
    )
    ros4hri: bool = parameter(default=False, description="Also run the `ros4hri` node.")
    web: bool = parameter(default=False, description="Also run `personid web`.")
    web_host: str = parameter(
        "127.0.0.1", "The address that `web` listens on. `0.0.0.0` lets other computers connect."
    )
    web_port: int = parameter(
        0, "The port of `web`. With 0 it is 8750, or else any free one.", within=(0, 65535)
    )

    def __post_init__(self) -> None:
        """Refuse names that ROS would refuse later, once in each process."""
        super().__post_init__()
        for name in (*(f"{topic}_topic" for topic in _REMAPPED), "namespace"):
            if not _ROS_NAME.fullmatch(value := getattr(self, name)):
                raise InputError(
                    f"{name} must be words of letters, digits and _ with / between, not {value!r}"
                )


@dataclass(frozen=True)
class Process:
    """The command for some nodes. It ends in ROS arguments, and the launcher adds `namespace`."""

    name: str
    command: tuple[str, ...]
    namespace: str
    nodes: tuple[str, ...]
    network: str


def split_arguments(words: Iterable[str]) -> dict[str, str]:
    """Read `NAME:=VALUE` words. Of two with one name the later wins, as in `ros2 launch`."""
    given = {}
    for word in words:
        name, separator, value = word.partition(":=")
        if not separator:
            raise InputError(f"write an argument as NAME:=VALUE, not {word!r}")
        given[name] = value
    return given


def included_arguments(configurations: Mapping[str, str], passed: Iterable[str]) -> dict[str, str]:
    """Pick our arguments from a parent launch file's: those that were `passed`, and the clock.

    The parent's `camera` or `params_file` means something else. A pushed namespace is added.
    """
    ours = {field.name for field in fields(LaunchArguments)} & {*passed, "use_sim_time"}
    given = {name: configurations[name] for name in ours if name in configurations}
    pushed, own = configurations.get("ros_namespace", ""), given.get("namespace", "")
    if own.startswith("/") and own != "/":
        return given
    pushed, own = pushed.strip("/"), own.strip("/")
    # Many launch files both push their namespace and pass it on.
    parts = [pushed] if f"/{pushed}".endswith(f"/{own}") else [pushed, own]
    return given | {"namespace": "/".join(filter(None, parts))}


def plan(given: Mapping[str, str]) -> list[Process]:
    """Check the arguments that were `given` and the parameter file, and list the processes."""
    declared = [field.name for field in fields(LaunchArguments)]
    for name in given.keys() - declared:
        raise unknown_name("launch argument", name, declared)
    given = {name: value for name, value in given.items() if value.strip()}
    arguments = parse_options(LaunchArguments, given)
    parameters = {field.name for spec in NODES.values() for field in fields(spec.options)}
    file = Path(arguments.params_file).expanduser() if arguments.params_file else None
    options = load_options(
        file,
        {name: value for name, value in given.items() if name in parameters},
        namespace=arguments.namespace,
    )
    if file and "use_sim_time" not in given:
        arguments = replace(arguments, use_sim_time=sets_sim_time(file, NODES))
    names = _chosen(arguments, options)
    groups = {"personid": names} if arguments.single_process else {name: [name] for name in names}
    if FACE_ID.name in groups and DEBUG_IMAGE.name in groups:
        # It is idle nearly always, and needs the same frames and libraries.
        groups[FACE_ID.name] += groups.pop(DEBUG_IMAGE.name)
    if USER_MODEL.name in groups and TRANSCRIPT.name in groups:
        groups[USER_MODEL.name] += groups.pop(TRANSCRIPT.name)
    processes = [_process(label, group, arguments, options) for label, group in groups.items()]
    if arguments.web:
        processes.append(_web(arguments, options, processes[0].namespace))
    return processes


def _chosen(arguments: LaunchArguments, options: Mapping[str, Options]) -> list[str]:
    words = re.findall(r"[^,\s]+", arguments.nodes)
    for word in set(words) - _GROUPS.keys() - NODES.keys():
        raise unknown_name("node", word, [*_GROUPS, *NODES])
    names = {name for word in words for name in _GROUPS.get(word, [word])}
    for spec, topic in ((CAMERA, arguments.image_topic), (MICROPHONE, arguments.audio_topic)):
        if topic or getattr(options[spec.name], spec.name).lower() == "none":
            names.discard(spec.name)
    if not arguments.ros4hri and ROS4HRI.name not in words:
        names.discard(ROS4HRI.name)
    if not arguments.transcript_topic:
        names.discard(TRANSCRIPT.name)
    if not names:
        raise InputError(f"nodes:={arguments.nodes} leaves no node to run")
    return [name for name in NODES if name in names]


def _process(
    label: str, names: list[str], arguments: LaunchArguments, options: Mapping[str, Options]
) -> Process:
    command = [*NODES_COMMAND, *names]
    # ROS's own -p cannot address one of a process's nodes without knowing its full namespace.
    settings = {name: changed for name in names if (changed := _changed(options[name]))}
    command += ["--parameters", json.dumps(settings), "--network", arguments.network, "--ros-args"]
    if arguments.use_sim_time:
        command += ["-p", "use_sim_time:=true"]
    prefix = arguments.namespace.strip("/")
    for topic in _REMAPPED:
        if target := getattr(arguments, f"{topic}_topic"):
            # A relative name is the robot's own, so it is beside `personid` and not under it.
            parts = [target] if target.startswith("/") else [prefix, target]
            full = "/".join(filter(None, (part.strip("/") for part in parts)))
            command += ["-r", f"{topic}:=/{full}"]
    namespace = f"{prefix}/personid".lstrip("/")
    return Process(label, tuple(command), namespace, tuple(names), arguments.network)


def _web(arguments: LaunchArguments, options: Mapping[str, Any], namespace: str) -> Process:
    """Always a process of its own, so that no node loads its libraries or waits for a page."""
    flags = {
        "host": arguments.web_host,
        "port": arguments.web_port,
        "store": options[PEOPLE.name].store,
        "namespace": arguments.namespace,
        "network": arguments.network,
        "parameters": json.dumps({s.name: _changed(options[s.name]) for s in (FACE_ID, VOICE_ID)}),
    }
    words = (f"--{name}={value}" for name, value in flags.items() if value)
    command = (sys.executable, "-m", "personid_ros.cli", "web", *words, "--ros-args")
    return Process("web", command, namespace, (), arguments.network)


def _changed(options: Options) -> dict[str, object]:
    defaults = asdict(type(options)())
    return {
        key: value for key, value in asdict(options).items() if str(value) != str(defaults[key])
    }
