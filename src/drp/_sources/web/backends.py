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
    """Return whether a back end is asked for every query. The others are tiers, tried in order."""
    return name in _ENCYCLOPEDIAS or name.startswith(MCP)


@contextmanager
def open_backends(settings: Settings) -> Iterator[dict[str, Backend]]:
    """Yield the chosen back ends, and end every MCP server's process afterwards."""
    backends = load_backends(settings)
    with ExitStack() as stack:
        for name, backend in backends.items():
            if name.startswith(MCP):
                stack.callback(backend.close)  # type: ignore[attr-defined]
        yield backends


def load_backends(settings: Settings) -> dict[str, Backend]:
    """Return the back ends that the setting `search` names, or else the built-in ones that are set up."""
    lacking = {}
    if not settings.searxng_url:
        lacking["searxng"] = "set DRP_SEARXNG_URL, or run `drp searxng up`"
    if not key_of(settings):
        lacking["tavily"] = "set DRP_TAVILY_API_KEY"
    defaults = [name for name in ("searxng", "ddgs", "tavily", *_ENCYCLOPEDIAS) if name not in lacking]
    servers = [MCP + name for name in settings.mcp_search]
    installed = {point.name.lower(): point for point in entry_points(group=GROUP)}
    chosen: dict[str, Backend] = {}
    for given in settings.search or [*defaults, *servers]:
        name = "ddgs" if given == "duckduckgo" else given
        if name in servers:
            from drp._sources.web.mcp import McpSearch

            server = name.removeprefix(MCP)
            chosen[name] = McpSearch(server, settings.mcp_search[server])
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
