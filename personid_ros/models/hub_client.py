"""Run by `download`: fetches one file from Hugging Face, or prints why it could not."""

import os
import sys
from pathlib import Path


def main(repository: str, filename: str, folder: str) -> int:
    """Download into `folder`, in steps small enough for the parent to see progress."""
    os.environ["HF_HUB_DISABLE_XET"] = "1"
    from huggingface_hub import constants, hf_hub_download

    constants.DOWNLOAD_CHUNK_SIZE = 16_384
    Path(folder).mkdir()
    try:
        hf_hub_download(repository, filename, local_dir=folder, token=False)
    except Exception as error:  # noqa: BLE001 - the client has no common base class
        cause = error.__cause__ or error
        response = getattr(error, "response", None) or getattr(cause, "response", None)
        if response is not None:
            reason = f"the hub answered {response.status_code} for {repository}"
        else:
            reason = str(cause).strip().partition("\n")[0] or type(cause).__name__
        sys.stdout.write(reason)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
