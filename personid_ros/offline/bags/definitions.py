"""The layouts of the messages that are read. Humble's SQLite bags do not carry their own."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

DIALOGUE_TYPE = "personid/msg/DialogueEvent"
RELEASED_DIALOGUE_TYPE = "personid/msg/DialogueEvent010"  # its layout in version 0.1.0
BOOL_TYPE = "std_msgs/msg/Bool"

_HEADER = "std_msgs/Header header"
_DIALOGUE = (
    _HEADER,
    "string kind",
    "string first_name",
    "string last_name",
    "float32 confidence",
    "string person_id",
)
_FIELDS = {
    "personid/msg/Audio": (_HEADER, "uint32 sample_rate", "uint8 channels", "int16[] samples"),
    RELEASED_DIALOGUE_TYPE: _DIALOGUE,
    DIALOGUE_TYPE: (*_DIALOGUE, "string track", "string text"),
    "naoqi_bridge_msgs/msg/AudioBuffer": (
        _HEADER,
        "uint16 frequency",
        "uint8[] channel_map",
        "int16[] data",
    ),
    "naoqi_bridge_msgs/msg/SoundLocated": (
        _HEADER,
        *(f"float64 {name}" for name in ("azimuth", "elevation", "confidence", "energy")),
        *(f"geometry_msgs/Twist head_position_frame_{name}" for name in ("torso", "robot")),
    ),
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": (
        _HEADER,
        "int32 width",
        "int32 height",
        "string encoding",
        "uint64 pts",
        "uint8 flags",
        "bool is_bigendian",
        "uint8[] data",
    ),
    # From ros-drivers' package.
    "audio_common_msgs/msg/AudioData": ("uint8[] data",),
    "audio_common_msgs/msg/AudioDataStamped": (_HEADER, "AudioData audio"),
    "audio_common_msgs/msg/AudioInfo": (
        "uint8 channels",
        "uint32 sample_rate",
        "string sample_format",
        "uint32 bitrate",
        "string coding_format",
    ),
    # From mgonzs13's package. Its inner types share names with the above, so they are renamed.
    "audio_common_msgs/msg/AudioStamped": (_HEADER, "Audio audio"),
    "audio_common_msgs/msg/Audio": ("TypedData audio_data", "TypedInfo info"),
    "audio_common_msgs/msg/TypedData": tuple(
        f"{kind}[] {kind}_data" for kind in ("float32", "int32", "int16", "int8", "uint8")
    ),
    "audio_common_msgs/msg/TypedInfo": tuple(
        f"int32 {name}" for name in ("format", "channels", "rate", "chunk")
    ),
}


@cache
def typestore() -> Typestore:
    """Return these types and ROS's own, whose images are the same in every distribution."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for name, fields in _FIELDS.items():
        types.update(get_types_from_msg("\n".join(fields), name))
    store.register(types)
    return store
