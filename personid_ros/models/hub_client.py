"""Run by `download`: fetches one file from Hugging Face, or prints why it could not."""

import os
import sys
from pathlib import Path


def main(repository: str, filename: str, folder: str) -> int:
    """Download into `folder`, in steps small enough for the parent to see progress."""
    os.environ.update(HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1")
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    constants.DOWNLOAD_CHUNK_SIZE = 16_384
    Path(folder).mkdir()
    try:
        # Unlike the download, this does not retry, so a robot with no network knows at once.
        get_hf_file_metadata(hf_hub_url(repository, filename), token=False)
        hf_hub_download(repository, filename, local_dir=folder, token=False)
    except Exception as error:  # noqa: BLE001 - the client has no common base class
        cause = error.__cause__ or error
        response = getattr(error, "response", None) or getattr(cause, "response", None)
        if response is not None:
            reason = f"the hub answered {response.status_code} for {repository}"
        else:
            detail = str(cause).strip().partition("\n")[0] or type(cause).__name__
            reason = f"{constants.ENDPOINT}: {detail}"
        sys.stdout.write(reason)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
