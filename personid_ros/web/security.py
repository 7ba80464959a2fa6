"""Lets in only the holder of the key, and nothing that another site asks for.

The key is in every link and in no cookie. A browser would send a cookie to all ports of this
computer, and with requests that other sites make.
"""

import ipaddress
import os
import re
import secrets
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, request

from personid_ros.errors import InputError

KEY_VARIABLE = "PERSONID_WEB_KEY"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
        "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_NO_KEY = "Open the whole address that `personid web` printed when it last started."
_FOREIGN = "This request came from another site, so it was refused."
_WRONG_HOST = "This server answers only as localhost."


def choose_key() -> str:
    """Return a new key, unless the user has set one that lasts."""
    key = os.environ.get(KEY_VARIABLE) or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[\w-]{20,200}", key, re.ASCII):
        raise InputError(f"{KEY_VARIABLE} must be 20 to 200 letters, digits, - or _")
    return key


def is_loopback(host: str) -> bool:
    """Whether this name or address can only mean this computer."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def protect(app: Flask, key: str, *, local: bool) -> None:
    """Guard every address of `app`. If `local`, a name that was pointed at loopback is refused."""
    app.jinja_env.globals["key"] = key

    @app.url_defaults
    def add_key(_endpoint: str, values: dict[str, Any]) -> None:
        values["key"] = key

    @app.before_request
    def admit() -> Response | None:
        reason = _refusal(key, local=local)
        # Not one of the pages, since their links hold the key.
        return Response(f"{reason}\n", 403, mimetype="text/plain") if reason else None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint == "static" and response.status_code < 400:  # It is about nobody.
            response.headers["Cache-Control"] = "private, max-age=600"
        return response


def _refusal(key: str, *, local: bool) -> str:
    if not secrets.compare_digest(request.args.get("key", "").encode(), key.encode()):
        return _NO_KEY
    try:
        if local and not is_loopback(urlsplit(request.host_url).hostname or ""):
            return _WRONG_HOST
        return _FOREIGN if _is_foreign() else ""
    except ValueError:
        return _WRONG_HOST


def _is_foreign() -> bool:
    """Another site may link here, as a chat window does, and do no more."""
    if request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document":
        return False
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP to another computer, a browser sends only this.
    return request.origin is not None and urlsplit(request.origin).netloc != request.host
