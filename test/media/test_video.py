import cv2
import numpy as np
import pytest
from media_files import babble, similarity, write_media

from personid_ros.errors import InputError
from personid_ros.media.audio import read_recording
from personid_ros.media.container import streams_in
from personid_ros.media.video import read_frames

Y, X = np.mgrid[0:1:96j, 0:1:128j]
BGR = np.dstack([30 + 200 * X, 30 + 200 * Y, 220 - 150 * X * Y]).astype(np.uint8)


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_a_phone_video_comes_out_upright(tmp_path, rotation):
    stored = np.rot90(BGR, -rotation // 90)  # a player turns it anticlockwise by `rotation`
    path = tmp_path / "IMG_0002.MOV"
    write_media(path, sound=babble(), pictures=[stored] * 5, rotation=rotation)
    frames = list(read_frames(path))
    assert np.diff([frame.stamp for frame in frames]) == pytest.approx([0.04] * 4)
    assert np.abs(frames[-1].decode().astype(int) - BGR).mean() < 4
    assert similarity(read_recording(path), babble()) > 0.98


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_a_mirroring_display_matrix_is_applied_whole(tmp_path, rotation):
    stored = np.rot90(BGR[:, ::-1], -rotation // 90)  # a player turns it, and then mirrors it
    path = write_media(tmp_path / "selfie.mp4", pictures=[stored], rotation=rotation, hflip=True)
    assert np.abs(next(read_frames(path)).decode().astype(int) - BGR).mean() < 4


def test_a_slanting_display_matrix_is_applied(tmp_path):
    stored = cv2.warpAffine(BGR, cv2.getRotationMatrix2D((63.5, 47.5), -30, 1), (128, 96))
    path = write_media(tmp_path / "slant.mp4", pictures=[stored], rotation=30)
    shown = next(read_frames(path)).decode()
    middle = cv2.getRectSubPix(shown, (48, 48), ((shown.shape[1] - 1) / 2, (len(shown) - 1) / 2))
    assert np.abs(middle.astype(int) - BGR[24:72, 40:88]).mean() < 4


def test_a_missing_stream_is_named(tmp_path):
    silent = write_media(tmp_path / "silent.mp4", pictures=[BGR])
    blind = write_media(tmp_path / "blind.mp4", sound=babble())
    assert (streams_in(silent), streams_in(blind)) == ((True, False), (False, True))
    with pytest.raises(InputError, match=r"silent\.mp4: it has no sound"):
        read_recording(silent)
    with pytest.raises(InputError, match=r"blind\.mp4: it has no pictures"):
        next(read_frames(blind))
