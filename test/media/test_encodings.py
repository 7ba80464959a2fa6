import array
import io
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from personid_ros.errors import InputError
from personid_ros.media.messages import to_frame

HEIGHT, WIDTH = 48, 64


def picture(height=HEIGHT, width=WIDTH):
    """Smooth, and different in each channel, so that any swap shows."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    return np.dstack([40 + 60 * x, 90 + 70 * y, 220 - 60 * x * y]).astype(np.uint8)


def yuv(bgr):
    """BT.601, limited range."""
    b, g, r = np.moveaxis(bgr.astype(float), 2, 0)
    y = 16 + 0.257 * r + 0.504 * g + 0.098 * b
    u = 128 - 0.148 * r - 0.291 * g + 0.439 * b
    v = 128 + 0.439 * r - 0.368 * g - 0.071 * b
    return [np.rint(plane).astype(np.uint8) for plane in (y, u, v)]


def encode(bgr, encoding):
    y, u, v = yuv(bgr)
    if encoding in {"yuyv", "yuv422_yuy2"}:
        return np.dstack([y[:, ::2], u[:, ::2], y[:, 1::2], v[:, ::2]])
    if encoding in {"uyvy", "yuv422"}:
        return np.dstack([u[:, ::2], y[:, ::2], v[:, ::2], y[:, 1::2]])
    if encoding.startswith("nv"):
        pair = (v, u) if encoding == "nv21" else (u, v)
        return np.vstack([y, np.dstack([plane[::2, ::2] for plane in pair]).reshape(-1, WIDTH)])
    planes = dict(zip("bgr", np.moveaxis(bgr, 2, 0), strict=True), a=np.zeros_like(y))
    letters = encoding.removeprefix("bayer_").rstrip("168")
    if encoding.startswith("bayer"):
        pixels = np.zeros_like(y)
        for index, letter in enumerate(letters):
            cell = np.s_[index // 2 :: 2, index % 2 :: 2]
            pixels[cell] = planes[letter][cell]
    else:
        pixels = np.dstack([planes[letter] for letter in letters])
    return pixels.astype(np.uint16) * 256 + 7 if encoding.endswith("16") else pixels


def image(pixels, encoding, *, padding=0, big_endian=False, **changes):
    rows = np.ascontiguousarray(pixels.byteswap() if big_endian else pixels)
    rows = np.pad(rows.reshape(len(rows), -1).view(np.uint8), ((0, 0), (0, padding)))
    fields = {
        "height": HEIGHT,
        "width": WIDTH,
        "encoding": encoding,
        "is_bigendian": big_endian,
        "step": rows.shape[1],
        "data": array.array("B", rows.tobytes()),
    }
    return SimpleNamespace(**fields | changes)


def compressed(pixels, suffix, described):
    return SimpleNamespace(format=described, data=cv2.imencode(suffix, pixels)[1].ravel())


def error_of(message, expected):
    pixels = to_frame(message, 0.0).decode()
    assert (pixels.shape, pixels.dtype) == (expected.shape, np.uint8)
    return np.abs(pixels.astype(int) - expected).mean()


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize(
    "encoding",
    [
        *(f"{name}{bits}" for name in ("rgb", "bgr", "rgba", "bgra") for bits in (8, 16)),
        *(f"bayer_{name}{bits}" for name in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)),
        *("yuyv", "yuv422_yuy2", "uyvy", "yuv422", "nv21", "nv12"),
    ],
)
def test_every_encoding_gives_the_same_picture(encoding, big_endian, padding):
    message = image(encode(picture(), encoding), encoding, padding=padding, big_endian=big_endian)
    assert error_of(message, picture()) < 1.5


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize("big_endian", [False, True])
def test_mono16_is_scaled_by_the_bits_that_the_sensor_fills(bits, big_endian):
    grey = picture()[..., 2]
    message = image(grey.astype(np.uint16) << (bits - 8), "mono16", big_endian=big_endian)
    assert error_of(message, np.dstack([grey] * 3)) == 0
    assert error_of(image(grey, "mono8"), np.dstack([grey] * 3)) == 0


def test_bgr8_is_not_copied():
    message = image(picture(), "bgr8")
    assert np.shares_memory(to_frame(message, 0.0).decode(), np.frombuffer(message.data, np.uint8))


@pytest.mark.parametrize("step", [0, WIDTH, 3 * WIDTH * HEIGHT])
def test_a_wrong_step_is_forgiven_when_the_size_leaves_no_doubt(step):
    assert error_of(image(picture(), "bgr8", step=step), picture()) == 0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": b""}, "0 bytes"),
        ({"data": bytes(100)}, "100 bytes"),
        ({"width": 0}, "empty"),
        ({"width": 60_000, "height": 60_000}, "limit of 36 megapixels"),
        ({"encoding": "32FC1"}, "'32FC1' is not a colour or grey picture"),
        ({"encoding": "yuyv", "width": 63}, "odd size"),
    ],
)
def test_a_bad_image_names_its_fault(changes, cause):
    message = image(picture(), "bgr8")
    vars(message).update(changes)
    with pytest.raises(InputError, match=cause):
        to_frame(message, 0.0)


@given(
    st.sampled_from(["bgr8", "rgba16", "mono16", "yuyv", "nv21", "bayer_rggb8", "bayer_grbg16"]),
    st.integers(0, 6),
    st.integers(0, 6),
    st.integers(0, 50),
    st.binary(max_size=300),
)
def test_any_fields_give_a_picture_or_an_input_error(encoding, width, height, step, data):
    message = SimpleNamespace(
        encoding=encoding, width=width, height=height, step=step, data=data, is_bigendian=0
    )
    try:
        assert to_frame(message, 0.0).decode().shape == (height, width, 3)
    except InputError:
        return


@pytest.mark.parametrize(
    ("stored", "suffix", "described"),
    [
        ("bgr8", ".jpg", "jpeg"),
        ("bgr8", ".jpg", "rgb8; jpeg compressed bgr8"),
        ("rgb8", ".jpg", "rgb8; jpeg compressed rgb8"),
        ("bgr8", ".png", ""),
        ("bgra8", ".png", "bgra8; png compressed bgra8"),
        ("bgr16", ".png", "rgb16; png compressed bgr16"),
        ("bayer_grbg8", ".png", "bayer_grbg8; png compressed "),
    ],
)
def test_compressed_frames(stored, suffix, described):
    assert error_of(compressed(encode(picture(), stored), suffix, described), picture()) < 2


def test_a_compressed_frame_is_decoded_only_on_demand():
    frame = to_frame(SimpleNamespace(format="jpeg", data=b"\xff\xd8\xff junk"), 3.0)
    assert frame.stamp == 3.0
    with pytest.raises(InputError):
        frame.decode()


def test_a_compressed_frame_that_is_too_large_is_refused_by_its_header():
    data = io.BytesIO()
    Image.new("1", (7000, 7000)).save(data, "PNG")
    with pytest.raises(InputError, match="7000x7000 is over the limit"):
        to_frame(SimpleNamespace(format="png", data=data.getvalue()), 0.0).decode()
