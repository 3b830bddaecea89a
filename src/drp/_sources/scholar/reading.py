"""Reads papers: each one once however it was found, in full where it is open, and not at all if retracted."""

import threading
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from drp._documents.plain import read_plain
from drp._errors import SourceError
from drp._net.client import MAX_WAIT
from drp._net.pacing import RATE_LIMITED
from drp._records import Source, digest
from drp._retrieval.work import Work
from drp._sources.context import FetchContext
from drp._sources.fetch_result import FetchResult
from drp._sources.pages import PageError, PageReader, pmc
from drp._sources.scholar import crossref
from drp._sources.scholar.paper import Paper
from drp._text.urls import ARXIV_PREFIX, doi_in
from drp._text.words import byline, flat, term_set, word_count
from drp._threads import Once
from drp._verify.quality import WEIGHTS

_COPIES_TRIED = 2  # beside arXiv's
_FULL_TEXT_WORDS = 400  # beyond the abstract; less is a landing page
_OPENING = 20_000  # characters in which the title is looked for
_TITLE_SHARE = 0.6  # of its terms that a text must hold to be that paper


class PaperReader:
    def __init__(self, context: FetchContext, reader: PageReader) -> None:
        self._context, self._reader = context, reader
        self._once, self._lock = Once(), threading.Lock()
        self._keys: dict[str, str] = {}  # for each identifier, the key under which its paper is read

    def read(self, paper: Paper, page: Work | None = None, max_wait: float = MAX_WAIT) -> FetchResult:
        """Read a paper. `page` is its own page, if it was found so; `max_wait` is the longest wait for a host."""
        if paper.is_retracted:
            return _retraction(paper)
        with self._lock:
            known = paper.identifiers & self._keys.keys()
            key = self._keys[min(known)] if known else paper.url
            self._keys |= dict.fromkeys(paper.identifiers, key)
        fetched = self._once(key, lambda: self._read(paper, page, max_wait))
        # A query to which the paper mattered less may have given up on its host's queue.
        if max_wait > MAX_WAIT and RATE_LIMITED in fetched.unread.values():
            fetched = self._once((key, max_wait), lambda: self._read(paper, page, max_wait))
        # A service that lacked the abstract must not stand in the way of one that has it.
        return fetched if fetched.works or fetched.retracted else self._read(paper, page, max_wait)

    def recognise(self, page: Work) -> FetchResult:
        """Return a page from the web as the paper that it is, if it is one."""
        source, about = page.source, page.document.metadata
        doi = about.doi or doi_in(source.url or source.location).removesuffix(".pdf")
        if not doi or source.type in ("content farm", "forum"):  # anyone can copy a journal's tags
            return FetchResult(works=[page])
        paper = Paper(
            title=source.title,
            dois=[doi],
            authors=about.authors,
            year=source.date and source.date.year,
            date=source.date,
            venue=about.venue,
            url=source.location,
        )
        if source.extent == "snippet":
            paper_now, _ = self._check_retraction(paper)
            return _retraction(paper) if paper_now.is_retracted else FetchResult(works=[page])
        with suppress(ValueError):
            paper = paper.replace(full_texts=[urljoin(source.location, about.pdf_url)] if about.pdf_url else [])
        return self.read(paper, page)

    def _read(self, paper: Paper, page: Work | None, max_wait: float) -> FetchResult:
        paper, failures = self._check_retraction(paper)
        if paper.is_retracted:
            return _retraction(paper)
        fetched = FetchResult(failures=failures)
        if page and _is_full_text(page, paper):
            fetched.works = [_with_details(page, paper)]
        elif work := self._full_text(paper, fetched, max_wait):
            fetched.works = [_with_details(work, paper)]
        elif work := page or self._abstract(paper):
            fetched.works = [_with_details(work, paper, extent="abstract")]
        return fetched

    def _check_retraction(self, paper: Paper) -> tuple[Paper, list[str]]:
        """Return the paper with Crossref's record if no service has said whether it stands, and any failure."""
        context, doi = self._context, paper.doi
        is_known = paper.retracted is not None or not doi or doi.startswith(ARXIV_PREFIX)
        if is_known or "crossref" not in context.settings.scholar:
            return paper, []
        try:
            found = context.cached_search(f"crossref: {doi}", doi, list[Paper], lambda: crossref.look_up(context, doi))
        except SourceError as error:
            return paper, [f"crossref: {error}, so some papers were not checked for retraction"]
        return (found[0].combine(paper) if found else paper), []

    def _full_text(self, paper: Paper, fetched: FetchResult, max_wait: float) -> Work | None:
        for url in _copies_to_try(list(filter(self._context.wants, paper.full_texts))):
            try:
                work = self._reader.read(url, max_wait)
                if _is_full_text(work, paper):
                    return work
            except PageError as error:
                fetched.unread[url] = str(error)
        return None

    def _abstract(self, paper: Paper) -> Work | None:
        if not (paper.abstract and self._context.wants(paper.url)):
            return None
        return self._context.work(paper.url, self._context.fetch_cache.keep_document(read_plain(paper.abstract)))


def _copies_to_try(urls: list[str]) -> list[str]:
    """Return the copies to try: PMC's first, which no wall hides, and arXiv's last, for its long crawl delay."""
    preprints = [url for url in urls if doi_in(url).startswith(ARXIV_PREFIX)]
    others = sorted((url for url in urls if url not in preprints), key=lambda url: not pmc.article_number(url))
    # Over http it would redirect, and so take two turns.
    return others[:_COPIES_TRIED] + [url.replace("http://arxiv.org", "https://arxiv.org") for url in preprints[:1]]


def _is_full_text(work: Work, paper: Paper) -> bool:
    title, text = term_set(paper.title), work.document.text
    is_that_paper = len(title & term_set(f"{work.source.title} {text[:_OPENING]}")) >= _TITLE_SHARE * len(title)
    return is_that_paper and word_count(text) >= word_count(paper.abstract) + _FULL_TEXT_WORDS


def _with_details(work: Work, paper: Paper, **changes: Any) -> Work:
    source = work.source.replace(**_details(paper), **changes)
    if source.type != "trusted":
        source = source.replace(type="scholarly", weight=WEIGHTS["scholarly"])
    return Work(source, work.document)


def _details(paper: Paper) -> dict[str, Any]:
    authors = list(map(flat, paper.authors))
    return {
        "title": flat(paper.title),
        "author": byline(authors),
        "authors": authors,
        **paper.model_dump(include={"year", "date", "venue"}),
        "doi": paper.doi,
    }


def _retraction(paper: Paper) -> FetchResult:
    source = Source(id=digest(paper.url)[:10], source_class="WEB", location=paper.url, digest="", **_details(paper))
    return FetchResult(retracted=[source])
