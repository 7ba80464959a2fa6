"""Decodes photos and compressed frames into upright BGR pixels."""

import io
import warnings
from pathlib import Path
from typing import cast

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from personid_ros.errors import InputError
from personid_ros.media.encodings import to_eight_bits
from personid_ros.media.files import reading
from personid_ros.media.limits import MAX_PHOTO_BYTES, MAX_PHOTO_PIXELS, check_size
from personid_ros.values import Pixels

_DAMAGED = "the image is damaged or cut short"
_ENOUGH_WIDTH = 1920
_JPEG_END = b"\xff\xd9"
_JPEG_SCALES = (
    (4, cv2.IMREAD_REDUCED_COLOR_4),
    (2, cv2.IMREAD_REDUCED_COLOR_2),
    (0, cv2.IMREAD_COLOR),
)
# Pillow would hand some other formats, such as PostScript, to outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "BMP", "GIF", "TIFF", "JPEG2000", "PPM", "SUN")
_OPENCV_ONLY = (b"P7", b"PF", b"Pf", b"#?")  # PAM, PFM and Radiance


def read_photo(path: Path | str) -> Pixels:
    """Read a photo, upright. A large JPEG is read at half or quarter size, which is faster."""
    with reading(path):
        if Path(path).stat().st_size > MAX_PHOTO_BYTES:
            raise InputError(f"it is over the limit of {MAX_PHOTO_BYTES >> 20} MB for a photo")
        return decode_image(Path(path).read_bytes(), MAX_PHOTO_PIXELS)


def decode_image(data: bytes, max_pixels: int) -> Pixels:
    """Decode an image file's bytes, once its header shows that it is not too large."""
    try:
        if data.startswith(_OPENCV_ONLY):
            return _with_opencv(data, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH, max_pixels)
        image = _open(stream := io.BytesIO(data))
        check_size(*image.size, max_pixels)
        if image.format not in {"JPEG", "MPO"}:
            return _with_pillow(image)
        if data.rfind(_JPEG_END, stream.tell()) < 0:  # OpenCV 4.6 would fill the rest with grey
            raise InputError(_DAMAGED)
        flag = next(f for scale, f in _JPEG_SCALES if max(image.size) >= scale * _ENOUGH_WIDTH)
        return _with_opencv(data, flag, max_pixels)
    except UnidentifiedImageError as error:
        raise InputError("not an image in a known format") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"it is over the limit of {max_pixels // 10**6} megapixels") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, cv2.error) as error:
        raise InputError(_DAMAGED) from error


def _open(stream: io.BytesIO) -> Image.Image:
    data = stream.getvalue()
    if data[4:8] == b"ftyp":
        import pillow_heif  # slow to load, and only phone photos need it

        pillow_heif.register_heif_opener()
    Image.preinit()
    if not data.startswith((b"\xff\xd8", b"\x89PNG")):
        Image.init()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about odd metadata, and about a size that we check
        return Image.open(stream, formats=[f for f in _FORMATS if f in Image.OPEN])


def _with_opencv(data: bytes, flag: int, max_pixels: int) -> Pixels:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flag)
    if pixels is None:
        raise InputError(_DAMAGED)
    check_size(pixels.shape[1], pixels.shape[0], max_pixels)
    return to_eight_bits(pixels if pixels.ndim == 3 else cv2.merge([pixels] * 3))


def _with_pillow(image: Image.Image) -> Pixels:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):  # deep grey, which `convert` would clip to white
        return cast("Pixels", cv2.cvtColor(to_eight_bits(np.asarray(image)), cv2.COLOR_GRAY2BGR))
    image.info.pop("transparency", None)
    rgb = image if image.mode == "RGB" else image.convert("RGB")
    return cast("Pixels", cv2.cvtColor(np.asarray(rgb), cv2.COLOR_RGB2BGR))
