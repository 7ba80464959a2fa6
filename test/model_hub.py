"""A model hub on the loopback interface, with the faults of a bad connection."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, content = self.server, self.server.content(self.path.rpartition("/")[2])
        start = int(re.search(r"\d+", self.headers.get("Range", "0"))[0])
        server.requests.append((start, self.headers.get("Authorization")))
        fault = server.faults.pop(0) if server.faults else ""
        if fault == "silent":
            server.released.wait()
        status = {"refused": 403, "busy": 503}.get(fault, 206 if start else 200)
        body = b"" if status >= 400 else (content[::-1] if fault == "damaged" else content)[start:]
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 206:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.end_headers()
        self.wfile.write(body[: len(content) // 8] if fault in {"cut", "stalled"} else body)
        if fault == "stalled":
            server.released.wait()

    def log_message(self, *_):
        pass


@contextmanager
def serving(content, folder, monkeypatch):
    """Serve `content(filename)`. Each request meets the next of the server's `faults`."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.content, server.faults, server.requests = content, [], []
    server.released = threading.Event()
    server.handle_error = lambda *_: None  # the client hangs up in mid-request
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "100000")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    try:
        yield server
    finally:
        server.released.set()
        server.shutdown()
        server.server_close()
