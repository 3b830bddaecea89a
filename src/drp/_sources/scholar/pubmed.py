"""Searches PubMed."""

import re
from collections.abc import Sequence
from typing import Any

from drp._errors import SourceError
from drp._records import Query
from drp._sources.context import FetchContext, search_by_keywords
from drp._sources.pages.pmc import article_url, call_eutils
from drp._sources.scholar.paper import LIMIT, Paper
from drp._sources.xml import text_at, text_of


def search(context: FetchContext, query: Query) -> list[Paper]:
    since, until = (f"{date:%Y/%m/%d}" if date else "" for date in (query.since, query.until))
    window = {"datetype": "pdat", "mindate": since or "1800", "maxdate": until or "3000"} if since or until else {}

    def ids(wanted: Sequence[str]) -> list[str]:
        text = " ".join(wanted)
        found = call_eutils(context, "esearch", text, db="pubmed", term=text, retmax=LIMIT, sort="relevance", **window)
        if found.find("Count") is None:
            raise SourceError("it answered with an error")
        return [element.text for element in found.iterfind("IdList/Id")]

    wanted = ",".join(search_by_keywords(query, ids)[:LIMIT])
    if not wanted:
        return []
    records = call_eutils(context, "efetch", wanted, db="pubmed", id=wanted, retmode="xml")
    return list(map(_paper, records.xpath("PubmedArticle | PubmedBookArticle")))


def _paper(entry: Any) -> Paper:
    """Read the record of an article, a book or a chapter."""
    [record] = entry.xpath("MedlineCitation/Article | BookDocument")
    # Not ".//ArticleId": its references have those too.
    doi, pmc = (text_at(entry, f"*/ArticleIdList/ArticleId[@IdType='{kind}']") for kind in ("doi", "pmc"))
    year = re.search(r"\d{4}", text_at(record, ".//PubDate"))
    book = text_at(record, "Book/BookTitle")
    names = [
        f"{text_at(author, 'ForeName')} {text_at(author, 'LastName')}".strip() or text_at(author, "CollectiveName")
        for author in record.xpath("(. | Book)/AuthorList[not(@Type='editors')]/Author")
    ]
    return Paper(
        title=text_at(record, "ArticleTitle").removesuffix(".") or book,
        dois=[doi.lower()] if doi else [],
        authors=names,
        year=int(year[0]) if year else None,
        venue=text_at(record, "Journal/Title") or book,
        abstract="\n\n".join(map(text_of, record.iterfind("Abstract/AbstractText"))),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{text_at(entry, '*/PMID')}/",
        full_texts=[article_url(pmc)] if pmc else [],
        retracted="Retracted Publication" in [kind.text for kind in record.iterfind(".//PublicationType")],
    )
