"""SearXNG, at the address that the user configured."""

import html
import re

from drp._errors import SourceError
from drp._net import Service
from drp._sources.web.search import Lead, Search, is_wanted, language_for, span_of, with_sites
from drp._text.calendar import parse_date

_MOST_PAGES = 3
# A word that begins so is a command to SearXNG, and "!!" redirects to another site.
_COMMANDS = re.compile(r"(?<!\S)[!:<]+")
_NO_JSON = "it refused (403); add json to search.formats in its settings.yml, or use `drp searxng up`"


def search(search: Search) -> list[Lead]:
    """Return the results. Further pages are read only to make up for results that the filters removed."""
    leads: list[Lead] = []
    for number in range(1, _MOST_PAGES + 1):
        try:
            page = _page(search, number)
        except SourceError:
            if not leads:
                raise
            break
        new = [lead for lead in page if lead not in leads]
        leads += new
        wanted = [lead for lead in leads if is_wanted(search, lead)]
        if all(lead in wanted for lead in new) or len(wanted) >= search.limit / 2:
            break
    return leads


def _page(search: Search, number: int) -> list[Lead]:
    context, text = search._context, with_sites(search, _COMMANDS.sub("", search.text))
    address = (context.settings.searxng_url or "").rstrip("/").removesuffix("/search")
    params = {"q": text, "format": "json", "pageno": number, "time_range": span_of(search)}
    params["language"] = language_for(search) or "auto"
    service = Service("searxng", address, refusals={403: _NO_JSON})
    reply = context.client.ask(service, "/search", params, about=text).json()
    if not reply["results"] and (down := reply.get("unresponsive_engines")):
        # Its words for the reasons are left out: a reply may not write into a report.
        raise SourceError(f"it found nothing, and {len(down)} of its engines did not respond")
    return [
        Lead(
            url=result["url"],
            title=html.unescape(result.get("title") or ""),
            snippet=html.unescape(result.get("content") or ""),
            date=parse_date(str(result.get("publishedDate"))),
        )
        for result in reply["results"]
        if isinstance(result, dict) and isinstance(result.get("url"), str)
    ]
