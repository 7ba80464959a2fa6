"""Warns of bad messages without flooding the terminal."""

import logging
from collections import Counter

_LOG = logging.getLogger(__name__)


class Skipped:
    """Counts the bad messages of each topic, and warns at the 1st, 10th, 100th and so on."""

    def __init__(self) -> None:
        """Start with none."""
        self.counts: Counter[str] = Counter()
        self.reasons: dict[str, str] = {}  # the latest of each topic

    def note(self, topic: str, reason: object) -> None:
        """Count one."""
        self.counts[topic] += 1
        self.reasons[topic] = str(reason)
        if str(count := self.counts[topic]).rstrip("0") == "1":
            _LOG.warning("skipped a bad message on %s (%d so far): %s", topic, count, reason)
