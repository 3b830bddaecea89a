"""Mends a draft with what it already holds. No repair adds a statement, so none bypasses the gate."""

from collections.abc import Callable

from drp._protocol.evidence import Evidence
from drp._records import Claim, Correction, Draft


def lead_with_answer(evidence: Evidence, draft: Draft) -> Draft:
    """Open the summary with the best statement on the question's own parts."""
    answers = [claim for claim in draft.findings if is_answer(evidence, claim) and not claim.subject]
    if not answers:
        return draft
    lead = max(answers, key=lambda claim: claim.relevance)
    moved = Correction.of(lead, "moved", "the summary has to open with the answer")
    return draft.but(summary=list(dict.fromkeys([lead.id, *draft.summary])), corrections=[*draft.corrections, moved])


def is_answer(evidence: Evidence, claim: Claim) -> bool:
    return claim.sub_query is not None and evidence.sub_queries[claim.sub_query].origin == "question"


def drop_untraceable(evidence: Evidence, draft: Draft) -> Draft:
    known = evidence.sources.keys()
    lost = [c for c in draft.findings if not c.citations or not known >= {q.source for q in c.citations}]
    reason = "it cites no source that this run read"
    return draft.without({c.id: Correction.of(c, "dropped", reason) for c in lost})


def close_sections(evidence: Evidence, draft: Draft) -> Draft:
    """Give each section that lacks a takeaway its last statement as one."""
    sections = [
        s.but(
            paragraphs=list(filter(None, [*s.paragraphs[:-1], s.paragraphs[-1][:-1]])),
            takeaway=s.paragraphs[-1][-1:],
        )
        if s.paragraphs and not s.takeaway
        else s
        for s in draft.sections
    ]
    draft = draft.but(sections=sections)
    return draft if draft.summary else lead_with_answer(evidence, draft)


def fill_empty_sections(evidence: Evidence, draft: Draft) -> Draft:
    """Move a statement to an empty section that it serves too, from a section that can spare it."""
    for empty in [section.sub_query for section in draft.sections if not section.claims]:
        serving = {finding.place: finding for finding in evidence.relevant(empty)}
        spare = {claim for section in draft.sections for paragraph in section.paragraphs for claim in paragraph}
        for claim in draft.findings:
            if claim.id in spare and (finding := serving.get((claim.citations[0].source, claim.citations[0].start))):
                draft = _moved(draft, claim.but(sub_query=empty, relevance=finding.relevance))
                break
    return draft


def _moved(draft: Draft, claim: Claim) -> Draft:
    sections = [
        section.but(
            paragraphs=[rest for paragraph in section.paragraphs if (rest := [c for c in paragraph if c != claim.id])],
            takeaway=[claim.id] if section.sub_query == claim.sub_query else section.takeaway,
        )
        for section in draft.sections
    ]
    # An inference that compared sections by this statement no longer holds.
    claims = [claim if c.id == claim.id else c for c in draft.claims if claim.id not in c.basis]
    moved = Correction.of(claim, "moved", "it serves a section that had nothing")
    return draft.but(claims=claims, sections=sections, corrections=[*draft.corrections, moved]).without({})


REPAIRS: dict[str, Callable[[Evidence, Draft], Draft]] = {
    "Coverage Completeness": fill_empty_sections,
    "Source Provenance Integrity": drop_untraceable,
    "Structural Fidelity": close_sections,
    "Actionability for Caller": lead_with_answer,
}
