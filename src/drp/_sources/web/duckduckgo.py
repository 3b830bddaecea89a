"""DuckDuckGo and its sister engines, through ddgs."""

from httpx2 import URL

from drp._net import NetError, Service
from drp._net.wire import proxy_for
from drp._sources.web.search import Lead, Search, span_of, with_sites
from drp._threads import within

SERVICE = Service("ddgs", "https://html.duckduckgo.com/html/", gap=1.0, at_once=5, seconds=7)
ENGINES = "duckduckgo,brave,mojeek,startpage,yahoo"  # "auto" would ask Wikipedia and Grokipedia first


def search(search: Search) -> list[Lead]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    text, span = with_sites(search, search.text), span_of(search)
    engines = DDGS(proxy=proxy_for(URL(SERVICE.url)), timeout=4)
    with search._outing.client.calling(SERVICE, text):
        try:
            found = within(
                SERVICE.seconds,
                lambda: engines.text(text, backend=ENGINES, max_results=search.limit, timelimit=span and span[0]),
            )
        except (TimeoutError, TimeoutException):
            raise NetError("timeout", "its engines did not answer in time") from None
        except DDGSException as error:
            if "No results" in str(error):
                raise NetError("status", "it gave nothing, which is also how it answers when throttled", 429) from None
            raise NetError("unreachable", "its engines could not be reached") from None
    return [Lead(url=result["href"], title=result["title"], snippet=result["body"]) for result in found]
