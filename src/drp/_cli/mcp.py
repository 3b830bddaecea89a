"""`drp mcp`."""

from typing import Annotated

from typer import Option

from drp._cli.options import Model, Sources, Vault
from drp._errors import UsageError

_HOST, _PORT = "127.0.0.1", 8766


def mcp(
    vault: Vault = None,
    sources: Sources = None,
    model: Model = None,
    http: Annotated[bool, Option("--http", help="Serve streamable HTTP instead of stdio.")] = False,
    host: Annotated[
        str | None, Option(metavar="ADDRESS", help=f"With --http; {_HOST} by default. Any other needs a token.")
    ] = None,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help=f"With --http; {_PORT} by default, 0 for any.")
    ] = None,
) -> None:
    """Serve drp to agents over MCP."""
    if not http and (host is not None or port is not None):
        raise UsageError("--host and --port are for serving over HTTP. Add --http, or leave them out.")
    from drp._cli.output import say
    from drp._jobs.allowed import AllowedOptions
    from drp._mcp import PATH, serve_http, serve_stdio
    from drp._server.serving import listen, url_of

    # A client hides why a server did not start, but shows a tool's error. Checking claims needs no vault, either.
    allowed = AllowedOptions.of(vault, sources, [model] if model else [], needs_vault=False)
    if not http:
        return serve_stdio(allowed)
    with listen(host or _HOST, _PORT if port is None else port) as listener:
        say(f"Serving MCP at {url_of(listener)}{PATH}")
        return serve_http(allowed, listener)
