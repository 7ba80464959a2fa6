"""Each topic's message type and quality of service, and the names of the services."""

from importlib import import_module
from typing import Any

from personid import msg, srv
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

from personid_ros import topics
from personid_ros.errors import InputError
from personid_ros.nodes.transport.convert import message_type
from personid_ros.topics import Topic

ENROLL = "enroll"
GET_GALLERY = "get_gallery"
SERVICES = {
    "list_people": srv.ListPeople,
    "rename_person": srv.RenamePerson,
    "merge_people": srv.MergePeople,
    "forget_person": srv.ForgetPerson,
    "undo_learning": srv.UndoLearning,
    GET_GALLERY: srv.GetGallery,
}

# Queue depths. No audio may be lost while its subscriber is busy: 1000 is 10 s of 10 ms chunks.
_DEPTHS: dict[Topic[Any], int] = {topics.IMAGE: 10, topics.DEBUG_IMAGE: 1, topics.AUDIO: 1000}
_DEPTH = 100
# By name, so that a node imports only the packages that it uses.
_STANDARD: dict[Topic[Any], str] = {
    **dict.fromkeys((topics.IMAGE, topics.DEPTH, topics.DEBUG_IMAGE), "sensor_msgs/msg/Image"),
    topics.CAMERA_INFO: "sensor_msgs/msg/CameraInfo",
    topics.DIRECTION: "std_msgs/msg/Int32",
    topics.USER_POSE: "geometry_msgs/msg/PoseStamped",
    topics.MARKERS: "visualization_msgs/msg/MarkerArray",
}


def type_of(topic: Topic[Any]) -> Any:
    """Return the message class that this package publishes, or expects, on `topic`."""
    if topic in _STANDARD:
        return message_class(_STANDARD[topic])
    special: dict[Topic[Any], Any] = {
        topics.AUDIO: msg.Audio,
        topics.ROBOT_SPEAKING: Bool,
        topics.GALLERY: msg.GalleryRevision,
    }
    return special.get(topic) or message_type(topic.kind)


def qos_of(topic: Topic[Any]) -> Any:
    """Return the reliable profile of `topic`."""
    if topic.latched:
        return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    return QoSProfile(depth=_DEPTHS.get(topic, _DEPTH))


def message_class(kind: str) -> Any:
    """Return the class of a type such as `sensor_msgs/msg/Image`, or raise `InputError`."""
    package, _, name = kind.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"{kind} is not installed here: source its workspace first") from error
