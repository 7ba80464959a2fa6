"""Names for tracks."""

from itertools import count


class TrackNames:
    """Names that differ across restarts, and are the same in every replay."""

    def __init__(self, prefix: str) -> None:
        """Every name starts with `prefix`, and is valid in a ROS topic."""
        self._prefix, self._serial = prefix, count()

    def new(self, stamp: float) -> str:
        """Name a track that starts at `stamp`."""
        return f"{self._prefix}{round(abs(stamp) * 1000) % 16**8:x}_{next(self._serial)}"
