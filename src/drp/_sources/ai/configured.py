"""The outside AIs that the user named. No other is ever asked."""

from collections.abc import Sequence
from itertools import chain

from drp._errors import UsageError
from drp._records import SourceName
from drp._settings import Settings
from drp._sources.ai.browser import chat_sites, name_of
from drp._sources.ai.pool import check_routes
from drp._sources.ai.provider import Provider
from drp._sources.ai.vendors import vendors

_PROVIDERS_OF = {"api_ai": vendors, "browser_ai": chat_sites}


def roster(sources: Sequence[SourceName], settings: Settings) -> dict[SourceName, list[Provider]]:
    """Return the providers of each AI source among these."""
    return {source: _PROVIDERS_OF[source](settings) for source in sources if source in _PROVIDERS_OF}


def check_ais(sources: Sequence[SourceName], settings: Settings) -> None:
    """Raise UsageError for a wrong setting. An AI that is not set up stops only a run with nothing else to ask."""
    named = roster(sources, settings)
    apis = vendors(settings) if settings.api_ai else []
    check_routes([*(vendor.name for vendor in apis), *map(name_of, settings.browser_ai)], settings)
    problems = [_setup_problem(provider) for provider in chain.from_iterable(named.values())]
    if all(problems) and set(sources) == set(named):
        raise UsageError(" ".join(dict.fromkeys(problems)))


def _setup_problem(provider: Provider) -> str:
    try:
        provider.check()
    except UsageError as error:
        return str(error)
    return ""
