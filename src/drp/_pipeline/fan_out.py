"""Layer 4: the gaps are searched side by side, first at the outside sources and then with new queries."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field

from drp._pipeline.context import Audience, RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.researcher import Researcher
from drp._pipeline.searching import consult, in_parallel
from drp._records import Consultation, Finding, Gap, Query, Retrieved, SubQuery
from drp._retrieval.ranker import rank
from drp._retrieval.work import Work

_PAPERS_FOLLOWED = 2  # the best leads whose references and citers a follow-up also searches


@dataclass(frozen=True)
class Round:
    """What one round of searches brought."""

    new_findings: int = 0
    failing: set[str] = field(default_factory=set)  # sub-queries for which every source that they need failed


@dataclass(frozen=True)
class Recheck:
    """A refresh's order to search even the covered sub-queries, and each once more for what is dated `since` or later.

    Search engines favour older pages, and would hide the news in a single search.
    """

    since: datetime.date


@dataclass(frozen=True)
class _GapResult:
    gap: Gap
    consultations: list[Consultation]
    failed: bool  # whether the sources that the gap needs all failed


def search_outside(
    run: RunContext, researcher: Researcher, evidence: Evidence, gaps: Sequence[Gap], recheck: Recheck | None
) -> Round:
    """Put each open sub-query, as it stands, to the outside sources that the plan names for it."""
    question = evidence.question

    def search(gap: Gap) -> _GapResult:
        sub = evidence.sub_queries[gap.sub_query]
        names = [name for name in run.sources.outside if name in sub.source_hints]
        if not names:
            return _GapResult(gap, [], failed=False)
        found = [consult(run, question, sub, names)]
        if recheck and recheck.since < run.date and sub.origin == "question" and not question.until:
            found.append(consult(run, question.replace(since=recheck.since), sub, names))
        return _GapResult(gap, found, found[0].failed)

    may_be_outdated = bool(recheck) or question.is_about_now
    results = in_parallel(run, search, _open_gaps(evidence, gaps, may_be_outdated))
    round_ = _add_results(run, evidence, results)
    if any(not consultation.failed for result in results for consultation in result.consultations):
        researcher.explore(run, evidence, "outside")
    return round_


def follow_up(run: RunContext, evidence: Evidence, gaps: Sequence[Gap]) -> Round:
    """Try one new query for each open sub-query, in the vault and outside."""
    # A gap is what the vault has already failed to fill, so where there are other sources, it needs those.
    needed: Audience = "vault" if run.sources.is_vault_only else "outside"

    def search(gap: Gap) -> _GapResult:
        found = _search_again(run, evidence, gap)
        if found:
            evidence.follow_ups[gap.sub_query] += 1
        return _GapResult(gap, list(found.values()), failed=needed in found and found[needed].failed)

    return _add_results(run, evidence, in_parallel(run, search, _open_gaps(evidence, gaps)))


def _open_gaps(evidence: Evidence, gaps: Sequence[Gap], with_covered: bool = False) -> list[Gap]:
    """Return the gaps to search. A theme is made of the vault's words, which stay on the machine."""
    gaps = [gap for gap in gaps if evidence.sub_queries[gap.sub_query].origin != "vault"]
    return [gap for gap in gaps if with_covered or gap.coverage != "COMPLETE"]


def _add_results(run: RunContext, evidence: Evidence, results: Sequence[_GapResult]) -> Round:
    new_findings = 0
    for result in results:
        for consultation in result.consultations:
            new_findings += evidence.add(result.gap.sub_query, consultation)
    failing = {result.gap.sub_query for result in results if result.failed}
    for sub_query in sorted(failing):
        new_findings += evidence.add(sub_query, _search_fetched_pages(run, evidence, sub_query))
    return Round(new_findings, failing)


def _search_fetched_pages(run: RunContext, evidence: Evidence, sub_query: str) -> Consultation:
    """Return what the pages that were fetched for other sub-queries say on one whose own searches failed."""
    fetched = [source for source in evidence.sources.values() if evidence.came_from_outside(source.id)]
    documents = {source.digest: run.document(source) for source in fetched}
    sub = evidence.sub_queries[sub_query]
    query = Query(text=sub.wording, context=evidence.question.in_full)
    hits = rank([Work(source, documents[source.digest]) for source in fetched], query, run.models)
    findings = run.extractive.condense(evidence.question, sub, Retrieved(query=query, hits=hits, documents=documents))
    return Consultation(findings=[finding.replace(origin="web") for finding in findings])


def _search_again(run: RunContext, evidence: Evidence, gap: Gap) -> dict[Audience, Consultation]:
    """Return what a new query finds for each audience that there is one for.

    Whatever writes a query that leaves the machine has seen nothing of the vault, unless the user allows it.
    """
    sub = evidence.sub_queries[gap.sub_query]
    found: dict[Audience, Consultation] = {}
    for audience, names in run.sources.for_further_queries.items():
        if audience in evidence.explored:  # a language model has made its own follow-ups
            found[audience] = Consultation()
            continue
        may_see_vault = audience == "vault" or run.request.share_vault
        leads = [lead for lead in evidence.leads(sub.id) if may_see_vault or lead.origin != "vault"]
        tried = evidence.tried[sub.id, audience]
        untried = [query for query in _queries_for(run, sub, gap, leads) if query not in tried]
        if not untried:
            continue
        tried.append(untried[0])
        papers = list(dict.fromkeys(lead.source.doi for lead in leads if lead.source.doi))[:_PAPERS_FOLLOWED]
        intent = sub.text if sub.kind == "side" else sub.wording
        query = untried[0].replace(papers=papers, focus=sub.wording, intent=intent)
        found[audience] = consult(run, evidence.question, sub, names, query)
    return found


def _queries_for(run: RunContext, sub: SubQuery, gap: Gap, leads: list[Finding]) -> list[Query]:
    return run.extractive_step(
        "follow_up", sub.text, [sub, gap, leads], list[Query], lambda: run.extractive.follow_up(sub, gap, leads)
    )
