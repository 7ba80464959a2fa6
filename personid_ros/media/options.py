"""Parameters that say how to read an audio topic."""

import math
import re
from dataclasses import dataclass
from itertools import combinations

from personid_ros.core.parameter import Numbers, Options, parameter
from personid_ros.errors import InputError
from personid_ros.media.limits import MAX_CHANNELS, check_audio

AUTOMATIC = -1
_MOST_MICROPHONES = 16
_SPANS, _FARTHEST = (0.01, 1.0), 3.0  # metres across an array, and from it to the camera
# GStreamer's names, such as S16LE, F32BE and U8.
SAMPLE_FORMAT = re.compile(r"([SU](?:8|16|24|32)|F32|F64)(LE|BE)?")


@dataclass(frozen=True)
class AudioOptions(Options):
    """The parameters of `voice_id` that apply before its stage, and so to a bag as well."""

    audio_format: str = parameter(
        "",
        "The sample type, rate and channel count of raw `AudioData`, such as `S16LE,16000,1`. "
        "It is needed if the driver has no `audio_info` topic.",
    )
    audio_channel: int = parameter(
        AUTOMATIC,
        "The audio channel to use, counted from 0. With -1, the channel with speech is chosen.",
        within=(AUTOMATIC, MAX_CHANNELS - 1),
    )
    microphone_positions: Numbers = parameter(
        (),
        "The x, y and z of each channel's microphone, in one flat list, in metres in the camera's "
        "optical frame. It turns on the direction of sound. Give `nan` for a channel that is no "
        "microphone.",
    )

    def __post_init__(self) -> None:
        """Refuse a wrong format now, and not once for each message."""
        super().__post_init__()
        if self.audio_format:
            parse_audio_format(self.audio_format)
        if self.microphone_positions:
            _check_array(self.microphone_positions)

    def check_channels(self, channels: int) -> None:
        """Refuse audio that `microphone_positions`, if it is given, does not fit."""
        if (listed := len(self.microphone_positions) // 3) and listed != channels:
            raise InputError(
                f"microphone_positions lists {listed} microphones, but the audio has {channels} "
                f"channel{'s' * (channels > 1)}: give x, y and z for each channel, and nan for "
                "one that is no microphone"
            )


def _check_array(numbers: Numbers) -> None:
    if len(numbers) % 3:
        raise InputError(
            f"microphone_positions needs x, y and z for each channel, not {len(numbers)} numbers"
        )
    places = zip(*[iter(numbers)] * 3, strict=True)
    used = [place for place in places if not all(map(math.isnan, place))]
    if not 2 <= len(used) <= _MOST_MICROPHONES:
        raise InputError(f"microphone_positions needs from 2 to {_MOST_MICROPHONES} microphones")
    if not all(math.hypot(*place) <= _FARTHEST for place in used):
        raise InputError(
            f"microphone_positions must be in metres, and within {_FARTHEST:g} m of the camera"
        )
    span = max(math.dist(*pair) for pair in combinations(used, 2))
    if not _SPANS[0] <= span <= _SPANS[1]:
        raise InputError(
            f"microphone_positions must span from {_SPANS[0]:g} to {_SPANS[1]:g} m, not {span:.3g}"
        )


def parse_audio_format(text: str) -> tuple[str, int, int]:
    """Return the sample type, the rate and the number of channels, which is 1 if left out.

    >>> parse_audio_format("s16le, 16000")
    ('S16LE', 16000, 1)
    """
    parts = re.fullmatch(r"(\w+)\W+(\d{1,9})(?:[\s,:/]+(\d{1,9}))?", text.strip().upper(), re.ASCII)
    if not parts or not SAMPLE_FORMAT.fullmatch(parts[1]):
        raise InputError(
            "audio_format must be a sample type, a rate and a number of channels, such as "
            f"S16LE,16000,1, not {text!r}"
        )
    rate, channels = int(parts[2]), int(parts[3] or 1)
    check_audio(rate, channels)
    return parts[1], rate, channels
