import hashlib
import json
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from personid_ros.cli.main import main
from personid_ros.errors import ModelError
from personid_ros.models import download
from personid_ros.models.catalog import CAMPLUS, SFACE, YUNET, Model

CONTENT = bytes(range(256)) * 1024
TINY = Model("Tiny", "tests", "acme/tiny", "tiny.onnx", hashlib.sha256(CONTENT).hexdigest(), "MIT")


class Hub(BaseHTTPRequestHandler):
    """Serves CONTENT for any file, with the server's `fault`."""

    def do_HEAD(self):
        self.server.requests.append((self.command, self.headers.get("Authorization")))
        if self.server.fault == "silent":
            self.server.closing.wait()
        self.send_response(403 if self.server.fault == "refused" else 200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", '"abc"')
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        fault = self.server.fault
        body = CONTENT[::-1] if fault == "damaged" else CONTENT
        step = len(body) // 8
        for start in range(0, len(body), step):
            self.wfile.write(body[start : start + step])
            if fault in {"stalled", "slow"}:
                self.server.closing.wait(0.4 if fault == "slow" else None)
            if fault in {"stalled", "cut"}:
                return

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fault, server.requests, server.closing = "", [], threading.Event()
    server.handle_error = lambda *_: None  # the client is killed in mid-request
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "100000")
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "100000")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


def leftovers():
    files = download.download_folder().rglob("*")
    return [
        path.name for path in files if path.is_file() and path.suffix not in {".lock", ".failed"}
    ]


def test_starting_together_downloads_once_and_sends_no_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    with ThreadPoolExecutor() as pool:
        paths = list(pool.map(download.model_path, [TINY] * 3))
    assert [path.read_bytes() for path in paths] == [CONTENT] * 3
    assert [request for request in hub.requests if request[0] == "GET"] == [("GET", None)]
    assert leftovers() == ["tiny.onnx"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("refused", "the hub answered 403 for acme/tiny"),
        ("damaged", "wrong SHA-256"),
        ("silent", "nothing came from the hub"),
        ("stalled", "nothing came from the hub"),
        ("cut", "could not be downloaded"),
    ],
)
def test_a_failure_leaves_no_file_and_is_not_tried_again(hub, monkeypatch, fault, reason):
    hub.fault = fault
    if fault not in {"refused", "damaged"}:
        monkeypatch.setattr(download, "STALL_SECONDS", 1.0)
    with pytest.raises(ModelError, match=reason):
        download.model_path(TINY if fault == "refused" else YUNET)
    hub.fault = ""
    with pytest.raises(ModelError, match=f"{reason}.*personid models --download"):
        download.model_path(TINY if fault == "refused" else YUNET)
    assert leftovers() == []


def test_a_stall_spares_the_other_models_the_wait(hub, monkeypatch):
    hub.fault = "silent"
    monkeypatch.setattr(download, "STALL_SECONDS", 0.3)
    with pytest.raises(ModelError):
        download.model_path(SFACE)
    with pytest.raises(ModelError, match="personid models --download"):
        download.model_path(CAMPLUS)


def test_an_unreachable_hub_is_named(hub, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ModelError, match="Connection refused"):
            download.model_path(TINY)


def test_a_slow_download_goes_on_while_it_grows(hub, monkeypatch):
    hub.fault = "slow"
    monkeypatch.setattr(download, "STALL_SECONDS", 2.0)
    assert download.model_path(TINY).read_bytes() == CONTENT


def test_an_old_failure_is_forgotten(hub):
    hub.fault = "refused"
    with pytest.raises(ModelError):
        download.model_path(TINY)
    hub.fault, long_ago = "", time.time() - 2 * download.RETRY_SECONDS
    for note in download.download_folder().rglob("*.failed"):
        os.utime(note, (long_ago, long_ago))
    assert download.model_path(TINY).read_bytes() == CONTENT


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
    hub.fault = "refused"
    assert main(["models", "--download"]) == 1
    assert "403" in capsys.readouterr().err
    hub.fault = ""
    (download.download_folder() / "tiny.onnx").write_bytes(b"half")
    assert main(["models", "--download", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verified"]


def test_the_listing_gives_licences_and_checks_hashes(neural, capsys):
    assert main(["models", "--json"]) == 0
    listed = {each["name"]: each for each in map(json.loads, capsys.readouterr().out.splitlines())}
    assert (listed["YuNet"]["licence"], listed["YuNet"]["verified"]) == ("MIT", True)
    assert (listed["SFace"]["licence"], listed["SFace"]["verified"]) == ("Apache-2.0", True)
