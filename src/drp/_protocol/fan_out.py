"""Layer 4: one worker for each gap."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from drp._protocol.evidence import Evidence
from drp._protocol.run import Run
from drp._protocol.worker import consult
from drp._records import Condensed, Gap, Query

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Round:
    new_findings: int = 0
    failing: set[str] = field(default_factory=set)  # sub-queries for which every source asked failed


def fill_gaps(run: Run, evidence: Evidence, gap_map: Sequence[Gap], is_follow_up: bool) -> Round:
    """The first round takes each gap to the outside sources; later ones ask new queries of every source."""
    gaps = [gap for gap in gap_map if gap.coverage != "COMPLETE"]
    results = in_parallel(run, lambda gap: _work(run, evidence, gap, is_follow_up), gaps)
    round_ = Round()
    for gap, brought in zip(gaps, results, strict=True):
        round_.new_findings += sum(evidence.add(gap.sub_query, condensed) for condensed in brought)
        if brought and all(condensed.failed for condensed in brought):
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


def _work(run: Run, evidence: Evidence, gap: Gap, is_follow_up: bool) -> list[Condensed]:
    sub = evidence.sub_queries[gap.sub_query]
    if not is_follow_up:
        return [consult(run, evidence.question, sub, name) for name in sub.source_hints if name != "vault"]
    leads, tried = evidence.leads(sub.id), evidence.follow_ups[sub.id]
    offered = run.reason(
        "follow_up", sub.text, [sub, gap, leads], list[Query], lambda: run.reasoner.follow_up(sub, gap, leads)
    )
    if not (query := next((query for query in offered if query not in tried), None)):
        return []
    tried.append(query)
    return [consult(run, evidence.question, sub, name, query) for name in sub.source_hints]
