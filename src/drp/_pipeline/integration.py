"""Layer 5: rate the coverage, and decide whether to go on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from drp._pipeline.context import RunContext, checkpoint
from drp._pipeline.evidence import Evidence
from drp._pipeline.fan_out import Round
from drp._records import Caveat, Gap, Request, Verdict
from drp._text.words import counted

_ORDER = {"UNCOVERED": 0, "PARTIAL": 1, "COMPLETE": 2}


@dataclass(frozen=True)
class Assessment:
    """Where the research stands after a round."""

    gaps: list[Gap]
    verdict: Verdict
    depth: int = 0  # rounds of follow-ups so far
    caveats: Sequence[Caveat] = ()


def assess(run: RunContext, evidence: Evidence, before: Sequence[Gap], round_: Round, depth: int) -> Assessment:
    """Return the coverage after a round, with the verdict ITERATE if another round is worth making."""
    gaps = evidence.save_gap_map()
    verdict = decide(before, gaps, round_, is_follow_up=depth > 0)
    caveats = []
    if verdict != "CONVERGED" and run.budget.is_spent:
        verdict = "CONVERGED_WITH_GAPS"
    elif verdict == "ITERATE" and depth >= _most_rounds(run.request):
        verdict = "CONVERGED_WITH_GAPS"
        rounds = counted(depth, "follow-up round") + (", and one for the fact check," if run.request.fact_check else "")
        text = f"The search stopped at the cap of {rounds} while it was still making progress."
        caveats.append(Caveat(kind="limit", text=text))
    if verdict != "ITERATE":
        verdict, faults = checkpoint(
            run.log,
            "the verdict agrees with the coverage",
            verdict,
            faults=lambda verdict: _faults(verdict, gaps, run.budget.is_spent),
            repair=lambda _: final_verdict(gaps),
        )
        caveats += faults
    run.log.emit("verdict", f"Verdict: {verdict}", verdict=verdict, depth=depth)
    return Assessment(gaps, verdict, depth, caveats)


def decide(before: Sequence[Gap], gaps: Sequence[Gap], round_: Round, is_follow_up: bool) -> Verdict:
    """Return the verdict that the coverage calls for, whatever the depth cap and the budget."""
    left = {gap.sub_query for gap in gaps if gap.coverage != "COMPLETE"}
    if not left:
        return "CONVERGED"
    if not is_follow_up:
        return "ITERATE"  # every gap is still untried
    if not round_.new_findings and left <= round_.failing:
        return "BLOCKED"
    progressed = any(_progress(new) > _progress(old) for old, new in zip(before, gaps, strict=True))
    return "ITERATE" if progressed else "CONVERGED_WITH_GAPS"


def final_verdict(gaps: Sequence[Gap]) -> Literal["CONVERGED", "CONVERGED_WITH_GAPS"]:
    return "CONVERGED" if all(gap.coverage == "COMPLETE" for gap in gaps) else "CONVERGED_WITH_GAPS"


def _most_rounds(request: Request) -> int:
    """Return the cap on follow-ups. A fact check takes the last round, unless it is the only one."""
    return max(1, request.depth_cap - 1 if request.fact_check else request.depth_cap)


def _progress(gap: Gap) -> tuple[int, int]:
    """Return a key that rises as a gap closes. More quotes on what is already covered do not raise it."""
    return _ORDER[gap.coverage], -len(gap.missing)


def _faults(verdict: Verdict, gaps: Sequence[Gap], is_budget_spent: bool) -> list[str]:
    if (verdict == "CONVERGED") != (final_verdict(gaps) == "CONVERGED"):
        return [f"The verdict {verdict} does not agree with the coverage."]
    untried = [gap for gap in gaps if gap.coverage == "UNCOVERED" and not gap.follow_ups]
    if untried and not is_budget_spent:
        return [f"{counted(len(untried), 'uncovered sub-query', 'uncovered sub-queries')} got no follow-up."]
    return []
