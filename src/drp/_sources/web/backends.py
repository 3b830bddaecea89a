"""Finds the web back ends. Built-in ones and plug-ins alike are entry points of the group `drp.search`."""

from importlib.metadata import entry_points

from drp._errors import UsageError
from drp._settings import Settings
from drp._sources.web.search import Backend
from drp._sources.web.tavily import key_of
from drp._text.words import listed

GROUP = "drp.search"
BESIDE = ("wikipedia", "wikidata")  # asked every time; the others are tiers, tried in order


def chosen_backends(settings: Settings) -> dict[str, Backend]:
    """A plug-in is used only when the setting `search` names it."""
    lacking = {
        "searxng": not settings.searxng_url and "set DRP_SEARXNG_URL, or run `drp searxng up`",
        "tavily": not key_of(settings) and "set DRP_TAVILY_API_KEY",
    }
    defaults = [name for name in ("searxng", "ddgs", "tavily", *BESIDE) if not lacking.get(name)]
    installed, chosen = {point.name.lower(): point for point in entry_points(group=GROUP)}, {}
    for given in settings.search or defaults:
        name = {"duckduckgo": "ddgs"}.get(given, given)
        if name not in installed:
            raise UsageError(
                f"DRP_SEARCH, or the setting search, names {name!r}, which is not an installed back end. "
                f"Choose from {listed(sorted(installed))}."
            )
        if fix := lacking.get(name):
            raise UsageError(f"DRP_SEARCH, or the setting search, names {name}, which is not set up: {fix}.")
        try:
            chosen[name] = installed[name].load()
        except Exception as error:
            raise UsageError(f"The back end {name} cannot be loaded: {error}. Reinstall or remove it.") from error
    return chosen
