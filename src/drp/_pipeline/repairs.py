"""Mends a draft with what it already holds. No repair adds a statement, so none bypasses the gate."""

from collections.abc import Callable

from drp._pipeline.evidence import Evidence
from drp._records import Claim, Correction, Draft


def lead_with_answer(evidence: Evidence, draft: Draft) -> Draft:
    """Open the summary with the best statement on the question's own parts."""
    answers = [claim for claim in draft.findings if is_answer(evidence, claim) and not claim.subject]
    if not answers or any(claim.id in draft.summary[:1] and is_answer(evidence, claim) for claim in draft.claims):
        return draft
    lead = max(answers, key=lambda claim: claim.relevance)
    moved = Correction.of(lead, "moved", "the summary has to open with the answer")
    return draft.replace(
        summary=list(dict.fromkeys([lead.id, *draft.summary])), corrections=[*draft.corrections, moved]
    )


def is_answer(evidence: Evidence, claim: Claim) -> bool:
    """Return whether the claim serves something that the user asked, rather than only a theme."""
    asked = [sub.id for sub in evidence.plan.sub_queries if sub.origin == "question"]
    return claim.source_class == "INFERRED" or any(evidence.claims_on(sub, Draft(claims=[claim])) for sub in asked)


def drop_untraceable(evidence: Evidence, draft: Draft) -> Draft:
    known = evidence.sources.keys()
    lost = [c for c in draft.findings if not c.citations or not known >= {q.source for q in c.citations}]
    reason = "it cites no source that this run read"
    return draft.without({c.id: Correction.of(c, "dropped", reason) for c in lost})


REPAIRS: dict[str, Callable[[Evidence, Draft], Draft]] = {
    "Source Provenance Integrity": drop_untraceable,
    "Structural Fidelity": lead_with_answer,
    "Actionability for Caller": lead_with_answer,
}
