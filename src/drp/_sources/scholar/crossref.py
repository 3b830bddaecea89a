"""Crossref, which also knows what has been retracted."""

import datetime
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from drp._net import NetError, Service
from drp._records import Query
from drp._sources.context import FetchContext, keywords
from drp._sources.scholar.paper import LIMIT, Paper, strip_tags

SERVICE = Service("crossref", "https://api.crossref.org", gap=0.25, at_once=1)
_LIST_GAP, _POLITE_LIST_GAP = 1.0, 0.34  # it allows one list query a second, and three with mailto
_RETRACTIONS = ("retraction", "partial_retraction", "withdrawal", "removal")  # a correction is none


def search(context: FetchContext, query: Query) -> list[Paper]:
    bounds = {"has-abstract": "true", "from-pub-date": query.since, "until-pub-date": query.until}
    text = " ".join(keywords(query))
    params = {
        "query": text,
        "rows": LIMIT,
        "filter": ",".join(f"{name}:{value}" for name, value in bounds.items() if value),
        "mailto": context.settings.contact_email,
    }
    service = replace(SERVICE, gap=_POLITE_LIST_GAP if context.settings.contact_email else _LIST_GAP)
    works = context.client.ask(service, "/works", params, about=text).json()["message"]["items"]
    return [_paper(work) for work in works if work.get("title")]


def look_up(context: FetchContext, doi: str) -> list[Paper]:
    """Return a DOI's record, or nothing if another agency registered it."""
    params = {"mailto": context.settings.contact_email}
    try:
        reply = context.client.ask(SERVICE, f"/works/{quote(doi)}", params, about=doi)
    except NetError as error:
        if error.status == 404:
            return []
        raise
    return [_paper(reply.json()["message"])]


def _paper(work: Any) -> Paper:
    parts = [part for part in (work.get("issued", {}).get("date-parts") or [[]])[0] if part]
    authors = [f"{a.get('given', '')} {a.get('family') or a.get('name', '')}".strip() for a in work.get("author", [])]
    is_open = any("creativecommons.org" in licence.get("URL", "") for licence in work.get("license") or [])
    links = (work.get("link") or []) if is_open else []
    return Paper(
        title=strip_tags("".join((work.get("title") or [])[:1])),
        dois=[work["DOI"].lower()],
        authors=list(filter(None, authors)),
        year=parts[0] if parts else None,
        date=datetime.date(*parts) if len(parts) == 3 else None,
        venue=strip_tags("".join((work.get("container-title") or [])[:1])),
        abstract=strip_tags(work.get("abstract")),
        url=work.get("URL", ""),
        full_texts=[link["URL"] for link in links if "pdf" in link.get("content-type", "")],
        retracted=any(update.get("type") in _RETRACTIONS for update in work.get("updated-by") or []),
    )
