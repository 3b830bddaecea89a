"""Searches arXiv."""

import re
from collections.abc import Sequence
from typing import Any

from drp._errors import SourceError
from drp._net import Service
from drp._records import Query
from drp._sources.context import FetchContext, search_by_keywords
from drp._sources.scholar.paper import LIMIT, Paper
from drp._sources.xml import parse_xml, text_at
from drp._text.calendar import parse_date
from drp._text.urls import doi_in

SERVICE = Service("arxiv", "https://export.arxiv.org/api/query", gap=3.0, at_once=1)
_WITHDRAWN = re.compile(r"\b(?:has been|is|was) (?:withdrawn|retracted)\b|^withdrawn\b", re.IGNORECASE)


def search(context: FetchContext, query: Query) -> list[Paper]:
    since, until = (f"{date:%Y%m%d}" if date else "" for date in (query.since, query.until))
    window = [f"submittedDate:[{since or '19910101'}0000 TO {until or '29991231'}2359]"] if since or until else []

    def ask(wanted: Sequence[str]) -> list[Paper]:
        terms = [f"all:{word}" if word.isalnum() else f'all:"{word}"' for word in wanted]
        text = " AND ".join(terms + window)
        params = {"search_query": text, "max_results": LIMIT, "sortBy": "relevance"}
        feed = parse_xml(context.client.ask(SERVICE, params=params, about=text).content)
        if not feed.tag.endswith("}feed") or "/api/errors" in text_at(feed, "{*}entry/{*}id"):
            raise SourceError("it answered with an error")
        return list(map(_paper, feed.iterfind("{*}entry")))

    return search_by_keywords(query, ask)


def _paper(entry: Any) -> Paper:
    page, date = text_at(entry, "{*}id"), parse_date(text_at(entry, "{*}published"))
    abstract = text_at(entry, "{*}summary")
    return Paper(
        title=text_at(entry, "{*}title"),
        dois=list(filter(None, [doi_in(text_at(entry, "{*}doi")), doi_in(page)])),
        authors=[text_at(author, "{*}name") for author in entry.iterfind("{*}author")],
        year=date and date.year,
        date=date,
        venue=text_at(entry, "{*}journal_ref") or "arXiv",
        abstract=abstract,
        url=page.replace("http://arxiv.org", "https://arxiv.org"),
        full_texts=[link.get("href") for link in entry.iterfind("{*}link[@title='pdf']")],
        retracted=bool(_WITHDRAWN.search(f"{text_at(entry, '{*}comment')} {abstract[:80]}")) or None,
    )
