"""Run by `download`: appends the rest of one file from Hugging Face, or prints why it could not."""

import os
import sys
import threading
import time
from http import HTTPStatus
from pathlib import Path

# The exit status when the hub did not answer, so that no other file would come either.
UNREACHABLE = 2
_PAUSES_AFTER_SERVER_ERRORS = (1, 2, 4, 8)  # seconds of backoff after an HTTP 5xx


def main(repository: str, filename: str, partial: str) -> int:
    """Download with the hub's own time-outs and retries. End as soon as the parent does."""
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    # A broken connection loses the chunk under way, which by default is 10 MB.
    constants.DOWNLOAD_CHUNK_SIZE = 16_384
    try:
        _append(hf_hub_url(repository, filename), Path(partial))
    except HfHubHTTPError as error:
        if error.response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return 0  # nothing is left to fetch, and the parent checks the hash
        sys.stdout.write(f"the hub answered {error.response.status_code} for {repository}")
        return 1
    except Exception as error:  # noqa: BLE001 - the HTTP library differs between the hub's versions
        detail = str(error).strip().partition("\n")[0] or type(error).__name__
        sys.stdout.write(f"{constants.ENDPOINT}: {detail}")
        return UNREACHABLE
    return 0


def _append(url: str, partial: Path) -> None:
    from huggingface_hub.errors import HfHubHTTPError

    # `hf_hub_download` discards a partial download, whereas `http_get` can resume it.
    from huggingface_hub.file_download import http_get

    for pause in (*_PAUSES_AFTER_SERVER_ERRORS, 0):
        try:
            with partial.open("ab", buffering=0) as file:
                return http_get(url, file, resume_size=file.tell())
        except HfHubHTTPError as error:  # noqa: PERF203
            if not (pause and error.response.is_server_error):
                raise
            time.sleep(pause)
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
