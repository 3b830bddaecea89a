"""OpenAlex. Without a key it allows about a hundred searches a day."""

from dataclasses import replace
from typing import Any

from drp._net import Service
from drp._records import Query
from drp._sources.context import FetchContext, keywords
from drp._sources.scholar.paper import LIMIT, Paper, strip_tags
from drp._text.calendar import parse_date
from drp._text.urls import doi_in

SERVICE = Service("openalex", "https://api.openalex.org", gap=0.1)
_KEYLESS = replace(SERVICE, advice="set openalex_api_key for a higher limit")
_FIELDS = (
    "id,doi,title,publication_date,authorships,primary_location,best_oa_location,open_access,is_retracted,"
    "abstract_inverted_index,locations"
)


def search(context: FetchContext, query: Query) -> list[Paper]:
    bounds = {"from_publication_date": query.since, "to_publication_date": query.until}
    text, key = " ".join(keywords(query, 5)), context.settings.openalex_api_key
    params = {
        "search": text,
        "per_page": LIMIT,
        "select": _FIELDS,
        "filter": ",".join(f"{name}:{value}" for name, value in bounds.items() if value),
    }
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    works = context.client.ask(SERVICE if key else _KEYLESS, "/works", params, None, headers, text).json()["results"]
    return [_paper(work) for work in works if work.get("title")]


def _paper(work: Any) -> Paper:
    home, best, access = (work.get(name) or {} for name in ("primary_location", "best_oa_location", "open_access"))
    date = parse_date(work.get("publication_date") or "")
    others = [place.get("pdf_url") for place in work.get("locations") or [] if place.get("is_oa")]
    urls = filter(None, [best.get("pdf_url"), access.get("oa_url"), *others])
    copies = [url.replace("arxiv.org/abs/", "arxiv.org/pdf/") for url in urls]
    names = [(authorship.get("author") or {}).get("display_name") for authorship in work.get("authorships") or []]
    abstract = []
    for word, positions in (work.get("abstract_inverted_index") or {}).items():
        abstract += [(position, word) for position in positions]
    return Paper(
        title=strip_tags(work["title"]),
        dois=list(filter(None, [doi_in(work.get("doi") or "")])),
        authors=list(filter(None, names)),
        year=date and date.year,
        date=None if date and (date.month, date.day) == (1, 1) else date,  # its stand-in for an unknown day
        venue=(home.get("source") or {}).get("display_name") or "",
        abstract=strip_tags(" ".join(word for _, word in sorted(abstract))).removeprefix("Abstract "),
        url=work.get("doi") or home.get("landing_page_url") or work["id"],
        full_texts=list(dict.fromkeys(copies)),
        retracted=work.get("is_retracted"),
    )
