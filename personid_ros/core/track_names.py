"""Names for tracks."""

import math
import re
from itertools import count

_NAME = re.compile(r"(\w)([0-9a-f]{1,8})_\d+")


class TrackNames:
    """Names that differ across restarts, and are the same in every replay."""

    def __init__(self, prefix: str) -> None:
        """Every name starts with `prefix`, and is valid in a ROS topic."""
        self._prefix, self._serial = prefix, count()

    def new(self, stamp: float) -> str:
        """Name a track that starts at `stamp`."""
        return f"{self._prefix}{round(abs(stamp) * 1000) % 16**8:x}_{next(self._serial)}"


def seconds_apart(one: str, other: str) -> float:
    """Return the time between the starts of two tracks, or infinity unless they are of one kind.

    >>> seconds_apart(TrackNames("f").new(7.0), TrackNames("f").new(7.25))
    0.25
    """
    first, second = _NAME.fullmatch(one), _NAME.fullmatch(other)
    if not (first and second and first[1] == second[1]):
        return math.inf
    return abs(int(first[2], 16) - int(second[2], 16)) / 1000
