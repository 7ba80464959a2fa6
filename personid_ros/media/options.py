"""Parameters that say how to read an audio topic."""

import re
from dataclasses import dataclass

from personid_ros.core.parameter import Options, parameter
from personid_ros.errors import InputError
from personid_ros.media.limits import MAX_CHANNELS, check_audio

AUTOMATIC = -1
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

    def __post_init__(self) -> None:
        """Refuse a wrong format now, and not once for each message."""
        super().__post_init__()
        if self.audio_format:
            parse_audio_format(self.audio_format)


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
