"""Reads an AI's answer: its text as a document, its statements, and the pages and sites that it points to."""

import re

from drp._llm.completion import Completion
from drp._records import Document
from drp._sources.ai.provider import NOTHING_FOUND
from drp._sources.context import FetchContext
from drp._sources.pages import document_from_text
from drp._sources.web.search import Lead

ADDRESS = r"https?://(?:[^\s<>()\[\]\"`]|\([^\s()]*\))+"
_LINK = re.compile(rf"!?\[([^\[\]\n]*)\]\(<?{ADDRESS}>?(?: \"[^\"\n]*\")?\)")
_CITED = rf"(?>{_LINK.pattern}|<?{ADDRESS}>?)"
_CITATION = re.compile(
    rf" ?(?<!\])\((?:(?:sources?|see):? ?)?(?:{_CITED}[,; ]*)+\)| ?\[\^?[\d, ]+\](?:\({ADDRESS}\)|(?!\())"
    rf"| ?\bsources?: *(?:{_CITED}[,; ]*)+(?<![,; ])| ?\ue200[^\ue201\n]*\ue201| ?【[^】\n]*†[^】\n]*】",
    re.IGNORECASE,
)
_BARE_ADDRESS = re.compile(rf" ?<?(?:{ADDRESS}|\bwww\.[^\s<>()]+)(?<![.,;:])>?", re.IGNORECASE)
_LIST_OF_SOURCES = re.compile(r"^[#* ]*(?:sources|references|citations)[*: ]*$", re.IGNORECASE | re.MULTILINE)
_ASIDE = re.compile(
    rf"{NOTHING_FOUND}|^(?:(?:\w+,|Now) )?(?:I(?:['’]\w+)?|[Ll]et me|[Mm]y search\w*|[Ww]ould you|[Hh]ere(?:['’]s| is"
    r"| are)) |^Based on .{0,40}search.{0,20}, (?:I|here)\b"
)
# Gemini's links. Their host's robots.txt forbids following them, but each is titled with its page's domain.
REDIRECT = re.compile(r"https?://[^/]+/grounding-api-redirect/")
_DOMAIN = r"(?:[a-z\d-]+\.)+[a-z]{2,}"
_TITLED_REDIRECT = re.compile(rf"\b({_DOMAIN})\]? ?\({REDIRECT.pattern}")
_RESULTS_PAGE = re.compile(r"https?://(?:www\.)?google\.com/search\?")
_MOST_SITES = 5  # engines ignore a long chain of site: operators


def as_document(answer: Completion) -> Document:
    """Return the answer without its addresses, so that none that drp could not confirm can be cited."""
    text = _LIST_OF_SOURCES.split(answer.text)[0]
    text = _CITATION.sub("", text)
    text = _LINK.sub(r"\1", text)
    document = document_from_text(_BARE_ADDRESS.sub("", text))
    return document.replace(sentences=document.sentences[:-1]) if answer.is_cut_off else document


def statements_in(document: Document) -> list[int]:
    """Return the numbers of the sentences about the world. "I could not find when it opened" is not one."""
    return [
        n for n, s in enumerate(document.sentences) if s.form not in ("debris", "code") and not _ASIDE.search(s.text)
    ]


def leads_of(answer: Completion, context: FetchContext) -> list[Lead]:
    """Return the pages that an answer names, those that it cites first."""
    written = [url.rstrip(".,;:*") for url in re.findall(ADDRESS, answer.text)]
    urls = filter(context.wants, dict.fromkeys([*written, *answer.urls]))
    return [Lead(url=url) for url in urls if not (_RESULTS_PAGE.match(url) or REDIRECT.match(url))]


def sites_of(answer: Completion, context: FetchContext) -> list[str]:
    """Return the domains behind Gemini's links: from their titles in the text, or their fragments in `urls`."""
    fragments = [url.partition("#")[2] for url in answer.urls if REDIRECT.match(url)]
    titles = dict.fromkeys([*_TITLED_REDIRECT.findall(answer.text), *fragments])
    domains = [title for title in titles if re.fullmatch(_DOMAIN, title)]
    return [domain for domain in domains if context.wants(f"https://{domain}")][:_MOST_SITES]
