"""Encodes pictures for the browser."""

import base64
import io

from PIL import Image

from personid_ros.values import Pixels


def jpeg(pixels: Pixels) -> bytes:
    """Return BGR pixels as a JPEG file."""
    buffer = io.BytesIO()
    Image.fromarray(pixels[:, :, ::-1]).save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def inline(pixels: Pixels) -> str:
    """Return an address that holds the picture itself, which saves a request."""
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg(pixels)).decode()}"
