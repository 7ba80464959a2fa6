import os

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from personid_ros.errors import InputError
from personid_ros.media.files import kind_of
from personid_ros.media.images import read_photo

pillow_heif.register_heif_opener()

Y, X = np.mgrid[0:1:96j, 0:1:128j]
BGR = np.dstack([30 + 200 * X, 30 + 200 * Y, 220 - 150 * X * Y]).astype(np.uint8)
GREY = BGR[..., 0]


def error_of(path, expected=BGR):
    pixels = read_photo(path)
    assert (pixels.shape, pixels.dtype) == (expected.shape, np.uint8)
    return np.abs(pixels.astype(int) - expected).mean()


@pytest.mark.parametrize(
    "suffix", ["JPG", "png", "webp", "bmp", "tiff", "jp2", "ppm", "pam", "pfm", "ras", "hdr"]
)
def test_each_format_that_opencv_writes(tmp_path, suffix):
    path = tmp_path / f"Zoë 1.{suffix}"
    path.write_bytes(cv2.imencode(f".{suffix}", BGR)[1].tobytes())
    assert kind_of(path) == "photo"
    assert error_of(path) < 3


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "HEIC"])
@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, 1), (8, 3)])
def test_a_phone_photo_comes_out_upright(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"IMG_0001.{suffix}"
    Image.fromarray(np.rot90(BGR[..., ::-1], turns)).save(path, exif=exif.tobytes(), quality=95)
    assert error_of(path) < 3


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGBA", "png"), ("P", "png"), ("P", "gif"), ("CMYK", "jpg")]
)
def test_other_colour_modes(tmp_path, mode, suffix):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(BGR[..., ::-1]).convert(mode, palette=Image.Palette.ADAPTIVE).save(path)
    assert error_of(path) < 4


@pytest.mark.parametrize("suffix", ["png", "tiff", "pnm"])
@pytest.mark.parametrize("pixels", [BGR, GREY], ids=["colour", "grey"])
def test_sixteen_bits(tmp_path, suffix, pixels):
    cv2.imwrite(str(path := tmp_path / f"a.{suffix}"), pixels.astype(np.uint16) * 257)
    assert error_of(path, BGR if pixels is BGR else np.dstack([GREY] * 3)) < 1


def test_the_contents_decide_the_format(tmp_path):
    Image.fromarray(BGR[..., ::-1]).save(path := tmp_path / "really_heic.jpg", "HEIF", quality=95)
    assert error_of(path) < 3


def test_twelve_megapixels_are_read_at_half_size(tmp_path):
    cv2.imwrite(str(path := tmp_path / "a.jpg"), cv2.resize(BGR, (4032, 3024)))
    assert error_of(path, cv2.resize(BGR, (2016, 1512))) < 2


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic", "tiff"])
def test_a_photo_that_is_cut_short_is_named(tmp_path, suffix):
    noise = np.random.default_rng(0).integers(0, 255, (96, 128, 3), np.uint8)
    Image.fromarray(noise).save(path := tmp_path / f"cut.{suffix}")
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(InputError, match=f"cut.{suffix}: .*(damaged|not an image)"):
        read_photo(path)


def test_each_kind_of_bad_file_has_its_cause(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("hello")
    (tmp_path / "folder.jpg").mkdir()
    os.mkfifo(tmp_path / "pipe.jpg")
    causes = {
        "absent": "No such file",
        "empty": "the file is empty",
        "text": "not an image",
        "folder": "not a file",
        "pipe": "not a file",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.jpg: {cause}"):
            read_photo(tmp_path / f"{name}.jpg")


@pytest.mark.parametrize("name", [".DS_Store", "Thumbs.db", "._IMG_1.JPG", "notes.txt", "a.AAE"])
def test_stray_files_are_of_no_kind(name):
    assert kind_of(name) is None
