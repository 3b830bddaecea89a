"""NCBI's E-utilities, which serve PubMed and PMC under one rate limit. Programs may not fetch PMC's pages."""

import re
from typing import Any

from drp._errors import SourceError
from drp._net import Service
from drp._records import Document, Metadata
from drp._sources.context import FetchContext, reading_reply
from drp._sources.pages.walls import PageError, document_from_text
from drp._sources.xml import parse_xml, text_at, text_of

_ARTICLE = re.compile(r"https?://(?:pmc\.|www\.)?ncbi\.nlm\.nih\.gov/(?:pmc/)?articles/(?:PMC)?(\d+)", re.IGNORECASE)
_BLOCKS = "(front//abstract | body)//*[self::title or self::p][not(ancestor::p or ancestor::table-wrap)]"
_EUTILS = Service("pubmed", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils", gap=0.34, at_once=1)


def article_url(pmcid: str) -> str:
    return f"https://pmc.ncbi.nlm.nih.gov/articles/{pmcid}/"


def article_number(url: str) -> str:
    """Return the digits of the PMCID in the address of an article or its PDF, or ""."""
    match = _ARTICLE.match(url)
    return match[1] if match else ""


def read_article(context: FetchContext, number: str) -> Document:
    """Return an article's abstract and body. Raises PageError."""
    try:
        with reading_reply():
            article = call_eutils(context, "efetch", f"PMC{number}", db="pmc", id=number).find("article")
    except SourceError as error:
        raise PageError("closed", f"PMC: {error}") from None
    if article is None or article.find("body") is None:
        raise PageError("barred", "PMC does not give its full text to programs")
    blocks = [f"## {text_of(block)}" if block.tag == "title" else text_of(block) for block in article.xpath(_BLOCKS)]
    names = article.iterfind("front//contrib[@contrib-type='author']/name")
    metadata = Metadata(
        title=text_at(article, "front//article-title"),
        authors=[f"{text_at(name, 'given-names')} {text_at(name, 'surname')}".strip() for name in names],
        venue=text_at(article, "front//journal-title"),
        doi=text_at(article, "front//article-id[@pub-id-type='doi']").lower(),
    )
    return document_from_text("\n\n".join(blocks)).replace(metadata=metadata)


def call_eutils(context: FetchContext, tool: str, about: str, **params: Any) -> Any:
    """Return the root element of a tool's reply."""
    key, email = context.settings.pubmed_api_key, context.settings.contact_email
    who = {"tool": "drp", "email": email, "api_key": key and key.get_secret_value()}
    return parse_xml(context.client.ask(_EUTILS, f"/{tool}.fcgi", who | params, about=about).content)
