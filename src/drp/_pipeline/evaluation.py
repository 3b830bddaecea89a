"""Layer 7: nine scores from 1 to 5, each from counts, and the repairs that a low score calls for.

A repair only rearranges or drops what the draft holds, so none bypasses the gate.
"""

from collections.abc import Callable

from drp._pipeline.caveats import all_caveats
from drp._pipeline.context import LOCAL_PLACES, RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.synthesis import with_draft
from drp._records import Claim, Correction, Draft, Report, Score
from drp._text.words import counted
from drp._verify.relevance import RELEVANT

_SCORE_BY_SHARE = ((1.0, 5), (0.95, 4), (0.9, 3), (0.7, 2), (0.0, 1))  # the least share for each score


def evaluate(run: RunContext, evidence: Evidence, report: Report) -> Report:
    """Return the report with its scores, after one repair for each that is under 3."""
    scores, repaired = _scores(run, evidence, report), report
    for name, score in scores.items():
        if score.is_deficient:
            run.log.emit("repair", f"{name} scored {score.score}; trying a repair", criterion=name)
            if repair := _REPAIRS.get(name):
                repaired = with_draft(evidence, repaired, repair(evidence, repaired.draft))
    if repaired is not report:
        scores = _scores(run, evidence, repaired)
    return repaired.replace(evaluation=scores)


def _scores(run: RunContext, evidence: Evidence, report: Report) -> dict[str, Score]:
    report = report.replace(caveats=all_caveats(run, evidence, report))  # its outcome depends on them too
    scores = {
        "Coverage Completeness": _coverage(evidence, report),
        "Source Provenance Integrity": _provenance(report),
        "Vault-First Adherence": _vault_first(run, evidence, report),
        "Contradiction Handling": _contradictions(report.draft),
        "Anti-Confabulation Compliance": _confabulation(report.draft),
        "Structural Fidelity": _structure(report),
        "Scope Discipline": _scope(report.draft),
        "Epistemic Calibration": _calibration(evidence, report),
        "Actionability for Caller": _actionability(evidence, report),
    }
    for name, opinion in report.opinion.scores.items():
        if opinion < scores[name].score:
            scores[name] = Score(score=opinion, counts=f"{scores[name].counts}; lowered by the language model")
    return scores


def _by_share(good: int, total: int, what: str) -> Score:
    share = good / total if total else 1.0
    score = next(score for least, score in _SCORE_BY_SHARE if share >= least)
    return Score(score=score, counts=f"{good} of {total} {what}")


def _coverage(evidence: Evidence, report: Report) -> Score:
    def rate(sub_query: str) -> tuple[int, int, int]:
        claims = evidence.claims_on(sub_query, report.draft)
        classes = len({claim.source_class for claim in claims})
        if len(claims) >= 3 and classes >= 2:
            score = 5
        elif claims:
            score = 4 if len(claims) > 1 else 3
        else:
            score = 2 if report.answered else 1
        return score, len(claims), classes

    score, claims, classes = min(map(rate, evidence.sub_queries))
    counts = f"weakest sub-query: {counted(claims, 'claim')}, {counted(classes, 'source class', 'source classes')}"
    return Score(score=score, counts=counts)


def _provenance(report: Report) -> Score:
    known = {source.id for source in report.sources}

    def is_traceable(claim: Claim) -> bool:
        cited = {quote.source for quote in claim.citations}
        return bool(claim.basis or claim.kind == "gap" or (cited and cited <= known))

    claims = report.draft.claims
    return _by_share(sum(map(is_traceable, claims)), len(claims), "claims tagged and traceable")


def _vault_first(run: RunContext, evidence: Evidence, report: Report) -> Score:
    if "vault" not in run.sources.by_name:
        return Score(score=5, counts="no vault to consult")
    early = set()  # the sub-queries that were searched before any outside source was
    for search in (event.data for event in run.log.history() if event.kind == "search"):
        if search["source"] not in LOCAL_PLACES:
            break
        early.add(search["sub_query"])
    early &= evidence.sub_queries.keys()
    found = evidence.all_relevant()
    had_evidence = report.answered and any(finding.source.source_class == "VAULT" for finding in found)
    cited = sum(claim.source_class == "VAULT" for claim in report.draft.claims)
    score = 5
    if len(early) < len(evidence.sub_queries):
        score = 1
    elif had_evidence and not cited:
        score = 2
    first = f"{len(early)} of {len(evidence.sub_queries)} sub-queries went to the vault first"
    return Score(score=score, counts=f"{first}; {counted(cited, 'claim')} from it")


def _contradictions(draft: Draft) -> Score:
    weighed = sum(len(conflict.claims) > 1 and bool(conflict.note) for conflict in draft.conflicts)
    return _by_share(weighed, len(draft.conflicts), "conflicts shown with both sides and weighed")


def _confabulation(draft: Draft) -> Score:
    def is_sound(claim: Claim) -> bool:
        return bool(claim.reasoning) if claim.source_class == "INFERRED" else claim.check == "supported"

    sound = sum(map(is_sound, draft.claims))
    return _by_share(sound, len(draft.claims), "claims supported, or inferred with their reasoning")


def _structure(report: Report) -> Score:
    draft = report.draft
    placed = {*draft.summary, *draft.synthesis, *(name for section in draft.sections for name in section.claims)}
    lost = sum(claim.id not in placed for claim in draft.claims)
    if report.answered and not draft.summary:
        return Score(score=1, counts=f"no summary; {counted(lost, 'claim')} in no section")
    return Score(score=3 if lost else 5, counts=f"a summary; {counted(lost, 'claim')} in no section")


def _scope(draft: Draft) -> Score:
    """Score the share of statements that answer by themselves. A passage may be quoted just for lying near one."""
    claims = draft.findings
    relevant = sum(claim.relevance >= RELEVANT for claim in claims)
    score = 1 + 4 * relevant // len(claims) if claims else 5
    return Score(score=score, counts=f"{relevant} of {len(claims)} statements relevant in their own right")


def _calibration(evidence: Evidence, report: Report) -> Score:
    draft = report.draft
    is_flagged_thin = any(caveat.kind == "thin" for caveat in report.caveats)
    levels = [claim.confidence for claim in draft.findings]
    tally = ", ".join(f"{levels.count(level)} {level}" for level in ("HIGH", "MEDIUM", "LOW"))
    thin = [sub for sub in evidence.sub_queries if len(evidence.claims_on(sub, draft)) == 1]
    state = "flagged" if is_flagged_thin else f"for {counted(len(thin), 'sub-query', 'sub-queries')}"
    return Score(score=5 if is_flagged_thin or not thin else 3, counts=f"confidence {tally}; thin evidence {state}")


def _actionability(evidence: Evidence, report: Report) -> Score:
    if not report.answered:
        return Score(score=2, counts="there is no answer to act on")
    asked = evidence.asked
    opening = Draft(claims=report.draft.findings_behind(report.draft.summary))
    met = [sub for sub in asked if evidence.claims_on(sub.id, opening)]
    if len(met) == len(asked):
        score = 5
    elif 2 * len(met) > len(asked):
        score = 4
    else:
        score = 3 if met else 2
    if report.outcome != "answered":
        score = min(score, 3)
    return Score(score=score, counts=f"the summary answers {len(met)} of {counted(len(asked), 'part')} of the question")


def opens_with_answer(evidence: Evidence, draft: Draft) -> bool:
    return any(claim.id in draft.summary[:1] and _is_answer(evidence, claim) for claim in draft.claims)


def lead_with_answer(evidence: Evidence, draft: Draft) -> Draft:
    """Open the summary with the best statement on the question's own parts."""
    answers = [claim for claim in draft.findings if _is_answer(evidence, claim) and not claim.subject]
    if not answers or opens_with_answer(evidence, draft):
        return draft
    lead = max(answers, key=lambda claim: claim.relevance)
    moved = Correction.of(lead, "moved", "the summary has to open with the answer")
    summary = list(dict.fromkeys([lead.id, *draft.summary]))
    return draft.replace(summary=summary, corrections=[*draft.corrections, moved])


def _is_answer(evidence: Evidence, claim: Claim) -> bool:
    """Return whether the claim serves something that the user asked, rather than only a theme."""
    alone = Draft(claims=[claim])
    return claim.source_class == "INFERRED" or any(evidence.claims_on(sub.id, alone) for sub in evidence.asked)


def drop_untraceable(evidence: Evidence, draft: Draft) -> Draft:
    known, dropped = evidence.sources.keys(), {}
    for claim in draft.findings:
        cited = {quote.source for quote in claim.citations}
        if not cited or not cited <= known:
            dropped[claim.id] = Correction.of(claim, "dropped", "it cites no source that this run read")
    return draft.without(dropped)


_REPAIRS: dict[str, Callable[[Evidence, Draft], Draft]] = {
    "Source Provenance Integrity": drop_untraceable,
    "Structural Fidelity": lead_with_answer,
    "Actionability for Caller": lead_with_answer,
}
