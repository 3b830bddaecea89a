"""The scholarly record: arXiv, Crossref, Semantic Scholar, OpenAlex and PubMed."""

from collections.abc import Callable, Sequence
from functools import partial

from drp._errors import SourceError
from drp._records import Document, Hits, Query, Source
from drp._sequences import round_robin
from drp._sources.context import FetchContext, keywords, reading_reply
from drp._sources.fetch_result import FetchResult
from drp._sources.scholar import arxiv, crossref, openalex, pubmed, semantic_scholar
from drp._sources.scholar.paper import Paper, merge_duplicates
from drp._sources.scholar.reading import Papers
from drp._text.words import subject_terms, term_set
from drp._threads import parallel_map

__all__ = ["SERVICES", "Papers", "Scholar"]

SERVICES: dict[str, Callable[[FetchContext, Query], list[Paper]]] = {
    "openalex": openalex.search,
    "semanticscholar": semantic_scholar.search,
    "pubmed": pubmed.search,
    "arxiv": arxiv.search,
    "crossref": crossref.search,
}
_PAPERS_JUDGED, _PAPERS_READ = 24, 6
_JUDGED_WORDS = 100
_PAPERS_AWAITED = 3  # the best, which are worth a wait in a slow host's queue
_LONG_WAIT = 60  # seconds; four of arXiv's crawl delays

_ServiceCall = tuple[str, str, object, Callable[[], list[Paper]]]  # service, what is asked, the step's inputs, the call


class Scholar:
    def __init__(self, context: FetchContext, papers: Papers) -> None:
        self._context, self._papers = context, papers

    def search(self, query: Query) -> Hits:
        answers = parallel_map(self._ask, self._calls(query))
        in_turn = round_robin(papers for papers, _ in answers)
        chosen = self._best([paper for paper in merge_duplicates(in_turn) if self._is_wanted(paper, query)], query)
        results = [*(fetched for _, fetched in answers), *self._read(chosen)]
        return FetchResult.merge(results).hits(query, self._context.models)

    def read(self, source: Source) -> Document:
        return self._context.fetch_cache.document(source.digest)

    def _read(self, papers: Sequence[Paper]) -> list[FetchResult]:
        """Read the best papers one by one, so that they get a slow host's first turns, and then the rest."""
        best = [self._papers.read(paper, max_wait=_LONG_WAIT) for paper in papers[:_PAPERS_AWAITED]]
        return best + parallel_map(self._papers.read, papers[_PAPERS_AWAITED:])

    def _calls(self, query: Query) -> list[_ServiceCall]:
        context, asked = self._context, [keywords(query), query.since, query.until]
        allowed = [name for name in SERVICES if name in context.settings.scholar]
        jobs: list[_ServiceCall] = [
            (name, query.text, asked, partial(SERVICES[name], context, query))
            for name in [name for name in allowed if name in query.hints] or allowed
        ]
        for doi in query.papers if "semanticscholar" in allowed else []:
            jobs.append(("semanticscholar", f"around {doi}", doi, partial(semantic_scholar.neighbours, context, doi)))
        return jobs

    def _ask(self, job: _ServiceCall) -> tuple[list[Paper], FetchResult]:
        name, about, inputs, ask = job
        try:
            with reading_reply():
                papers = self._context.cached_search(f"{name}: {about}", [name, inputs], list[Paper], ask)
        except SourceError as error:
            return [], FetchResult(failures=[f"{name}: {error}"])
        return papers, FetchResult(was_answered=True)

    def _is_wanted(self, paper: Paper, query: Query) -> bool:
        has_text = paper.abstract or paper.full_texts or paper.is_retracted
        is_allowed = any(map(self._context.wants, [paper.url, *paper.full_texts]))
        return bool(has_text) and is_allowed and query.admits(paper.date, paper.year)

    def _best(self, papers: Sequence[Paper], query: Query) -> list[Paper]:
        """By title and abstract, on one scale for all the services."""
        wanted = subject_terms(query.text)
        texts = {n: " ".join(f"{p.title}. {p.abstract}".split()[:_JUDGED_WORDS]) for n, p in enumerate(papers)}
        shares = {
            n: len(wanted & term_set(f"{p.title} {p.abstract}")) / (len(wanted) or 1) for n, p in enumerate(papers)
        }
        near = sorted((n for n in shares if shares[n]), key=lambda n: -shares[n])[:_PAPERS_JUDGED]
        fits = dict.fromkeys(near, 0.0)
        if reranker := self._context.models.reranker:
            fits = dict(zip(near, reranker.logits([(query.text, texts[n]) for n in near])[:, -1], strict=True))
        return [papers[n] for n in sorted(near, key=lambda n: -fits[n] - 4 * shares[n])[:_PAPERS_READ]]
