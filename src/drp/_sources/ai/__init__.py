"""Other AIs as researchers. Their word is a lead: it counts as evidence only where a page that they cite says so."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal
from urllib.parse import quote

from drp._llm.completion import Completion
from drp._models.runtime import map_model_calls
from drp._records import Document, Hits, Judgement, Query, Source, digest
from drp._retrieval.ranker import rank
from drp._retrieval.work import Work
from drp._sources.ai.answers import as_document, leads_of, sites_of, statements_in
from drp._sources.ai.pool import ProviderPool
from drp._sources.context import FetchContext
from drp._sources.fetch_result import FetchResult
from drp._sources.web import Web
from drp._sources.web.following import LeadReader
from drp._text.words import shortened, subject_terms, term_set
from drp._threads import parallel_map
from drp._verify.checking import Checker, CitedText

_WEIGHT = 0.5  # of an AI's own word, as a source
MOST_STATEMENTS = 16  # of one answer, the nearest to the query


class OutsideAI:
    """A source that asks other AIs, reads the pages that they cite, and checks their answers against those.

    `web` searches the sites that an AI names without a page. It is None in a run that may not use the web.
    """

    def __init__(
        self,
        context: FetchContext,
        follower: LeadReader,
        source_class: Literal["API_AI", "BROWSER_AI"],
        pool: ProviderPool,
        web: Web | None = None,
    ) -> None:
        self._web = web
        self._context, self._follower, self._class, self._pool = context, follower, source_class, pool

    def search(self, query: Query) -> Hits:
        answers, failures = self._pool.ask(query)
        cited = parallel_map(lambda answer: self._fetch_cited(answer, query), list(answers.values()))
        fetched = FetchResult.merge([*cited, FetchResult(failures=failures, was_answered=bool(answers))])
        # A page that one AI found can settle what another says.
        pages = {work.source.id: work for work in fetched.works if query.admits(work.source.date, work.source.year)}
        works, checked = dict(pages), defaultdict[str, list[range]](list)
        for name, answer in answers.items():
            said = self._answer_as_work(name, query, answer)
            works[said.source.id] = said
            for source_id, sentences in self._check_statements(said, pages, query):
                checked[source_id].append(sentences)
        statements = [replace(works[key], only=tuple(dict.fromkeys(ranges))) for key, ranges in checked.items()]
        ranked = fetched.hits(query, self._context.models)
        return ranked.replace(hits=[*rank(statements, query, self._context.models).hits, *ranked.hits])

    def read(self, source: Source) -> Document:
        return self._context.fetch_cache.document(source.digest)

    def _fetch_cited(self, answer: Completion, query: Query) -> FetchResult:
        fetched = self._follower.follow(leads_of(answer, self._context))
        sites = sites_of(answer, self._context)
        if not sites:
            return fetched
        if self._web:
            return FetchResult.merge([fetched, self._web.search_sites(query, sites)])
        reason = "Gemini names only its site, and the source web is needed to find the page"
        return FetchResult.merge([fetched, FetchResult(unread=dict.fromkeys(sites, reason))])

    def _answer_as_work(self, name: str, query: Query, answer: Completion) -> Work:
        document = as_document(answer)
        stored = self._context.fetch_cache.keep_document(document)
        source = Source(
            id=digest(f"{name} {stored}")[:10],
            source_class=self._class,
            location=f"drp://consultation/{quote(name, safe=':')}/{stored[:12]}",
            title=f"Answer of {name}",
            digest=stored,
            venue=f"asked “{shortened(query.text, 100)}”",
            type="AI",
            weight=_WEIGHT,
        )
        return Work(source, document)

    def _check_statements(self, said: Work, pages: dict[str, Work], query: Query) -> Iterator[tuple[str, range]]:
        """Yield, for each statement, the page and the sentences that bear it out; failing that, the AI's own word."""
        sentences, wanted = said.document.sentences, subject_terms(f"{query.text} {query.context}")
        numbers = statements_in(said.document)
        nearest = sorted(numbers, key=lambda n: -len(wanted & term_set(sentences[n].text)))[:MOST_STATEMENTS]
        cited_text = CitedText([(page.source.id, page.document, page.source.known_as) for page in pages.values()])
        checker = Checker(self._context.models)
        judgements = map_model_calls(lambda number: checker.check(sentences[number].text, cited_text), nearest)
        for number, judgement in zip(nearest, judgements, strict=True):
            is_decided = judgement.check in ("supported", "contradicted")
            passage = _deciding_sentences(pages[judgement.source], judgement) if is_decided else None
            if passage:
                yield judgement.source, passage
            if not passage or judgement.check != "supported":
                yield said.source.id, range(number, number + 1)


def _deciding_sentences(page: Work, judgement: Judgement) -> range | None:
    start = page.document.text.find(judgement.quote)
    return page.document.numbers(start, start + len(judgement.quote)) if start >= 0 else None
