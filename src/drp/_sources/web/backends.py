"""Finds the web back ends. Built-in ones and plug-ins alike are entry points of the group `drp.search`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import entry_points

from drp._errors import UsageError
from drp._settings import Settings
from drp._sources.web.search import Backend
from drp._sources.web.tavily import key_of
from drp._text.words import listed

GROUP = "drp.search"
MCP = "mcp:"  # before the name of a server in the setting `mcp_search`
_ENCYCLOPEDIAS = ("wikipedia", "wikidata")


def is_always_asked(name: str) -> bool:
    """Whether it is asked every time. The others are tiers, tried in order."""
    return name in _ENCYCLOPEDIAS or name.startswith(MCP)


@contextmanager
def opened_backends(settings: Settings) -> Iterator[dict[str, Backend]]:
    """No MCP server's process outlives this."""
    backends = chosen_backends(settings)
    with ExitStack() as stack:
        for name, backend in backends.items():
            if name.startswith(MCP):
                stack.callback(backend.close)  # type: ignore[attr-defined]
        yield backends


def chosen_backends(settings: Settings) -> dict[str, Backend]:
    """A plug-in is used only when the setting `search` names it."""
    lacking = {
        "searxng": not settings.searxng_url and "set DRP_SEARXNG_URL, or run `drp searxng up`",
        "tavily": not key_of(settings) and "set DRP_TAVILY_API_KEY",
    }
    defaults = [name for name in ("searxng", "ddgs", "tavily", *_ENCYCLOPEDIAS) if not lacking.get(name)]
    servers = [MCP + name for name in settings.mcp_search]
    installed = {point.name.lower(): point for point in entry_points(group=GROUP)}
    chosen: dict[str, Backend] = {}
    for given in settings.search or [*defaults, *servers]:
        name = {"duckduckgo": "ddgs"}.get(given, given)
        if name in servers:
            from drp._sources.web.mcp import McpSearch

            chosen[name] = McpSearch(server := name.removeprefix(MCP), settings.mcp_search[server])
            continue
        if name not in installed:
            raise UsageError(
                f"DRP_SEARCH, or the setting search, names {name!r}, which is not an installed back end. "
                f"Choose from {listed(sorted([*installed, *servers]))}."
            )
        if fix := lacking.get(name):
            raise UsageError(f"DRP_SEARCH, or the setting search, names {name}, which is not set up: {fix}.")
        try:
            chosen[name] = installed[name].load()
        except Exception as error:
            raise UsageError(f"The back end {name} cannot be loaded: {error}. Reinstall or remove it.") from error
    return chosen
