"""Semantic Scholar, which also gives a paper's references and the papers that cite it."""

from dataclasses import replace
from typing import Any
from urllib.parse import quote

from drp._net import NetError, Service
from drp._records import Query
from drp._sources.context import FetchContext, keywords
from drp._sources.pages.pmc import article_url
from drp._sources.scholar.paper import LIMIT, Paper, strip_tags
from drp._text.calendar import parse_date
from drp._text.urls import ARXIV_PREFIX

SERVICE = Service("semanticscholar", "https://api.semanticscholar.org/graph/v1", gap=1.0, at_once=1)
_KEYLESS = replace(SERVICE, advice="callers without a key share one limit, so set semanticscholar_api_key")
_FIELDS = "title,abstract,url,year,authors,venue,externalIds,openAccessPdf,publicationDate"
_NEIGHBOURS = 30  # in each direction
_SIDES = {"references": "citedPaper", "citations": "citingPaper"}


def search(context: FetchContext, query: Query) -> list[Paper]:
    text = " ".join(keywords(query)).replace("-", " ")  # a hyphenated word matches nothing
    years = "-".join(str(date.year) if date else "" for date in (query.since, query.until))
    params = {"query": text, "limit": LIMIT, "year": years if years != "-" else None}
    return _papers(_get(context, "/paper/search", params, text))


def neighbours(context: FetchContext, doi: str) -> list[Paper]:
    """Return a paper's references, and the papers that cite it."""
    name = f"ARXIV:{doi.removeprefix(ARXIV_PREFIX)}" if doi.startswith(ARXIV_PREFIX) else f"DOI:{doi}"
    found = []
    for side, field in _SIDES.items():
        try:
            links = _get(context, f"/paper/{quote(name, '/:')}/{side}", {"limit": _NEIGHBOURS}, f"{side} of {doi}")
        except NetError as error:
            if error.status == 404:
                return []
            raise
        found += _papers([link[field] for link in links])
    return found


def _get(context: FetchContext, path: str, params: dict[str, Any], about: str) -> list[Any]:
    key = context.settings.semanticscholar_api_key
    headers = {"x-api-key": key.get_secret_value()} if key else {}
    service = SERVICE if key else _KEYLESS
    reply = context.client.ask(service, path, params | {"fields": _FIELDS}, None, headers, about).json()
    if "data" not in reply and "total" not in reply:
        raise KeyError("data")
    return reply.get("data") or []  # absent when empty, and null where a publisher withholds it


def _papers(entries: list[Any]) -> list[Paper]:
    return [_paper(entry) for entry in entries if entry and entry.get("title")]


def _paper(entry: Any) -> Paper:
    ids = entry.get("externalIds") or {}
    preprint = ids.get("ArXiv")
    copies = [(entry.get("openAccessPdf") or {}).get("url"), preprint and f"https://arxiv.org/pdf/{preprint}"]
    if pmc := ids.get("PubMedCentral"):
        copies.append(article_url(f"PMC{pmc}"))
    return Paper(
        title=strip_tags(entry["title"]),
        dois=[doi.lower() for doi in (ids.get("DOI"), preprint and ARXIV_PREFIX + preprint) if doi],
        authors=[author["name"] for author in entry.get("authors") or [] if author.get("name")],
        year=entry.get("year"),
        date=parse_date(entry.get("publicationDate") or ""),
        venue=entry.get("venue") or "",
        abstract=strip_tags(entry.get("abstract")),
        url=entry.get("url") or "",
        full_texts=list(filter(None, copies)),
    )
