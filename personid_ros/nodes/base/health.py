"""A node's status report on `/diagnostics`."""

import time
from collections import Counter
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

DIAGNOSTICS = "/diagnostics"
DIAGNOSTICS_DEPTH = 50
REPORT_PERIOD = 1.0

_WARNING_LASTS = 3.0  # seconds for which a fault stays in the reports after it last occurred
# Seconds between log lines about a lasting fault. The interval doubles from one to the other.
_FIRST_REPEAT = 5.0
_SLOWEST_REPEAT = 60.0


class Health:
    """Collects one node's rates, latency and faults between two reports."""

    def __init__(self, logger: Any) -> None:
        """Log faults through `logger`."""
        self.facts: dict[str, object] = {}
        self.waiting_for = ""
        self._logger = logger
        self._counts: Counter[str] = Counter()
        self._latencies: list[float] = []
        self._since = time.monotonic()
        self._warnings: dict[str, tuple[str, float]] = {}
        self._repeats: dict[str, tuple[float, float]] = {}  # when logged, and the next interval

    def count(self, topic: str) -> None:
        """Note one message."""
        self._counts[topic] += 1

    def took(self, latency: float) -> None:
        """Note the time from an input's stamp to the publishing of its result."""
        self._latencies.append(latency)

    def warn(self, cause: str, text: str, *, log: bool = True) -> None:
        """Report a fault for the next few seconds. One that lasts is logged ever less often."""
        now = time.monotonic()
        logged_at, interval = self._repeats.get(cause, (0.0, 0.0))
        if cause not in self._warnings and now - logged_at > _SLOWEST_REPEAT:
            interval = 0.0
        self._warnings[cause] = (text, now)
        if log and now - logged_at >= interval:
            self._repeats[cause] = (now, min(max(2 * interval, _FIRST_REPEAT), _SLOWEST_REPEAT))
            self._logger.warning(text)

    def report(self, name: str) -> Any:
        """Return the status since the last report."""
        now = time.monotonic()
        self._warnings = {
            cause: (text, at)
            for cause, (text, at) in self._warnings.items()
            if now - at < _WARNING_LASTS
        }
        values = {"ready": str(not self.waiting_for).lower(), **self.facts}
        for topic, count in self._counts.items():
            values[f"{topic} rate (Hz)"] = f"{count / max(now - self._since, 1e-3):.1f}"
            self._counts[topic] = 0
        if latencies := self._latencies:
            values["mean latency (ms)"] = f"{1000 * sum(latencies) / len(latencies):.1f}"
            values["max latency (ms)"] = f"{1000 * max(latencies):.1f}"
        self._latencies, self._since = [], now
        faults = [f"waiting for {self.waiting_for}"] if self.waiting_for else []
        faults += [text for text, _ in list(self._warnings.values())]
        return DiagnosticStatus(
            level=DiagnosticStatus.WARN if faults else DiagnosticStatus.OK,
            name=name,
            message="; ".join(faults) or "OK",
            hardware_id="personid",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
