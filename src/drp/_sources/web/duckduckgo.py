"""DuckDuckGo and its sister engines, through ddgs."""

import time

from httpx2 import URL

from drp._net import NetError, Service
from drp._net.transport import proxy_for
from drp._sources.web.search import Lead, Search, language_for, span_of, with_sites
from drp._threads import call_with_timeout

SERVICE = Service("ddgs", "https://html.duckduckgo.com/html/", gap=1.0, at_once=5, seconds=7)
ENGINES = "duckduckgo,brave,mojeek,startpage,yahoo"  # "auto" would ask Wikipedia and Grokipedia first
# ddgs wants COUNTRY-LANGUAGE. For a language that is not here, the two codes are the same.
_REGIONS = {"": "us-en", "en": "us-en", "zh": "cn-zh", "ja": "jp-jp", "pt": "br-pt"}
_REQUEST_SECONDS = 4


def search(search: Search) -> list[Lead]:
    """Ask the engines in turn until there are enough results, or some results and no time.

    Given several engines, ddgs would hold back what it has until the last one answers, and raise the error of any.
    """
    text = with_sites(search, search.text)
    leads: dict[str, Lead] = {}
    errors: list[NetError] = []
    with search._context.client.calling(SERVICE, text):
        deadline = time.monotonic() + SERVICE.seconds
        for engine in ENGINES.split(","):
            try:
                for lead in _ask(engine, text, search):
                    leads.setdefault(lead.url, lead)
            except NetError as error:
                errors.append(error)
            if len(leads) >= search.limit or (leads and time.monotonic() > deadline):
                break
        if not leads:
            # "Unreachable" rests the service at once, so it has to be true of every engine.
            raise min(errors, key=lambda error: error.kind == "unreachable")
    return list(leads.values())[: search.limit]


def _ask(engine: str, text: str, search: Search) -> list[Lead]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    language, span = language_for(search), span_of(search)
    region = _REGIONS.get(language, f"{language}-{language}")
    options = {"backend": engine, "region": region, "max_results": search.limit, "timelimit": span and span[0]}
    client = DDGS(proxy=proxy_for(URL(SERVICE.url)), timeout=_REQUEST_SECONDS)
    try:
        found = call_with_timeout(SERVICE.seconds, lambda: client.text(text, **options))
    except (TimeoutError, TimeoutException):
        raise NetError("timeout", "its engines did not answer in time") from None
    except DDGSException as error:
        if "No results" in str(error):
            raise NetError("status", "it gave nothing, which is also how it answers when throttled", 429) from None
        raise NetError("unreachable", "its engines could not be reached") from None
    return [Lead(url=result["href"], title=result["title"], snippet=result["body"]) for result in found]
