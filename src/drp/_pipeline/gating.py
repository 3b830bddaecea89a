"""From a draft as written to one that may be printed: checked, within the word limit, weighed and translated."""

from drp._documents import PARSER_VERSION
from drp._errors import ModelUnavailableError
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.fact_check import with_counter_evidence
from drp._pipeline.researcher import Researcher
from drp._records import Caveat, Claim, Correction, Draft
from drp._text.words import word_count
from drp._verify.conflicts import explain_conflicts, find_conflicts, find_figure_conflicts
from drp._verify.independence import confidence_of


def make_printable(
    run: RunContext, researcher: Researcher, evidence: Evidence, draft: Draft
) -> tuple[Draft, list[Caveat]]:
    """Return the draft as the report will print it, with the caveats that arose on the way."""
    draft, caveats = _check(run, researcher, evidence, draft)
    if run.request.fact_check:
        draft, fact_check_caveats = with_counter_evidence(run, evidence, draft)
        caveats += fact_check_caveats
    draft = _cut_to(draft, run.request.max_words)

    sources = evidence.sources
    clusters = run.clusters([sources[quote.source] for claim in draft.claims for quote in claim.citations])
    claims = [claim.replace(confidence=confidence_of(claim, draft, sources, clusters)) for claim in draft.claims]
    draft = explain_conflicts(draft.replace(claims=claims), sources, clusters)

    draft, translation_caveats = researcher.translate(evidence, draft)
    return draft, caveats + translation_caveats


def _check(run: RunContext, researcher: Researcher, evidence: Evidence, draft: Draft) -> tuple[Draft, list[Caveat]]:
    """Pass the draft through the gate, and find its conflicts."""
    checker = evidence.gate.checker
    failures_before = len(researcher.failures)
    why_uncompared = ""

    def check() -> Draft:
        nonlocal why_uncompared
        admitted = evidence.gate.admit(draft, researcher.judge)
        if evidence.question.is_listing:  # what differs from day to day is no conflict
            return admitted
        try:
            return find_conflicts(admitted, evidence.plan.proposition, run.models)
        except ModelUnavailableError as error:
            why_uncompared = str(error)
            return find_figure_conflicts(admitted)

    def had_every_model(_: Draft) -> bool:
        """Return whether no model failed. If one did, a resumed run has to check again."""
        return not (checker.failure or why_uncompared) and len(researcher.failures) == failures_before

    names = run.models.names
    inputs = [PARSER_VERSION, draft, names["checker"], names["conflict_model"], researcher.identity]
    checked = run.journal.step("check", "the draft's statements", inputs, Draft, check, had_every_model)
    caveats = []
    if checker.failure:
        text = f"Any reworded statement is unchecked: {checker.failure}."
        caveats.append(Caveat(kind="failure", text=text, brief="reworded statements were not checked"))
    if why_uncompared:
        text = f"Only conflicting figures were sought: {why_uncompared}."
        caveats.append(Caveat(kind="limit", text=text, brief="conflicts between sources may have been missed"))
    return checked, caveats


def _cut_to(draft: Draft, max_words: int) -> Draft:
    while _words(draft) > max_words:
        claim = _least_needed(draft)
        draft = draft.without({claim.id: Correction.of(claim, "dropped", "it did not fit the word limit")})
    return draft


def _least_needed(draft: Draft) -> Claim:
    """Return the last claim of the longest section, sparing the opening answer and what other parts rest on."""
    needed = {*draft.summary, *(name for conflict in draft.conflicts for name in conflict.claims)}
    needed |= {name for section in draft.sections for name in section.takeaway}
    needed |= {name for claim in draft.claims for name in claim.basis}

    def need(claim: Claim) -> tuple[bool, bool, int]:
        return claim.id in draft.summary[:1], claim.id in needed, -len(draft.findings_for(claim.sub_query or ""))

    return min(reversed(draft.findings), key=need)


def _words(draft: Draft) -> int:
    """Return the words of the statements, and of the source's text that the excerpts show."""
    quoted = {quote for claim in draft.findings if claim.excerpt for quote in claim.citations}
    written = sum(word_count(claim.text) for claim in draft.findings if not claim.excerpt)
    return written + sum(word_count(quote.quote) for quote in quoted)
