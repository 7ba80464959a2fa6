"""What the two storage formats have in common."""

import sys
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from personid_ros.values import JUMP_BACK

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["LARGEST_RECORD", "Channel", "Record", "Storage", "Survey", "zstd"]

LARGEST_RECORD = 256 * 2**20


class Channel(NamedTuple):
    """A recorded topic."""

    topic: str
    type: str


class Record(NamedTuple):
    """A serialised message, with the bag's time in nanoseconds."""

    channel: Channel
    time: int
    data: bytes


@dataclass
class Survey:
    """What a first pass over a file finds.

    `looped` means that the recorder's clock jumped back, as under a simulated clock that
    restarts. Sorting such a file by time would shuffle its laps together.
    """

    counts: Counter[Channel] = field(default_factory=Counter)
    damaged: bool = False
    looped: bool = False
    _latest: dict[Channel, int] = field(default_factory=dict)

    def note(self, channel: Channel, time: int) -> None:
        """Count the next message, in the order of writing."""
        self.counts[channel] += 1
        self.looped |= time < self._latest.get(channel, time) - round(JUMP_BACK * 1e9)
        self._latest[channel] = time


class Storage(Protocol):
    """One file of a bag."""

    survey: Survey

    def records(self, channels: Collection[Channel]) -> Iterator[Record]:
        """Yield messages by time, or as written if the file is damaged or looped."""
