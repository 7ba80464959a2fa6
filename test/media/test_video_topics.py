import gzip
import struct
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from media_files import video_packets

from personid_ros.errors import InputError
from personid_ros.media.messages import ImageDecoder
from personid_ros.media.zstd_image import zstd

T0 = 1_700_000_000
PICTURES = [np.full((96, 128, 3), (20 + 7 * n, 90, 200), np.uint8) for n in range(30)]


def header(number):
    return Fields(stamp=Fields(sec=T0 + number, nanosec=0))


def decoded(messages):
    """The number in each frame's stamp, and the number in its pixels."""
    decoder = ImageDecoder()
    frames = [frame for message in messages for frame in decoder.decode(message)]
    return [(f.stamp - T0, round((f.decode()[..., 0].mean() - 19) / 7)) for f in frames]


def numbered(*span):
    return [(number, number) for number in range(*span)]


@pytest.fixture(scope="module", params=["libx264", "libx265"])
def packets(request):
    return video_packets(PICTURES, request.param)


def test_ffmpeg_packets_joined_late_begin_at_the_next_key_frame(packets):
    messages = [
        Fields(header=header(n), encoding="libx264", pts=n, data=data)
        for n, data in enumerate(packets)
    ]
    assert decoded(messages) == numbered(30)
    assert decoded(messages[3:]) == numbered(10, 30)


@pytest.mark.parametrize("label", ["h264", "H.265", "hevc", "jpeg", ""])
def test_video_in_compressed_images_whatever_its_label(packets, label):
    messages = [Fields(header=header(n), format=label, data=data) for n, data in enumerate(packets)]
    assert decoded(messages) == numbered(29)


def test_video_cut_anywhere_in_plain_images(packets):
    messages = [
        Fields(header=header(n), encoding="h264", data=piece)
        for n, data in enumerate(packets)
        for piece in (data[:11], data[11:])
    ]
    assert decoded(messages) == numbered(29)


def test_video_recovers_from_lost_and_damaged_messages(packets):
    spoilt = [*packets[:4], packets[4][:9], b"", *packets[6:7], b"junk", *packets[8:]]
    messages = [Fields(header=header(n), encoding="", pts=n, data=d) for n, d in enumerate(spoilt)]
    assert decoded(messages)[-20:] == numbered(10, 30)


def test_video_that_never_gives_a_frame_says_so():
    with pytest.raises(InputError, match=r"no H\.264 or H\.265 key frame in 300 messages"):
        decoded([Fields(header=header(0), encoding="av1", pts=0, data=b"\x12\x00")] * 300)


def zstd_image(compress, pixels, height=96):
    about = struct.pack("<IIBII", height, 128, 0, 3 * 128, 4) + b"rgb8"
    return Fields(format="zstd", data=about + compress(pixels[..., ::-1].tobytes()))


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
def test_the_zstd_transport(compress):
    (frame,) = ImageDecoder().decode(zstd_image(compress, PICTURES[3]))
    np.testing.assert_array_equal(frame.decode(), PICTURES[3])
    with pytest.raises(InputError, match="over the limit"):
        ImageDecoder().decode(zstd_image(compress, PICTURES[3], height=10**6))[0].decode()


@given(st.sampled_from([gzip.compress, zstd.compress]), st.integers(1, 36), st.binary(max_size=9))
def test_a_zstd_image_that_is_cut_short_is_refused(compress, length, junk):
    message = zstd_image(compress, PICTURES[0])
    message.data = message.data[:length] + junk
    with pytest.raises(InputError):
        ImageDecoder().decode(message)[0].decode()
