"""Serves the application over HTTP."""

import gc
import logging
import socket
from collections.abc import Callable
from contextlib import closing, suppress

from waitress.server import create_server

from personid_ros.errors import InputError
from personid_ros.web.app import LARGEST_REQUEST, create_app
from personid_ros.web.security import choose_key, is_loopback
from personid_ros.web.site import Site

_USUAL_PORT = 8750
# A browser opens six connections, and an upload may hold one for minutes.
_THREADS = 8

_log = logging.getLogger(__name__)


def serve(site: Site, host: str, port: int, announce: Callable[[str], object]) -> None:
    """`announce` the address once it can be opened, and serve until `KeyboardInterrupt`."""
    key = choose_key()
    with closing(site), _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        app = create_app(site, key, local=is_loopback(address))
        # So that the first page is as quick as the others.
        site.everyone()
        for template in app.jinja_env.list_templates():
            app.jinja_env.get_template(template)
        gc.freeze()  # A collection of all the libraries' objects would hold up a page.
        server = create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=LARGEST_REQUEST,
            asyncore_use_poll=True,
            ident="personid",
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        announce(f"http://{_name_of(address)}:{port}/?key={key}")
        if not is_loopback(address):
            _log.warning("Other computers can connect, and the traffic is not encrypted.")
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host.strip():  # which a socket would take for every address
        raise InputError("the host must be an address of this computer, such as 127.0.0.1")
    if not port:
        with suppress(OSError, TypeError):
            return socket.create_server((host, _USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {host}, port {port}: {cause}") from None


def _name_of(address: str) -> str:
    if address in ("0.0.0.0", "::"):  # noqa: S104 - only if the user asks for it
        return socket.gethostname()
    return f"[{address}]" if ":" in address else address
