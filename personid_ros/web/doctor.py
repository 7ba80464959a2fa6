"""Gets the findings of `personid doctor`, whose libraries and models stay out of this process."""

import json
import os
import subprocess
import sys
from pathlib import Path

from personid_ros.errors import PersonIdError

_TIMEOUT = 180.0


class Doctor:
    """It opens no device: a visit to a page must not switch on a camera or a microphone."""

    def __init__(self, store: Path, namespace: str, network: str) -> None:
        """Check this store, and the graph with these launch arguments."""
        options = {"store": store, "namespace": namespace, "network": network}
        options |= {"camera": "none", "microphone": "none"}
        self._command = [sys.executable, "-m", "personid_ros.cli", "doctor", "--json"]
        self._command += [f"--{name}={value}" for name, value in options.items()]
        # Joining the graph changes this process's environment for a moment.
        self._environment = dict(os.environ)

    def findings(self) -> list[dict[str, str]]:
        """Return each one's `subject`, `status`, `finding` and `remedy`."""
        try:
            done = subprocess.run(
                self._command,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_TIMEOUT,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise PersonIdError("`personid doctor` did not finish") from None
        # The middleware may print lines of its own.
        if not (lines := [line for line in done.stdout.splitlines() if line.startswith("{")]):
            raise PersonIdError(done.stderr.strip().rpartition("\n")[2])
        return list(map(json.loads, lines))
