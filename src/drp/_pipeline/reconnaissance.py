"""Layer 3: every sub-query is put to the vault, and to any stored evidence, before anything else is asked."""

from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.researcher import Researcher
from drp._pipeline.searching import consult, in_parallel
from drp._records import Gap


def search_vault(run: RunContext, researcher: Researcher, evidence: Evidence) -> list[Gap]:
    """Add what this machine holds to the evidence, and return what is still missing."""
    if places := run.sources.local:
        subs = evidence.plan.sub_queries
        results = in_parallel(run, lambda sub: consult(run, evidence.question, sub, places), subs)
        for sub, result in zip(subs, results, strict=True):
            evidence.add(sub.id, result)
        researcher.explore(run, evidence, "vault")
    return evidence.save_gap_map()
