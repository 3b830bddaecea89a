"""`drp serve` and `drp mcp`."""

import os
import sys
from typing import Annotated

from typer import Option

from drp._cli.console import at_terminal, say
from drp._cli.options import Model, Sources, Vault
from drp._errors import UsageError

_MCP_HOST, _MCP_PORT = "127.0.0.1", 8766


def serve(
    vault: Vault = None,
    sources: Sources = None,
    model: Annotated[list[str] | None, Option(metavar="SPEC", help="A model to offer; may be repeated.")] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs DRP_SERVER_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = 8765,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the app in a browser.")] = False,
) -> None:
    """Open the web app, which is also a JSON API."""
    import webbrowser

    from drp._jobs.allowed import AllowedOptions
    from drp._jobs.manager import RunManager
    from drp._server import serving
    from drp._server.app import make_app
    from drp._store.shared_state import NO_WORKER

    with (
        serving.listen(host, port) as listener,
        RunManager(AllowedOptions.of(vault, sources, model or ()), "serve") as manager,
    ):
        app = make_app(manager)
        url = serving.url_of(listener)
        manager.recover()
        print(url, flush=True)
        say("drp is serving. Ctrl-C stops it; runs that are going continue when it is started again.")
        if hint := serving.sign_in_hint(url, may_show_token=sys.stderr.isatty()):  # never into a log
            say(hint)
        if manager.store.database.is_shared and not manager.store.shared_state.has_workers():
            say(NO_WORKER)
        if at_terminal() and not no_browser and _has_desktop():
            webbrowser.open(url)
        serving.serve(app, listener, app.state.stopping.set)


def _has_desktop() -> bool:
    """Return whether a browser can open a window. If not, Python would start a text browser in this terminal."""
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def mcp(
    vault: Vault = None,
    sources: Sources = None,
    model: Model = None,
    http: Annotated[bool, Option("--http", help="Serve streamable HTTP instead of stdio.")] = False,
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help=f"With --http; {_MCP_HOST} by default. Any other needs a token.")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help=f"With --http; {_MCP_PORT} by default, 0 for any.")
    ] = None,
) -> None:
    """Serve drp to agents over MCP."""
    if not http and (host is not None or port is not None):
        raise UsageError("--host and --port are for serving over HTTP. Add --http, or leave them out.")
    from drp._jobs.allowed import AllowedOptions
    from drp._mcp.server import PATH, serve_http, serve_stdio
    from drp._server.serving import listen, url_of

    # A client hides why a server did not start, but shows a tool's error. Checking claims needs no vault, either.
    allowed = AllowedOptions.of(vault, sources, [model] if model else [], needs_vault=False)
    if not http:
        return serve_stdio(allowed)
    with listen(host or _MCP_HOST, _MCP_PORT if port is None else port) as listener:
        say(f"Serving MCP at {url_of(listener)}{PATH}")
        return serve_http(allowed, listener)
