"""Layer 5: rate the coverage, and decide whether to go on."""

from collections.abc import Sequence

from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.fan_out import Round
from drp._records import Caveat, Gap, Verdict
from drp._text.words import counted

_ORDER = {"UNCOVERED": 0, "PARTIAL": 1, "COMPLETE": 2}


def integrate(
    run: RunContext, evidence: Evidence, before: Sequence[Gap], round_: Round, depth: int
) -> tuple[list[Gap], Verdict]:
    gaps = evidence.publish()
    verdict = decide(before, gaps, round_, is_follow_up=depth > 0)
    if verdict != "CONVERGED" and run.budget.is_spent:
        verdict = "CONVERGED_WITH_GAPS"
    elif verdict == "ITERATE" and depth >= run.follow_up_rounds:
        verdict = "CONVERGED_WITH_GAPS"
        rounds = counted(depth, "follow-up round") + (", and one for the fact check," if run.request.fact_check else "")
        text = f"The search stopped at the cap of {rounds} while it was still making progress."
        run.caveats.append(Caveat(kind="limit", text=text))
    if verdict != "ITERATE":
        verdict = run.checkpoint(
            "the verdict agrees with the coverage",
            verdict,
            lambda v: _faults(v, gaps, run.budget.is_spent),
            lambda _: settled(gaps),
        )
    run.log.emit("verdict", f"Verdict: {verdict}", verdict=verdict, depth=depth)
    return gaps, verdict


def decide(before: Sequence[Gap], gaps: Sequence[Gap], round_: Round, is_follow_up: bool) -> Verdict:
    """The protocol's verdict table, apart from the depth cap."""
    left = {gap.sub_query for gap in gaps if gap.coverage != "COMPLETE"}
    if not left:
        return "CONVERGED"
    if not is_follow_up:
        return "ITERATE"  # every gap is still untried
    if not round_.new_findings and left <= round_.failing:
        return "BLOCKED"
    progressed = any(_standing(new) > _standing(old) for old, new in zip(before, gaps, strict=True))
    return "ITERATE" if progressed else "CONVERGED_WITH_GAPS"


def settled(gaps: Sequence[Gap]) -> Verdict:
    return "CONVERGED" if all(gap.coverage == "COMPLETE" for gap in gaps) else "CONVERGED_WITH_GAPS"


def _standing(gap: Gap) -> tuple[int, int]:
    """More quotes on what is already covered are not progress."""
    return _ORDER[gap.coverage], -len(gap.missing)


def _faults(verdict: Verdict, gaps: Sequence[Gap], is_spent: bool) -> list[str]:
    if (verdict == "CONVERGED") != (settled(gaps) == "CONVERGED"):
        return [f"The verdict {verdict} does not agree with the coverage."]
    untried = [gap for gap in gaps if gap.coverage == "UNCOVERED" and not (gap.follow_ups or is_spent)]
    return (
        [f"{counted(len(untried), 'uncovered sub-query', 'uncovered sub-queries')} got no follow-up."]
        if untried
        else []
    )
