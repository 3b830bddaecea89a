"""Wikipedia: its own search, and each article as plain text."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from drp._errors import SourceError
from drp._net import Service
from drp._sources.outing import Outing, loosened
from drp._sources.web.search import Lead, Search

SERVICE = Service("wikipedia", "https://en.wikipedia.org/w/api.php", gap=0.3, at_once=3)
_ARTICLES = 2
_HEADING = re.compile(r"^(={2,6}) *(.+?) *=+ *$", re.MULTILINE)
_END_MATTER = re.compile(r"^== *(?:See also|Notes|References|Further reading|External links) *==", re.MULTILINE)
_FORMULA = re.compile(r"(?:\n {2,}[^\n]*)+\n ?")  # a formula's parts come on indented lines of their own


def search(search: Search) -> list[Lead]:
    outing = search._outing
    articles = outing.client.url_of(SERVICE).removesuffix("/w/api.php") + "/wiki/"
    if not outing.wants(articles):
        return []

    def titles(wanted: Sequence[str]) -> list[str]:
        text = " ".join(wanted)
        reply = call(outing, SERVICE, text, action="query", list="search", srsearch=text, srlimit=_ARTICLES)
        return [result["title"] for result in reply["query"]["search"][:_ARTICLES]]

    return [
        Lead(url=articles + quote(title.replace(" ", "_"), "/(),:'"), title=title, text=text)
        for title in loosened(search._query, titles)
        if (text := _article(outing, title))
    ]


def call(outing: Outing, service: Service, about: str, **params: Any) -> Any:
    """MediaWiki reports its errors with status 200."""
    reply = outing.client.ask(service, params={**params, "format": "json"}, about=about).json()
    if "error" in reply:
        raise SourceError(f"it reported the error {re.sub(r'[^a-z-]', '', reply['error']['code'])[:40]}")
    return reply


def _article(outing: Outing, title: str) -> str:
    def fetch() -> str:
        reply = call(outing, SERVICE, title, action="query", prop="extracts", explaintext=1, redirects=1, titles=title)
        return "".join(_as_markdown(page.get("extract") or "") for page in reply["query"]["pages"].values())

    return outing.fetched(f"Wikipedia: {title}", [outing.client.url_of(SERVICE), title], str, fetch)


def _as_markdown(extract: str) -> str:
    body = _FORMULA.sub(" \ufffc ", _END_MATTER.split(extract)[0])
    lines = _HEADING.sub(lambda match: f"{'#' * len(match[1])} {match[2]}", body).splitlines()
    return "\n\n".join(filter(None, map(str.strip, lines)))
