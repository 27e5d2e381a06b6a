"""Listen, answer until told to stop, and finish what was begun."""

import asyncio
import ipaddress
import os
import signal
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

import uvicorn
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from antitone.errors import InputError

_GRACE = 28  # seconds that requests in hand get after a signal, so that the process has gone within 30


def bind(host: str, port: int) -> socket.socket:
    """It listens at once: until then, another server could bind the same port."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        if os.name == "posix":  # for a quick restart; on Windows it would share a port that is in use
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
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
    app = _stoppable(for_this_machine(app) if local else app)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=_GRACE)
    server = uvicorn.Server(config)
    for number in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises it again once it has shut down
        signal.signal(number, server.handle_exit)
    note(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}, with its API at /docs")
    server.run([listener])


def _stoppable(app: ASGIApp) -> ASGIApp:
    """uvicorn cancels a request that outlasts the grace, and would log that as a crash."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        begun = False

        async def noting(message: Message) -> None:
            nonlocal begun
            begun = True
            await send(message)

        try:
            await app(scope, receive, noting)
        except asyncio.CancelledError:
            if not begun:
                refusal = {"detail": "The server is stopping. Try again shortly."}
                await JSONResponse(refusal, 503, {"Retry-After": "1"})(scope, receive, send)

    return guarded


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
