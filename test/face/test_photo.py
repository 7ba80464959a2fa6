import cv2
import numpy as np
import pytest

from personid_ros.face.backends import load_face_encoder
from personid_ros.face.options import FaceOptions
from personid_ros.face.photo import faces_in
from personid_ros.media.images import read_photo


@pytest.fixture(params=["neural", "classic"])
def encoder(request, neural):
    return load_face_encoder(FaceOptions(face_backend=request.param))


def test_a_photo_gives_the_same_face_at_twelve_megapixels(shared, encoder):
    pixels = read_photo(shared / "data/faces/caltech/p01/image_0001.jpg")
    small, large = (faces_in(encoder, one)[0] for one in (pixels, cv2.resize(pixels, (4000, 3000))))
    assert small.sample.vector @ large.sample.vector > 0.9


def test_a_tight_grey_crop_is_a_face(shared, encoder):
    folders = sorted((shared / "data/faces/yaleb").iterdir())
    found = [bool(faces_in(encoder, read_photo(one / "az+000_el+00.jpg"))) for one in folders]
    assert np.mean(found) >= {"neural": 1.0, "classic": 0.8}[encoder.backend]


@pytest.mark.parametrize("shape", [(1, 1), (2, 5000), (480, 640)])
def test_noise_of_any_shape_has_no_face(encoder, shape):
    pixels = np.random.default_rng(0).integers(0, 255, (*shape, 3), dtype=np.uint8)
    assert faces_in(encoder, pixels) == []


def test_without_models_the_classic_back_end_runs_and_says_so_once(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PERSONID_MODEL_DIR", str(tmp_path))
    assert load_face_encoder(FaceOptions()).backend == "classic"
    assert caplog.text.count("Using the classic face back end") == 1
