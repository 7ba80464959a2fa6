"""A temporary folder for faces and voices, which `forget` would not reach if it stayed behind."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# `read` returns when the pipe closes, which the kernel does however its owner ends. A service
# manager signals every process of a service, and this one must still do its job.
_DELETE_WHEN_ORPHANED = 'trap "" HUP INT TERM; read -r _; rm -rf -- "$0"'


@contextmanager
def scratch_folder(prefix: str) -> Iterator[Path]:
    """Give a private folder that goes when the block ends, or when this process is killed."""
    with (
        TemporaryDirectory(prefix=prefix) as folder,
        subprocess.Popen(
            ["/bin/sh", "-c", _DELETE_WHEN_ORPHANED, folder],
            stdin=subprocess.PIPE,
            start_new_session=True,
        ),
    ):
        yield Path(folder)
