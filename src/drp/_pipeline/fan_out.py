"""Layer 4: one worker for each gap."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from drp._features.refresh import earlier_report
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.exploring import explore
from drp._pipeline.searching import consult
from drp._records import Consultation, Finding, Gap, Query, Question, Retrieved, SubQuery
from drp._retrieval.ranker import rank
from drp._retrieval.work import Work
from drp._text.dates import asks_about_now

T = TypeVar("T")
R = TypeVar("R")

_PAPERS_FOLLOWED = 2


@dataclass
class Round:
    new_findings: int = 0
    failing: set[str] = field(default_factory=set)  # sub-queries for which every source that they need failed


def fill_gaps(run: RunContext, evidence: Evidence, gap_map: Sequence[Gap], is_follow_up: bool) -> Round:
    """The first round takes each gap to the outside sources; later ones ask new queries of every source."""
    is_news = not is_follow_up and (run.request.kind == "refresh" or asks_about_now(evidence.question.in_full))
    gaps = [gap for gap in gap_map if gap.coverage != "COMPLETE" or is_news]
    gaps = [gap for gap in gaps if evidence.sub_queries[gap.sub_query].origin != "vault"]  # a theme's words stay home

    def work(gap: Gap) -> dict[str, Consultation]:
        if is_follow_up:
            return _follow_up(run, evidence, gap)
        return _first_try(run, evidence, gap)

    results = in_parallel(run, work, gaps)
    round_ = Round()
    for gap, brought in zip(gaps, results, strict=True):
        round_.new_findings += sum(evidence.add(gap.sub_query, condensed) for condensed in brought.values())
        # A gap is what the vault has already failed to fill, so where there are others, it is those that it needs.
        needed = brought.get("vault" if run.is_vault_only else "outside")
        if needed and needed.failed:
            round_.failing.add(gap.sub_query)
    for sub_query in sorted(round_.failing):
        round_.new_findings += evidence.add(sub_query, _from_pages_at_hand(run, evidence, sub_query))
    if not is_follow_up and any(not each.failed for brought in results for each in brought.values()):
        explore(run, evidence, "outside")
    return round_


def _from_pages_at_hand(run: RunContext, evidence: Evidence, sub_query: str) -> Consultation:
    """Return what the pages that were fetched for other sub-queries say on one whose own searches failed."""
    fetched = [source for source in evidence.sources.values() if evidence.came_from_outside(source.id)]
    documents = {source.digest: run.document(source) for source in fetched}
    sub = evidence.sub_queries[sub_query]
    query = Query(text=sub.wording, context=evidence.question.in_full)
    hits = rank([Work(source, documents[source.digest]) for source in fetched], query, run.models)
    findings = run.local.condense(evidence.question, sub, Retrieved(query=query, hits=hits, documents=documents))
    return Consultation(findings=[finding.replace(origin="web") for finding in findings])


def in_parallel(run: RunContext, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Results in the items' order, so that a report never depends on which worker finished first."""
    with ThreadPoolExecutor(run.request.subagent_cap, thread_name_prefix="drp-worker") as pool:
        try:
            return list(pool.map(work, items))
        except BaseException:
            run.log.stop.set()  # the other workers finish the step that they are on, and record it
            raise


def _first_try(run: RunContext, evidence: Evidence, gap: Gap) -> dict[str, Consultation]:
    sub = evidence.sub_queries[gap.sub_query]
    hinted = [name for name in run.audiences().get("outside", []) if name in sub.source_hints]
    questions = {"outside": evidence.question} | _since_last_time(run, evidence.question, sub) if hinted else {}
    return {name: consult(run, each, sub, hinted) for name, each in questions.items()}


def _since_last_time(run: RunContext, question: Question, sub: SubQuery) -> dict[str, Question]:
    """A refresh also searches the time since the earlier run alone, since search favours what has had time to rise."""
    if run.request.kind != "refresh" or sub.origin != "question" or question.until:
        return {}
    since = earlier_report(run).date
    return {"newer": question.replace(since=since)} if since < run.date else {}


def _follow_up(run: RunContext, evidence: Evidence, gap: Gap) -> dict[str, Consultation]:
    """Whatever writes a query that leaves the machine has seen nothing of the vault, unless the user allows it."""
    sub, brought = evidence.sub_queries[gap.sub_query], dict[str, Consultation]()
    for audience, names in run.audiences(again=True).items():
        if audience in evidence.explored:  # a language model has made its own follow-ups
            brought[audience] = Consultation()
            continue
        may_see_vault = audience == "vault" or run.request.share_vault
        leads = [lead for lead in evidence.leads(sub.id) if may_see_vault or lead.origin != "vault"]
        if query := _next_query(run, sub, gap, leads, evidence.tried[sub.id, audience]):
            papers = list(dict.fromkeys(lead.source.doi for lead in leads if lead.source.doi))[:_PAPERS_FOLLOWED]
            query = query.replace(
                papers=papers, focus=sub.wording, intent=sub.text if sub.kind == "side" else sub.wording
            )
            brought[audience] = consult(run, evidence.question, sub, names, query)
    evidence.follow_ups[sub.id] += bool(brought)
    return brought


def _next_query(run: RunContext, sub: SubQuery, gap: Gap, leads: list[Finding], tried: list[Query]) -> Query | None:
    offered = run.reason(
        run.local, "follow_up", sub.text, [sub, gap, leads], list[Query], lambda: run.local.follow_up(sub, gap, leads)
    )
    tried += (fresh := [query for query in offered if query not in tried][:1])
    return fresh[0] if fresh else None
