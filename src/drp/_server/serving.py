"""Puts an app on a port, behind the guard."""

import signal
import socket
import sys
from collections.abc import Callable
from urllib.parse import quote

import uvicorn
from starlette.types import ASGIApp

from drp._errors import UsageError
from drp._server.guard import RequestGuard, is_loopback
from drp._settings import load_settings

_SHORTEST_TOKEN = 16
_SECONDS_TO_STOP = 1  # for requests under way; a stream of events would hold the server for ever


def listen(host: str, port: int) -> socket.socket:
    """Return a socket on the port; 0 takes any. Raises UsageError for an address that is taken, or needs a token."""
    token = _token()
    if not (token or is_loopback(host)) or 0 < len(token) < _SHORTEST_TOKEN:
        raise UsageError(
            f"Serving on {host} needs a token of at least {_SHORTEST_TOKEN} characters, since whoever can reach the "
            "server can read your notes. Set DRP_SERVER_TOKEN, or leave out --host."
        )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError, TypeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UsageError(f"drp cannot listen on {host}, port {port}: {reason}. Try another --port or --host.") from None
    # asyncio leaves this off for a socket that it is handed, and each reply's body then waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def sign_in_hint(url: str, may_show_token: bool) -> str:
    """Return how to get past the sign-in page; nothing if there is no token."""
    token = _token()
    if not token:
        return ""
    if may_show_token:
        return f"This link signs you in: {url}/?token={quote(token, '')}"
    return "The page asks for the server's token, which is the setting server_token (DRP_SERVER_TOKEN)."


def serve(app: ASGIApp, listener: socket.socket, on_stop: Callable[[], None] = lambda: None) -> None:
    """Serve the app until the process is interrupted or told to end."""

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            on_stop()
            await super().shutdown(sockets)

    # uvicorn raises the signal again once it has stopped, which by default would skip all cleaning up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # No access log, since a token can be part of an address.
    options = uvicorn.Config(
        RequestGuard(app, _token()),
        log_level="warning",
        access_log=False,
        use_colors=False,
        timeout_graceful_shutdown=_SECONDS_TO_STOP,
    )
    Server(options).run([listener])


def _token() -> str:
    token = load_settings().server_token
    return token.get_secret_value() if token else ""
