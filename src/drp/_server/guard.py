"""Who may talk to a server, and how much they may send."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from drp._server.replies import for_browser, wants_page
from drp._server.sign_in import check_token

LARGEST_REQUEST = 2_000_000  # bytes
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class RequestGuard:
    """Middleware that refuses a request from another host or site, one that is too large, or one without the token."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            await self._serve(Request(scope, receive), _with_headers(send))

    async def _serve(self, request: Request, send: Send) -> None:
        if refusal := self._refuse_stranger(request):
            await refusal(request.scope, request.receive, send)
            return
        body = await _read_body(request)
        if body is None:
            await _too_large(request)(request.scope, request.receive, send)
            return
        answer = None
        if self._token:
            answer = await check_token(Request(request.scope, _replay(body, request.receive)), self._token)
        await (answer or self._app)(request.scope, _replay(body, request.receive), send)

    def _refuse_stranger(self, request: Request) -> Response | None:
        host = request.headers.get("host", "")
        # Without a token, only the Host header tells a page of this machine from one whose name was pointed at it.
        if not (self._token or is_loopback(_host_name(host))):
            return _refusal(400, "The Host header names another machine. Use 127.0.0.1, or set DRP_SERVER_TOKEN.")
        if _is_from_another_site(request.method, request.headers):
            return _refusal(403, "The request comes from a page of another site. Open drp's own address.")
        return None


def _host_name(host: str) -> str:
    """Return the name in a Host header, or "" if the header holds anything but a name and a port."""
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return ""
    if parts.netloc != host or "@" in host:
        return ""
    return parts.hostname or ""


def _is_from_another_site(method: str, headers: Headers) -> bool:
    if "origin" in headers:
        host = headers.get("host", "").lower()
        return headers["origin"].lower() not in (f"http://{host}", f"https://{host}")
    is_link = method == "GET" and headers.get("sec-fetch-mode") == "navigate"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)


def _too_large(request: Request) -> Response:
    detail = f"The request is over {LARGEST_REQUEST:,} bytes. Use the command line for it."
    return _refusal(413, for_browser(detail) if wants_page(request) else detail)


async def _read_body(request: Request) -> bytes | None:
    """Return the body, or None if it is too large, whatever its Content-Length says."""
    body = bytearray()
    while True:
        message = await request.receive()
        body += message.get("body", b"")
        if len(body) > LARGEST_REQUEST:
            return None
        if not message.get("more_body"):
            return bytes(body)


def _replay(body: bytes, receive: Receive) -> Receive:
    """Return a `receive` that gives the body again, although it has been read."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _with_headers(send: Send) -> Send:
    """Return a `send` that adds the security headers to a response."""

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in _HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return sending
