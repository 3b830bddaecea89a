"""Deep research in which every statement is checked against the words of its source.

The names in `__all__` are the whole public API. Every module with a leading underscore is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from drp._errors import DrpError, SourceError, UsageError

if TYPE_CHECKING:
    from drp._api.public import aresearch, research, resume
    from drp._api.searching import SearchResult, search
    from drp._api.verifying import verify
    from drp._records import Event, Judgement, Plan, Result, SubQuery
    from drp._sources.web.search import Lead, Search

__all__ = [
    "DrpError",
    "Event",
    "Judgement",
    "Lead",
    "Plan",
    "Result",
    "Search",
    "SearchResult",
    "SourceError",
    "SubQuery",
    "UsageError",
    "aresearch",
    "research",
    "resume",
    "search",
    "verify",
]
_HOMES = {
    "search": "_api.searching",
    "SearchResult": "_api.searching",
    "verify": "_api.verifying",
    "Lead": "_sources.web.search",
    "Search": "_sources.web.search",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `drp --help` does not wait for the models' libraries.
    if name not in __all__:
        raise AttributeError(f"module 'drp' has no attribute {name!r}")
    home = _HOMES.get(name, "_api.public" if name.islower() else "_records")
    return getattr(import_module(f"drp.{home}"), name)
