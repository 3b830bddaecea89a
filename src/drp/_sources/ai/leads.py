"""The pages that an AI's answer points to."""

import re
from contextlib import suppress

from drp._errors import SourceError
from drp._llm.completion import Completion
from drp._net import NetError
from drp._sources.ai.wording import ADDRESS
from drp._sources.outing import Outing
from drp._sources.web.search import Lead
from drp._threads import all_at_once

_REDIRECT = re.compile(r"https?://[^/]+/grounding-api-redirect/")
_RESULTS_PAGE = re.compile(r"https?://(?:www\.)?google\.com/search\?")
_MOST_REDIRECTS = 12


def leads_of(answer: Completion, outing: Outing) -> tuple[list[Lead], dict[str, str]]:
    """Those that it cites first. Also the redirects that led nowhere, with the reason."""
    written = [url.rstrip(".,;:*") for url in re.findall(ADDRESS, answer.text)]
    urls = [url for url in dict.fromkeys([*written, *answer.urls]) if not _RESULTS_PAGE.match(url)]
    unread: dict[str, str] = {}

    def resolved(url: str) -> str:
        try:
            return outing.fetched(url, ["redirect", url], str, lambda: _target(url, outing))
        except SourceError as error:
            unread[url] = str(error)
            return url

    redirects = list(filter(_REDIRECT.match, urls))[:_MOST_REDIRECTS]
    targets = dict(zip(redirects, all_at_once(resolved, redirects), strict=True))
    pages = [targets.get(url, url) for url in urls]
    return [Lead(url=url) for url in pages if outing.wants(url) and not _REDIRECT.match(url)], unread


def _target(url: str, outing: Outing) -> str:
    """Where one of Gemini's links leads. The page is not fetched yet: its site has to be judged and ranked first."""
    hops: list[str] = []

    def is_redirect(address: str) -> bool:
        hops.append(address)
        return bool(_REDIRECT.match(address))

    with suppress(NetError):
        outing.client.fetch(url, is_redirect)
    if not hops or _REDIRECT.match(hops[-1]):
        raise SourceError("it is a redirect that could not be resolved")
    return hops[-1]
