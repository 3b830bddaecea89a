"""Follows search results to their pages."""

from collections.abc import Sequence
from contextlib import suppress

from drp._errors import SourceError
from drp._records import Extent
from drp._retrieval.work import Work
from drp._sources.context import FetchContext, reading_reply
from drp._sources.fetch_result import FetchResult
from drp._sources.pages import PageError, PageReader, document_from_text
from drp._sources.pages.walls import refuse_walls
from drp._sources.scholar import PaperReader
from drp._sources.web import tavily
from drp._sources.web.search import Lead
from drp._text.urls import page_key
from drp._text.words import word_count
from drp._verify.quality import rate_site

_PAGES = 8  # for one query to one back end
_RANK_OFFSET = 5  # as in reciprocal rank fusion: the larger, the less the engine's order counts
_SNIPPET_WEIGHT = 0.6
_SHORTEST_SNIPPET = 8  # words
_LONG_EXCERPT = 150  # words


class LeadReader:
    """Turns leads into works: by reading the page, or else through Tavily, or else from the snippet."""

    def __init__(self, context: FetchContext, reader: PageReader, papers: PaperReader, can_extract: bool) -> None:
        self._context, self._reader, self._papers, self._can_extract = context, reader, papers, can_extract

    def follow(self, leads: Sequence[Lead], extent: Extent = "full") -> FetchResult:
        """Read the best leads' pages. A lead that brings its text is not fetched, and its work gets `extent`."""
        chosen = self._best_leads([lead for lead in leads if not lead.text])
        for lead in chosen:
            self._reader.start(lead.url)
        fetched, closed = FetchResult(was_answered=not leads), []
        pages = self._works_from_text([lead for lead in leads if lead.text], extent)
        for lead in chosen:
            try:
                pages.append(self._reader.read(lead.url, title=lead.title, date=lead.date))
            except PageError as error:
                fetched.unread[lead.url] = str(error)
                if error.state == "closed":
                    closed.append(lead)
        pages += self._extract(closed[: tavily.PAGES_PER_CREDIT], fetched)
        for lead in closed:
            if lead.url in fetched.unread:
                fetched.works += self._snippet_works(lead)
        return FetchResult.merge([*map(self._papers.recognise, pages), fetched])

    def follow_excerpts(self, leads: Sequence[Lead]) -> FetchResult:
        """Follow leads whose text may be only a part of their page, and whose page may not be public."""
        brief = [lead for lead in leads if lead.url.startswith("http") and word_count(lead.text) < _LONG_EXCERPT]
        fetched = self.follow([lead.replace(text="") if lead in brief else lead for lead in leads], "excerpt")
        for lead in brief:
            if lead.url in fetched.unread:
                kept = self._works_from_text([lead], "excerpt") or self._snippet_works(lead)
                fetched.works = [work for work in fetched.works if work.source.location != lead.url] + kept
        return fetched

    def _best_leads(self, leads: Sequence[Lead]) -> list[Lead]:
        """Return the leads to read: by the engine's order, weighted by what the address says of the site."""
        distinct = list({page_key(lead.url): lead for lead in reversed(leads)}.values())[::-1]
        trusted, question = self._context.settings.trust_domains, self._context.question
        merit = {
            lead: rate_site(lead.url, question, trusted)[1] / (_RANK_OFFSET + n) for n, lead in enumerate(distinct)
        }
        return sorted(distinct, key=lambda lead: -merit[lead])[:_PAGES]

    def _works_from_text(self, leads: Sequence[Lead], extent: Extent = "full") -> list[Work]:
        works = []
        for lead in leads:
            with suppress(PageError):
                document = document_from_text(lead.text, lead.title)
                refuse_walls(document)
                stored = self._context.fetch_cache.keep_document(document)
                works.append(self._context.work(lead.url, stored, extent=extent, title=lead.title, date=lead.date))
        return works

    def _extract(self, leads: Sequence[Lead], fetched: FetchResult) -> list[Work]:
        """Return pages that drp could not read, from Tavily, and take them out of `fetched.unread`."""
        if not (leads and self._can_extract):
            return []
        urls = [lead.url for lead in leads]
        try:
            with reading_reply():
                found = self._context.cached_fetch(
                    "tavily extract", urls, list[Lead], lambda: tavily.extract(self._context, urls)
                )
        except SourceError as error:
            fetched.failures.append(f"tavily extract: {error}")
            return []
        texts = {page_key(page.url): page.text for page in found}
        works = self._works_from_text([lead.replace(text=texts.get(page_key(lead.url), "")) for lead in leads])
        for work in works:
            del fetched.unread[work.source.location]
        return works

    def _snippet_works(self, lead: Lead) -> list[Work]:
        if word_count(lead.snippet) < _SHORTEST_SNIPPET:
            return []
        works = self._works_from_text([lead.replace(text=lead.snippet)], "snippet")
        return [Work(work.source.replace(weight=work.source.weight * _SNIPPET_WEIGHT), work.document) for work in works]
