"""What a web back end is asked, and what it gives back. Both are public, for plug-ins."""

import datetime
from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from pydantic import field_validator

from drp._decoding import well_formed
from drp._net import Service
from drp._records import Query, Record
from drp._sources.context import FetchContext, keywords
from drp._text.language import language_of

_SPANS = {"day": 1, "week": 7, "month": 30, "year": 365}


class Lead(Record):
    """A search result. drp reads the page at `url`, unless `text` is that page's whole text already."""

    url: str
    title: str = ""
    snippet: str = ""
    date: datetime.date | None = None
    text: str = ""

    _well_formed = field_validator("url", "title", "snippet", "text")(well_formed)


class Search:
    """One query to a back end. drp filters the leads by site and date, so a back end may ignore those."""

    limit = 10

    def __init__(self, context: FetchContext, query: Query) -> None:
        self.text, self.keywords = query.text, keywords(query)
        self.since, self.until, self.sites = query.since, query.until, list(context.sites)
        self._context, self._query = context, query

    def request(
        self,
        url: str,
        params: Mapping[str, Any] | None = None,
        *,
        json: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """Send a GET, or with `json` a POST, through drp's client, and return the JSON reply. Raises SourceError."""
        service = Service(urlsplit(url).hostname or "", url, gap=0.2)
        return self._context.client.ask(service, "", params, json, headers, self.text).json()


Backend = Callable[[Search], Iterable[Lead]]


def is_wanted(search: Search, lead: Lead) -> bool:
    return search._context.wants(lead.url) and search._query.admits(lead.date)


def language_for(search: Search) -> str:
    """Return the ISO 639-1 code of the question's language, or "" if it has none that drp knows."""
    # The question, since a query of bare keywords has too few small words to tell by.
    language = language_of(search._context.question or search.text)
    return "" if language == "other" else language


def with_sites(search: Search, text: str) -> str:
    """Return the text with a site: operator for each of the search's sites."""
    operators = " OR ".join(f"site:{site}" for site in search.sites)
    return f"{text} ({operators})" if len(search.sites) > 1 else f"{text} {operators}".strip()


def span_of(search: Search) -> str | None:
    """Return the shortest of "day", "week", "month" and "year" that holds the window, for engines that know no more."""
    if not search.since:
        return None
    days = (datetime.date.today() - search.since).days
    return next((name for name, length in _SPANS.items() if days < length), None)
