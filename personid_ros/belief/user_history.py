"""Who was the user when, so that a late dialogue event reaches the right person."""

from collections import deque

_CHANGES_KEPT = 256  # a bound on memory


class UserHistory:
    """The user's track over time. An empty track is nobody."""

    def __init__(self) -> None:
        """Start with nobody."""
        self._changes: deque[tuple[float, str]] = deque(maxlen=_CHANGES_KEPT)

    @property
    def latest(self) -> str:
        """The present user."""
        return self._changes[-1][1] if self._changes else ""

    def at(self, stamp: float) -> str:
        """The user at `stamp`."""
        return next((track for since, track in reversed(self._changes) if since <= stamp), "")

    def note(self, stamp: float, track: str) -> None:
        """Make `track` the user from `stamp` on."""
        if track != self.latest:
            self._changes.append((stamp, track))

    def rename(self, old: str, new: str) -> None:
        """Take the track `old` to have been `new` all along."""
        changes = [(since, new if track == old else track) for since, track in self._changes]
        self._changes = deque(changes, _CHANGES_KEPT)

    def clear(self) -> None:
        """Forget everyone."""
        self._changes.clear()
