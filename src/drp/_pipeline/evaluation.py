"""Layer 7: nine scores from 1 to 5, each from counts."""

from collections.abc import Callable

from drp._pipeline.context import AT_HOME, RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.repairs import REPAIRS
from drp._pipeline.synthesis import with_draft
from drp._records import Draft, Report, Score
from drp._text.words import counted
from drp._verify.relevance import RELEVANT


def evaluate(run: RunContext, evidence: Evidence, report: Report) -> Report:
    """A score under 3 gets one repair, where rearranging the draft can mend it."""
    first = _scores(run, evidence, report)
    for name, score in first.items():
        if score.is_deficient:
            run.log.emit("repair", f"{name} scored {score.score}; trying a repair", criterion=name)
            if repair := REPAIRS.get(name):
                report = with_draft(run, evidence, report, repair(evidence, report.draft))
    return report.replace(evaluation=_scores(run, evidence, report))


def _scores(run: RunContext, evidence: Evidence, report: Report) -> dict[str, Score]:
    scores = {name: criterion(run, evidence, report) for name, criterion in _CRITERIA.items()}
    for name, opinion in report.opinion.scores.items():
        if opinion < scores[name].score:
            scores[name] = Score(score=opinion, counts=f"{scores[name].counts}; lowered by the language model")
    return scores


def _by_share(good: int, total: int, what: str) -> Score:
    share = good / total if total else 1.0
    score = 5 if share == 1 else 4 if share >= 0.95 else 3 if share >= 0.9 else 2 if share >= 0.7 else 1
    return Score(score=score, counts=f"{good} of {total} {what}")


def _coverage(run: RunContext, evidence: Evidence, report: Report) -> Score:
    def rated(sub_query: str) -> tuple[int, int, int]:
        claims = evidence.claims_on(sub_query, report.draft)
        classes = len({claim.source_class for claim in claims})
        nothing = 2 if report.answered else 1
        return (
            (5 if len(claims) >= 3 and classes >= 2 else [nothing, 3, 4][min(len(claims), 2)]),
            len(claims),
            classes,
        )

    score, claims, classes = min(map(rated, evidence.sub_queries))
    return Score(
        score=score,
        counts=f"weakest sub-query: {counted(claims, 'claim')}, {counted(classes, 'source class', 'source classes')}",
    )


def _provenance(run: RunContext, evidence: Evidence, report: Report) -> Score:
    claims, known = report.draft.claims, {source.id for source in report.sources}
    traceable = sum(
        bool(c.basis) or c.kind == "gap" or (bool(c.citations) and known >= {q.source for q in c.citations})
        for c in claims
    )
    return _by_share(traceable, len(claims), "claims tagged and traceable")


def _vault_first(run: RunContext, evidence: Evidence, report: Report) -> Score:
    if "vault" not in run.sources:
        return Score(score=5, counts="no vault to consult")
    searches = [event.data for event in run.log.history() if event.kind == "search"]
    first_outside = next((n for n, search in enumerate(searches) if search["source"] not in AT_HOME), len(searches))
    early = {search["sub_query"] for search in searches[:first_outside]} & evidence.sub_queries.keys()
    had = report.answered and any(
        f.source.source_class == "VAULT" for s in evidence.sub_queries for f in evidence.relevant(s)
    )
    cited = sum(claim.source_class == "VAULT" for claim in report.draft.claims)
    score = 1 if len(early) < len(evidence.sub_queries) else 2 if had and not cited else 5
    return Score(
        score=score,
        counts=f"{len(early)} of {len(evidence.sub_queries)} sub-queries went to the vault first; "
        f"{counted(cited, 'claim')} from it",
    )


def _contradictions(run: RunContext, evidence: Evidence, report: Report) -> Score:
    conflicts = report.draft.conflicts
    weighed = sum(len(conflict.claims) > 1 and bool(conflict.note) for conflict in conflicts)
    return _by_share(weighed, len(conflicts), "conflicts shown with both sides and weighed")


def _confabulation(run: RunContext, evidence: Evidence, report: Report) -> Score:
    claims = report.draft.claims
    sound = sum(bool(c.reasoning) if c.source_class == "INFERRED" else c.check == "supported" for c in claims)
    return _by_share(sound, len(claims), "claims supported, or inferred with their reasoning")


def _structure(run: RunContext, evidence: Evidence, report: Report) -> Score:
    draft = report.draft
    placed = {*draft.summary, *draft.synthesis, *(name for section in draft.sections for name in section.claims)}
    lost = sum(claim.id not in placed for claim in draft.claims)
    has_summary = bool(draft.summary) or not report.answered
    score = 1 if not has_summary else 3 if lost else 5
    return Score(score=score, counts=f"{'a' if has_summary else 'no'} summary; {counted(lost, 'claim')} in no section")


def _scope(run: RunContext, evidence: Evidence, report: Report) -> Score:
    """A passage is quoted for being near the best one, so this asks something else: does it answer by itself?"""
    claims = report.draft.findings
    relevant = sum(claim.relevance >= RELEVANT for claim in claims)
    score = 1 + 4 * relevant // len(claims) if claims else 5
    return Score(score=score, counts=f"{relevant} of {len(claims)} statements relevant in their own right")


def _calibration(run: RunContext, evidence: Evidence, report: Report) -> Score:
    levels = [claim.confidence for claim in report.draft.findings]
    thin = [sub for sub in evidence.sub_queries if len(evidence.claims_on(sub, report.draft)) == 1]
    flagged = any(caveat.kind == "thin" for caveat in report.caveats)
    state = "flagged" if flagged else f"for {counted(len(thin), 'sub-query', 'sub-queries')}"
    tally = ", ".join(f"{levels.count(level)} {level}" for level in ("HIGH", "MEDIUM", "LOW"))
    return Score(
        score=5 if flagged or not thin else 3,
        counts=f"confidence {tally}; thin evidence {state}",
    )


def _actionability(run: RunContext, evidence: Evidence, report: Report) -> Score:
    if not report.answered:
        return Score(score=2, counts="there is no answer to act on")
    asked = {sub.id for sub in evidence.plan.sub_queries if sub.origin == "question"}
    opening = Draft(claims=report.draft.cited_text_of(report.draft.summary))
    met = {sub for sub in asked if evidence.claims_on(sub, opening)}
    score = 5 if met == asked else 4 if 2 * len(met) > len(asked) else 3 if met else 2
    score = score if report.outcome == "answered" else min(score, 3)
    return Score(score=score, counts=f"the summary answers {len(met)} of {counted(len(asked), 'part')} of the question")


_CRITERIA: dict[str, Callable[[RunContext, Evidence, Report], Score]] = {
    "Coverage Completeness": _coverage,
    "Source Provenance Integrity": _provenance,
    "Vault-First Adherence": _vault_first,
    "Contradiction Handling": _contradictions,
    "Anti-Confabulation Compliance": _confabulation,
    "Structural Fidelity": _structure,
    "Scope Discipline": _scope,
    "Epistemic Calibration": _calibration,
    "Actionability for Caller": _actionability,
}
