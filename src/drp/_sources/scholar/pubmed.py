"""PubMed."""

import re
from collections.abc import Sequence
from typing import Any

from drp._errors import SourceError
from drp._net import Service
from drp._records import Query
from drp._sources.outing import Outing, loosened
from drp._sources.scholar.paper import LIMIT, Paper, text_at, xml
from drp._text.words import flat

SERVICE = Service("pubmed", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils", gap=0.35, at_once=3)


def search(outing: Outing, query: Query) -> list[Paper]:
    since, until = (f"{date:%Y/%m/%d}" if date else "" for date in (query.since, query.until))
    window = {"datetype": "pdat", "mindate": since or "1800", "maxdate": until or "3000"} if since or until else {}

    def ids(wanted: Sequence[str]) -> list[str]:
        text = " ".join(wanted)
        found = _get(outing, "esearch", text, term=text, retmax=LIMIT, sort="relevance", **window)
        if found.find("Count") is None:
            raise SourceError("it answered with an error")
        return [element.text for element in found.iterfind("IdList/Id")]

    if not (wanted := ",".join(loosened(query, ids)[:LIMIT])):
        return []
    return list(map(_paper, _get(outing, "efetch", wanted, id=wanted, retmode="xml").iterfind("PubmedArticle")))


def _get(outing: Outing, tool: str, about: str, **params: Any) -> Any:
    key, email = outing.settings.pubmed_api_key, outing.settings.contact_email
    who = {"db": "pubmed", "tool": "drp", "email": email, "api_key": key and key.get_secret_value()}
    return xml(outing.client.ask(SERVICE, f"/{tool}.fcgi", who | params, about=about).content)


def _paper(entry: Any) -> Paper:
    article = entry.find("MedlineCitation/Article")
    # Not ".//ArticleId": its references have those too.
    doi, pmc = (text_at(entry, f"PubmedData/ArticleIdList/ArticleId[@IdType='{kind}']") for kind in ("doi", "pmc"))
    year = re.search(r"\d{4}", text_at(article, "Journal/JournalIssue/PubDate"))
    names = [
        f"{text_at(author, 'ForeName')} {text_at(author, 'LastName')}".strip() or text_at(author, "CollectiveName")
        for author in article.iterfind("AuthorList/Author")
    ]
    return Paper(
        title=text_at(article, "ArticleTitle").removesuffix("."),
        dois=[doi.lower()] * bool(doi),
        authors=names,
        year=int(year[0]) if year else None,
        venue=text_at(article, "Journal/Title"),
        abstract="\n\n".join(flat("".join(part.itertext())) for part in article.iterfind("Abstract/AbstractText")),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{text_at(entry, 'MedlineCitation/PMID')}/",
        full_texts=[f"https://pmc.ncbi.nlm.nih.gov/articles/{pmc}/"] * bool(pmc),
        retracted="Retracted Publication" in [kind.text for kind in article.iterfind("PublicationTypeList/*")],
    )
