"""Listen, answer until told to stop, and finish what was begun."""

import ipaddress
import signal
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from antitone.errors import InputError

_GRACE = 30  # seconds that requests in hand get after a signal


def bind(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from None
    return listener


def serve(app: ASGIApp, listener: socket.socket, note: Callable[[str], None]) -> None:
    host, port, *_ = listener.getsockname()
    local = _is_local(host)
    if not local:
        note("Anyone who can reach this address can use the model: the server has no passwords and no TLS.")
    config = uvicorn.Config(
        for_this_machine(app) if local else app, log_level="warning", timeout_graceful_shutdown=_GRACE
    )
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again once it has shut down
        signal.signal(number, server.handle_exit)
    listener.listen(config.backlog)
    note(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}, with its API at /docs")
    server.run([listener])


def for_this_machine(app: ASGIApp) -> ASGIApp:
    """A page elsewhere that the user has open must not reach the server through their browser."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        named = [
            value.decode("latin-1") for key, value in scope.get("headers", ()) if key in (b"host", b"origin")
        ]
        if all(map(_names_this_machine, named)):
            return await app(scope, receive, send)
        detail = "This server answers only to localhost. To serve other names, start it with --host."
        return await JSONResponse({"detail": detail}, 403)(scope, receive, send)

    return guarded


def _names_this_machine(header: str) -> bool:
    try:
        return _is_local(urlsplit(header if "//" in header else f"//{header}").hostname or "")
    except ValueError:
        return False


def _is_local(host: str) -> bool:
    return host == "localhost" or ipaddress.ip_address(host).is_loopback
