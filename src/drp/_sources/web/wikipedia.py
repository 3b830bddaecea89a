"""Wikipedia: its own search, and each article as plain text."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from drp._sources.context import search_by_keywords
from drp._sources.web.search import Lead, Search, language_for
from drp._sources.web.wikimedia import call, service_at
from drp._text.language import ENGLISH

API = "https://{language}.wikipedia.org/w/api.php"
_HEADING = re.compile(r"^(={2,6}) *(.+?) *=+ *$", re.MULTILINE)
_END_MATTER = re.compile(r"^== *(?:See also|Notes|References|Further reading|External links) *==", re.MULTILINE)
_FORMULA = re.compile(r"(?:\n {2,}[^\n]*)+\n ?")  # a formula's parts come on indented lines of their own


def search(search: Search) -> list[Lead]:
    """Return the best article, and the second best too where a contact address raises the rate limit."""
    context = search._context
    service = service_at(context, "wikipedia", API.format(language=language_for(search) or ENGLISH))
    articles = context.client.url_of(service).removesuffix("/w/api.php") + "/wiki/"
    if not context.wants(articles):
        return []

    def article(text: str, offset: int) -> list[Lead]:
        # One request both searches and reads, but it gives the whole text of one article only.
        params = {"generator": "search", "gsrsearch": text, "gsrlimit": 1, "gsroffset": offset}
        reply = call(context, service, text, action="query", prop="extracts", explaintext=1, **params)
        leads = []
        for page in reply.get("query", {}).get("pages", {}).values():  # no hits, no "query"
            url = articles + quote(page["title"].replace(" ", "_"), "/(),:'")
            if body := _as_markdown(page.get("extract") or ""):
                leads.append(Lead(url=url, title=page["title"], text=body))
        return leads

    def best(wanted: Sequence[str]) -> list[Lead]:
        text = " ".join(wanted)
        leads = article(text, 0)
        if leads and context.settings.contact_email:
            leads += article(text, 1)
        return leads

    return search_by_keywords(search._query, best)


def _as_markdown(extract: str) -> str:
    body = _FORMULA.sub(" \ufffc ", _END_MATTER.split(extract)[0])
    lines = _HEADING.sub(lambda match: f"{'#' * len(match[1])} {match[2]}", body).splitlines()
    return "\n\n".join(filter(None, map(str.strip, lines)))
