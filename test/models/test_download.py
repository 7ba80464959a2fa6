import hashlib
import json
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from model_hub import serving

from personid_ros.cli.main import main
from personid_ros.errors import ModelError
from personid_ros.models import download
from personid_ros.models.catalog import CAMPLUS, SFACE, Model

pytestmark = pytest.mark.live

CONTENT = bytes(range(256)) * 1024
TINY = Model(
    "Tiny", "tests", "acme/tiny", "tiny.onnx", hashlib.sha256(CONTENT).hexdigest(), "MIT", 0.3
)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serving(lambda _: CONTENT, tmp_path, monkeypatch) as server:
        yield server


def leftovers():
    files = download.download_folder().rglob("*")
    filled = (path for path in files if path.is_file() and path.stat().st_size)
    return [path.name for path in filled if path.suffix != ".failed"]


def test_starting_together_downloads_once_and_sends_no_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    with ThreadPoolExecutor() as pool:
        paths = list(pool.map(download.model_path, [TINY] * 3))
    assert [path.read_bytes() for path in paths] == [CONTENT] * 3
    assert hub.requests == [(0, None)]
    assert leftovers() == ["tiny.onnx"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("refused", "the hub answered 403 for acme/tiny"), ("damaged", "wrong SHA-256")],
)
def test_a_failure_leaves_nothing_and_is_not_tried_again_at_once(hub, fault, reason):
    hub.faults = [fault]
    with pytest.raises(ModelError, match=reason):
        download.model_path(TINY)
    with pytest.raises(ModelError, match=f"{reason}.*personid models --download"):
        download.model_path(TINY)
    assert leftovers() == []


def test_hiccups_are_ridden_out_and_nothing_comes_twice(hub, monkeypatch, caplog):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1")
    hub.faults = ["silent", "cut", "busy", "stalled"]
    with caplog.at_level("INFO", "personid_ros"):
        assert download.model_path(TINY).read_bytes() == CONTENT
    assert [start * 8 // len(CONTENT) for start, _ in hub.requests] == [0, 0, 1, 1, 2]
    assert "of 0.3 MB" in caplog.text


def test_a_later_attempt_goes_on_where_one_failed(hub):
    hub.faults = ["cut", "refused"]
    with pytest.raises(ModelError):
        download.model_path(TINY)
    assert download.find_model(TINY) is None
    assert download.download(TINY, download.download_folder()).read_bytes() == CONTENT
    assert hub.requests[-1][0] == len(CONTENT) // 8


def test_an_unreachable_hub_is_named_and_spares_the_other_models_the_wait(hub, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ModelError, match="Connection refused"):
            download.model_path(SFACE)
    with pytest.raises(ModelError, match="personid models --download"):
        download.model_path(CAMPLUS)


def test_the_pause_doubles_with_each_failure(hub):
    def fail_after(seconds):
        for note in download.download_folder().rglob("*.failed"):
            os.utime(note, (time.time() - seconds,) * 2)
        with pytest.raises(ModelError):
            download.model_path(TINY)
        return len(hub.requests)

    hub.faults = ["refused"] * 3
    pauses = [0, download.FIRST_PAUSE, download.FIRST_PAUSE, 2 * download.FIRST_PAUSE]
    assert list(map(fail_after, pauses)) == [1, 2, 2, 3]


def test_the_chosen_folder_is_taken_as_it_is(hub, tmp_path, monkeypatch):
    (tmp_path / "tiny.onnx").write_bytes(b"another export")
    monkeypatch.setenv("PERSONID_MODEL_DIR", str(tmp_path))
    assert download.model_path(TINY) == tmp_path / "tiny.onnx"
    assert hub.requests == []


def test_offline_with_a_wrong_folder_names_both(tmp_path, monkeypatch):
    monkeypatch.setenv("PERSONID_MODEL_DIR", str(tmp_path))
    with pytest.raises(ModelError, match=r"PERSONID_MODEL_DIR .* no tiny.onnx.*HF_HUB_OFFLINE"):
        download.model_path(TINY)


def test_the_command_insists_and_mends_a_damaged_file(hub, monkeypatch, capsys):
    monkeypatch.setattr("personid_ros.cli.models.MODELS", [TINY])
    hub.faults = ["refused"]
    assert main(["models", "--download"]) == 1
    assert "403" in capsys.readouterr().err
    (download.download_folder() / "tiny.onnx").write_bytes(b"half")
    assert main(["models", "--download", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verified"]


def test_the_listing_gives_licences_and_checks_hashes(neural, capsys):
    assert main(["models", "--json"]) == 0
    listed = {each["name"]: each for each in map(json.loads, capsys.readouterr().out.splitlines())}
    assert (listed["YuNet"]["licence"], listed["YuNet"]["verified"]) == ("MIT", True)
    assert (listed["SFace"]["licence"], listed["SFace"]["verified"]) == ("Apache-2.0", True)
