"""Decides when to publish a latched answer: on each change, and otherwise at a steady rate."""

from math import inf

# Just under a second, because ticks are a tenth of a second apart and may be late.
_IDLE_PERIOD = 0.85


class PublishThrottle:
    """Remembers what one topic last carried."""

    def __init__(self) -> None:
        """Start with nothing published."""
        self._content: object = None
        self._published_at = -inf
        self._published_since_tick = False
        self._repeat = False

    def tick(self, now: float, *, in_view: bool) -> None:
        """Ask for a repeat: once in each tick while a face is in view, else once a second."""
        idle = abs(now - self._published_at) > _IDLE_PERIOD
        self._repeat = idle or (in_view and not self._published_since_tick)
        self._published_since_tick = False

    def is_due(self, content: object, now: float) -> bool:
        """Whether to publish `content`. If so, it counts as published."""
        if content == self._content and not self._repeat:
            return False
        self._published_since_tick = not self._repeat
        self._content, self._published_at, self._repeat = content, now, False
        return True
