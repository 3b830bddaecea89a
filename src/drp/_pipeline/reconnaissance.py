"""Layer 3: every sub-query is put to the vault, and to any stored evidence, before anything else is asked."""

from drp._pipeline.context import AT_HOME, RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.exploring import explore
from drp._pipeline.fan_out import in_parallel
from drp._pipeline.searching import consult
from drp._records import Gap


def reconnoitre(run: RunContext, evidence: Evidence) -> list[Gap]:
    if home := [place for place in AT_HOME if place in run.places]:
        subs = evidence.plan.sub_queries
        results = in_parallel(run, lambda sub: consult(run, evidence.question, sub, home), subs)
        for sub, condensed in zip(subs, results, strict=True):
            evidence.add(sub.id, condensed)
        explore(run, evidence, "vault")
    return evidence.publish()
