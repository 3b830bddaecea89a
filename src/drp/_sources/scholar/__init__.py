"""The scholarly record: arXiv, Crossref, Semantic Scholar, OpenAlex and PubMed."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from drp._errors import SourceError
from drp._records import Document, Hits, Query, Source
from drp._sources.haul import Haul
from drp._sources.outing import Outing, keywords, reading_reply
from drp._sources.scholar import arxiv, crossref, openalex, pubmed, semantic_scholar
from drp._sources.scholar.paper import Paper, merged
from drp._sources.scholar.papers import Papers
from drp._text.words import subject_terms, term_set
from drp._threads import all_at_once

__all__ = ["SERVICES", "Papers", "Scholar"]

SERVICES: dict[str, Callable[[Outing, Query], list[Paper]]] = {
    "openalex": openalex.search,
    "semanticscholar": semantic_scholar.search,
    "pubmed": pubmed.search,
    "arxiv": arxiv.search,
    "crossref": crossref.search,
}
_PAPERS_JUDGED, _PAPERS_READ = 24, 6
_JUDGED_WORDS = 100
_PAPERS_AWAITED = 3  # the best, which are worth a wait in a slow host's queue
_LONG_PATIENCE = 60  # seconds; four of arXiv's crawl delays

Job = tuple[str, str, object, Callable[[], list[Paper]]]  # service, what is asked, the step's inputs, the call


class Scholar:
    def __init__(self, outing: Outing, papers: Papers) -> None:
        self._outing, self._papers = outing, papers

    def search(self, query: Query) -> Hits:
        answers = all_at_once(self._ask, self._jobs(query))
        in_turn = [paper for turn in zip_longest(*(papers for papers, _ in answers)) for paper in turn if paper]
        chosen = self._best([paper for paper in merged(in_turn) if self._is_wanted(paper, query)], query)
        hauls = [*(haul for _, haul in answers), *self._read(chosen)]
        return Haul.of(hauls).hits(query, self._outing.models)

    def read(self, source: Source) -> Document:
        return self._outing.memory.document(source.digest)

    def _read(self, papers: Sequence[Paper]) -> list[Haul]:
        """Read the best papers one by one, so that they get a slow host's first turns, and then the rest."""
        best = [self._papers.read(paper, patience=_LONG_PATIENCE) for paper in papers[:_PAPERS_AWAITED]]
        return best + all_at_once(self._papers.read, papers[_PAPERS_AWAITED:])

    def _jobs(self, query: Query) -> list[Job]:
        outing, asked = self._outing, [keywords(query), query.since, query.until]
        allowed = [name for name in SERVICES if name in outing.settings.scholar]
        jobs: list[Job] = [
            (name, query.text, asked, partial(SERVICES[name], outing, query))
            for name in [name for name in allowed if name in query.hints] or allowed
        ]
        for doi in query.papers if "semanticscholar" in allowed else []:
            jobs.append(("semanticscholar", f"around {doi}", doi, partial(semantic_scholar.neighbours, outing, doi)))
        return jobs

    def _ask(self, job: Job) -> tuple[list[Paper], Haul]:
        name, about, inputs, ask = job
        try:
            with reading_reply():
                papers = self._outing.searched(f"{name}: {about}", [name, inputs], list[Paper], ask)
        except SourceError as error:
            return [], Haul(failures=[f"{name}: {error}"])
        return papers, Haul(was_answered=True)

    def _is_wanted(self, paper: Paper, query: Query) -> bool:
        has_text = paper.abstract or paper.full_texts or paper.is_retracted
        is_allowed = any(map(self._outing.wants, [paper.url, *paper.full_texts]))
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
        if reranker := self._outing.models.reranker:
            fits = dict(zip(near, reranker.logits([(query.text, texts[n]) for n in near])[:, -1], strict=True))
        return [papers[n] for n in sorted(near, key=lambda n: -fits[n] - 4 * shares[n])[:_PAPERS_READ]]
