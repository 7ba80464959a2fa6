"""Unpacks the frames of image_transport's `zstd` plugin."""

import struct
import sys
import zlib
from types import SimpleNamespace

from personid_ros.errors import InputError
from personid_ros.media.encodings import raw_decoder
from personid_ros.media.limits import MAX_FRAME_PIXELS, check_size
from personid_ros.values import Pixels

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Height, width, byte order, step, and the length of the encoding's name, which follows.
_HEADER = struct.Struct("<IIBII")
_LONGEST_ENCODING = 64
_MOST_PIXEL_BYTES = 8
_GZIP = b"\x1f\x8b"


def decode_zstd_image(data: bytes) -> Pixels:
    """Return BGR pixels. Despite the plugin's name, its data may be gzip."""
    try:
        height, width, is_bigendian, step, length = _HEADER.unpack_from(data)
        check_size(width, height, MAX_FRAME_PIXELS)
        start = _HEADER.size + min(length, _LONGEST_ENCODING)
        encoding, packed = data[_HEADER.size : start].decode(), data[start:]
        unpacker = zlib.decompressobj(31) if packed.startswith(_GZIP) else zstd.ZstdDecompressor()
        most = min(2 * max(step, 1) * height, _MOST_PIXEL_BYTES * MAX_FRAME_PIXELS)
        raw = unpacker.decompress(packed, most)
    except (struct.error, UnicodeDecodeError, zlib.error, zstd.ZstdError) as error:
        raise InputError("the zstd image is damaged or cut short") from error
    layout = {"height": height, "width": width, "step": step, "is_bigendian": is_bigendian}
    return raw_decoder(SimpleNamespace(**layout, encoding=encoding, data=raw))()
