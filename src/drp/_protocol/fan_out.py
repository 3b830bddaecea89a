"""Layer 4: one worker for each gap."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from drp._protocol.evidence import Evidence
from drp._protocol.run import Run
from drp._protocol.worker import consult
from drp._records import Condensed, Finding, Gap, Query, SourceName
from drp._text.dates import asks_about_now
from drp._threads import all_at_once

T = TypeVar("T")
R = TypeVar("R")

_PAPERS_FOLLOWED = 2
_AIS = ("api_ai", "browser_ai")


@dataclass
class Round:
    new_findings: int = 0
    failing: set[str] = field(default_factory=set)  # sub-queries for which every source that they need failed


def fill_gaps(run: Run, evidence: Evidence, gap_map: Sequence[Gap], is_follow_up: bool) -> Round:
    """The first round takes each gap to the outside sources; later ones ask new queries of every source."""
    is_news = not is_follow_up and asks_about_now(evidence.question.in_full)
    gaps = [gap for gap in gap_map if gap.coverage != "COMPLETE" or is_news]
    results = in_parallel(run, lambda gap: _work(run, evidence, gap, is_follow_up), gaps)
    round_ = Round()
    for gap, brought in zip(gaps, results, strict=True):
        round_.new_findings += sum(evidence.add(gap.sub_query, condensed) for condensed in brought.values())
        # A gap is what the vault has already failed to fill, so where there are others, it is those that it needs.
        needed = [condensed for name, condensed in brought.items() if name != "vault" or run.is_vault_only]
        if needed and all(condensed.failed for condensed in needed):
            round_.failing.add(gap.sub_query)
    return round_


def in_parallel(run: Run, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Results in the items' order, so that a report never depends on which worker finished first."""
    with ThreadPoolExecutor(run.request.subagent_cap, thread_name_prefix="drp-worker") as pool:
        try:
            return list(pool.map(work, items))
        except BaseException:
            run.log.stop.set()  # the other workers finish the step that they are on, and record it
            raise


def _work(run: Run, evidence: Evidence, gap: Gap, is_follow_up: bool) -> dict[SourceName, Condensed]:
    sub = evidence.sub_queries[gap.sub_query]
    asks: Mapping[SourceName, Query | None] = (
        _follow_ups(run, evidence, gap)
        if is_follow_up
        else {name: None for name in run.sources if name != "vault" and name in sub.source_hints}
    )
    brought = all_at_once(lambda name: consult(run, evidence.question, sub, name, asks[name]), list(asks))
    return dict(zip(asks, brought, strict=True))


def _follow_ups(run: Run, evidence: Evidence, gap: Gap) -> dict[SourceName, Query]:
    """Whatever writes a query that leaves the machine has seen nothing of the vault, unless the user allows it."""
    leads, asks = evidence.leads(gap.sub_query), dict[SourceName, Query]()
    if "vault" in run.sources and (query := _next_query(run, evidence, gap, leads, "vault")):
        asks["vault"] = query
    outside = [name for name in run.sources if name != "vault"]
    shared = [lead for lead in leads if lead.origin != "vault" or run.request.share_vault]
    if outside and (query := _next_query(run, evidence, gap, shared, "outside")):
        papers = list(dict.fromkeys(lead.source.doi for lead in shared if lead.source.doi))[:_PAPERS_FOLLOWED]
        # An AI is dear, and has done its own following up.
        asks |= dict.fromkeys([name for name in outside if name not in _AIS] or outside, query.but(papers=papers))
    evidence.follow_ups[gap.sub_query] += bool(asks)
    return asks


def _next_query(run: Run, evidence: Evidence, gap: Gap, leads: list[Finding], audience: str) -> Query | None:
    sub, tried = evidence.sub_queries[gap.sub_query], evidence.tried[gap.sub_query, audience]
    offered = run.reason(
        "follow_up", sub.text, [sub, gap, leads], list[Query], lambda: run.reasoner.follow_up(sub, gap, leads)
    )
    tried += (fresh := [query for query in offered if query not in tried][:1])
    return fresh[0] if fresh else None
