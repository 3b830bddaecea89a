"""The scholarly record: arXiv, Crossref, Semantic Scholar, OpenAlex and PubMed."""

from collections.abc import Callable, Sequence
from functools import partial

from drp._errors import SourceError
from drp._records import Document, Hits, Query, Source
from drp._sequences import round_robin
from drp._sources.context import FetchContext, keywords
from drp._sources.fetch_result import FetchResult
from drp._sources.scholar import arxiv, crossref, openalex, pubmed, semantic_scholar
from drp._sources.scholar.paper import Paper, merge_duplicates
from drp._sources.scholar.reading import PaperReader
from drp._text.words import subject_terms, term_set
from drp._threads import parallel_map

__all__ = ["SERVICES", "PaperReader", "Scholar"]

SERVICES: dict[str, Callable[[FetchContext, Query], list[Paper]]] = {
    "openalex": openalex.search,
    "semanticscholar": semantic_scholar.search,
    "pubmed": pubmed.search,
    "arxiv": arxiv.search,
    "crossref": crossref.search,
}
_PAPERS_JUDGED, _PAPERS_READ = 24, 6
_JUDGED_WORDS = 100
_OVERLAP_WEIGHT = 4  # logits of the reranker that holding all of the query's terms is worth
_PAPERS_AWAITED = 3  # the best, which are worth a wait in a slow host's queue
_LONG_WAIT = 60  # seconds; four of arXiv's crawl delays

_ServiceCall = tuple[str, str, object, Callable[[], list[Paper]]]  # service, what is asked, the step's inputs, the call


class Scholar:
    def __init__(self, context: FetchContext, papers: PaperReader) -> None:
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
        """Return a search at each hinted service, or else at all, and a look at the citations of the query's papers."""
        context, inputs = self._context, [keywords(query), query.since, query.until]
        allowed = [name for name in SERVICES if name in context.settings.scholar]
        names = [name for name in allowed if name in query.hints] or allowed
        calls: list[_ServiceCall] = []
        for name in names:
            calls.append((name, query.text, inputs, partial(SERVICES[name], context, query)))
        if "semanticscholar" in allowed:
            for doi in query.papers:
                neighbours = partial(semantic_scholar.neighbours, context, doi)
                calls.append(("semanticscholar", f"around {doi}", doi, neighbours))
        return calls

    def _ask(self, call: _ServiceCall) -> tuple[list[Paper], FetchResult]:
        name, about, inputs, ask = call
        try:
            papers = self._context.cached_search(f"{name}: {about}", [name, inputs], list[Paper], ask)
        except SourceError as error:
            return [], FetchResult(failures=[f"{name}: {error}"])
        return papers, FetchResult(was_answered=True)

    def _is_wanted(self, paper: Paper, query: Query) -> bool:
        has_text = paper.abstract or paper.full_texts or paper.is_retracted
        is_allowed = any(map(self._context.wants, [paper.url, *paper.full_texts]))
        return bool(has_text) and is_allowed and query.admits(paper.date, paper.year)

    def _best(self, papers: Sequence[Paper], query: Query) -> list[Paper]:
        """Return the papers to read, judged by title and abstract on one scale for all the services."""
        wanted = subject_terms(query.text)

        def overlap(paper: Paper) -> float:
            return len(wanted & term_set(f"{paper.title} {paper.abstract}")) / max(1, len(wanted))

        near = sorted(filter(overlap, papers), key=overlap, reverse=True)[:_PAPERS_JUDGED]
        scores = [_OVERLAP_WEIGHT * overlap(paper) for paper in near]
        if reranker := self._context.models.reranker:
            texts = [" ".join(f"{paper.title}. {paper.abstract}".split()[:_JUDGED_WORDS]) for paper in near]
            logits = reranker.logits([(query.text, text) for text in texts])[:, -1]
            scores = [logit + score for logit, score in zip(logits, scores, strict=True)]
        best_first = sorted(range(len(near)), key=lambda number: -scores[number])
        return [near[number] for number in best_first[:_PAPERS_READ]]
