"""The server's token, and the ways in which a request can show it: a header, a link, a form or a cookie."""

import secrets
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from drp._report import html
from drp._server.replies import page, wants_page

_COOKIE = "drp_token"
_STYLES = (html.STATIC / "report.css", Path(__file__).with_name("static") / "app.css")


async def check_token(request: Request, token: str) -> Response | None:
    """Return a refusal, or the answer to signing in or out; None for a request that may go on."""
    route = (request.method, request.scope["path"])
    if route == ("POST", "/sign-in"):
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        if _matches(token, form.get("token", "").strip()):
            return _sign_in(request, token, form.get("next", "/"))
        return _sign_in_page(form.get("next", "/"), is_wrong=True)
    if route == ("POST", "/sign-out"):
        return _sign_out(request)
    if request.method == "GET" and _matches(token, *_tokens_in_address(request)):
        # Out of the address bar, and so out of the history and of any link that is copied.
        return _sign_in(request, token, request.scope["path"])
    if _matches(token, *_tokens_in_headers(request)):
        return None
    if wants_page(request):
        return _sign_in_page(request.scope["path"], is_wrong="token" in request.query_params)
    detail = "This server needs its token. Open /?token=TOKEN, or send Authorization: Bearer TOKEN."
    return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})


def _matches(token: str, *candidates: str) -> bool:
    return any(secrets.compare_digest(candidate.encode(), token.encode()) for candidate in candidates)


def _tokens_in_address(request: Request) -> list[str]:
    """Return each token in the query, read both ways: a plus stands for a space, or for itself if pasted there."""
    query = request.scope["query_string"].decode(errors="replace")
    fields = parse_qsl(query) + parse_qsl(query.replace("+", "%2B"))
    return [value for name, value in fields if name == "token"]


def _tokens_in_headers(request: Request) -> list[str]:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return [bearer]
    return [unquote(request.cookies.get(_cookie_name(request), "")), request.cookies.get(_COOKIE, "")]


def _cookie_name(request: Request) -> str:
    """Return a name with the port in it, since a browser shares a host's cookies among all its ports."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"{_COOKIE}_{port}" if port.isascii() and port.isdigit() else f"{_COOKIE}_default"


def _sign_in(request: Request, token: str, path: str) -> Response:
    redirect = RedirectResponse("/" + path.lstrip("/\\"), 303)
    redirect.set_cookie(_cookie_name(request), quote(token), httponly=True, secure=request.scope["scheme"] == "https")
    return redirect


def _sign_out(request: Request) -> Response:
    redirect = RedirectResponse("/", 303)
    redirect.delete_cookie(_cookie_name(request))
    redirect.delete_cookie(_COOKIE)
    return redirect


def _sign_in_page(path: str, is_wrong: bool) -> Response:
    """Return the form. It holds its own styles, since without the token not even those can be fetched."""
    style = "".join(file.read_text(encoding="utf-8") for file in _STYLES)
    reply = page("sign_in.html", 401, style=style, next=path, is_wrong=is_wrong)
    reply.headers["WWW-Authenticate"] = "Bearer"
    reply.headers["Content-Security-Policy"] = (
        f"default-src 'none'; style-src {html.csp_hash(style)}; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    )
    return reply
