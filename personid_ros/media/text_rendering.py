"""Draws text in any script, which OpenCV's own fonts cannot."""

import subprocess
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, features

_NO_SUCH_CHARACTER = "\U0010ffff"


@lru_cache(maxsize=512)
def lettering(text: str, size: int) -> NDArray[np.uint8]:
    """Return one line of text as a mask. If no installed font has it, it is transliterated."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    path = _font_for("".join(sorted(set(text) - set(map(chr, range(128))))))
    if path is None:
        text, path = anyascii(text), _font_for("")
    font = ImageFont.truetype(str(path), size)
    image = Image.new("L", (int(font.getlength(text)) + 2, round(1.4 * size)))
    ImageDraw.Draw(image).text((0, round(1.05 * size)), text, 255, font, anchor="ls")
    return np.asarray(image)


@lru_cache(maxsize=256)
def _font_for(characters: str) -> Path | None:
    right_to_left = any(unicodedata.bidirectional(c) in {"R", "AL"} for c in characters)
    if right_to_left and not features.check("raqm"):
        return None  # Pillow would draw it backwards
    for path in _fonts(characters):
        font = ImageFont.truetype(str(path), 16)
        missing = bytes(font.getmask(_NO_SUCH_CHARACTER))
        if all(bytes(font.getmask(character)) != missing for character in characters):
            return path
    return None


def _fonts(characters: str) -> Iterator[Path]:
    import matplotlib as mpl

    yield Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    codes = " ".join(f"{ord(character):x}" for character in characters)
    command = ["fc-match", "--format=%{file}", f"sans:outline=true:color=false:charset={codes}"]
    try:
        found = subprocess.run(command, capture_output=True, text=True, timeout=5, check=True)
    except (OSError, subprocess.SubprocessError):
        return
    if found.stdout.lower().endswith((".ttf", ".ttc", ".otf")):
        yield Path(found.stdout)
