"""Layer 6: a draft from the condensed evidence alone, passed through the gate."""

from collections.abc import Collection, Sequence

from drp._pipeline.caveats import caveats_for, open_questions
from drp._pipeline.context import RunContext
from drp._pipeline.drafting import Drafting
from drp._pipeline.evidence import Evidence
from drp._pipeline.gating import gated
from drp._pipeline.saving import report_topic
from drp._records import Caveat, Draft, Finding, Gap, NearSource, Opinion, Report, Section, SubQueryOutcome, Verdict
from drp._report import to_markdown
from drp._retrieval.weights import SAME_WORK_GAP
from drp._sequences import round_robin
from drp._text.language import language_of
from drp._text.words import counted, word_count

EVIDENCE_BUDGET = 4  # times the words that the findings may have
_NEAREST = 3
_SOURCE_NAMES = {"web": "the web", "scholar": "papers", "api_ai": "outside AIs", "browser_ai": "chat sites"}


def synthesise(
    run: RunContext, evidence: Evidence, gaps: Sequence[Gap], verdict: Verdict, depth: int, markdown: str = ""
) -> Report:
    """`markdown` is an agent's draft, which takes the place of drp's own."""
    report = _empty_report(run, evidence, gaps, verdict, depth)
    draft = Draft(sections=[Section(sub_query=sub) for sub in evidence.sub_queries])
    if markdown:
        draft = gated(run, evidence, Drafting(run, evidence).check(markdown))
    elif evidence.answered:
        written, opinion = _by_model(run, evidence, report)
        report = report.replace(opinion=opinion)
        draft = gated(run, evidence, written or _extracted(run, evidence))
    if verdict == "CONVERGED" and not draft.findings:
        report = report.replace(verdict="CONVERGED_WITH_GAPS")
    return with_draft(run, evidence, report, draft)


def _by_model(run: RunContext, evidence: Evidence, report: Report) -> tuple[Draft | None, Opinion]:
    """Return a language model's draft after its last review, or None if the extractive reasoner has to write."""
    if not run.editor:
        return None, Opinion()
    drafting = Drafting(run, evidence)
    if not (written := drafting.write(_findings(run, evidence))):
        return None, Opinion()
    draft = evidence.gate.admit(written, run.editor)
    if not draft.findings and written.findings:
        text = "Nothing that the language model wrote passed the check, so the extractive reasoner wrote the report."
        run.caveats.append(Caveat(kind="failure", text=text, brief="the language model's draft failed the check"))
        extracted = _extracted(run, evidence)
        return extracted.replace(corrections=[*draft.corrections, *extracted.corrections]), Opinion()
    if not draft.findings:  # it found that the passages do not answer the question
        return draft.replace(claims=[]).without({}), Opinion()
    rendered = to_markdown(with_draft(run, evidence, report, draft).replace(language="en"))
    review = run.editor.review(evidence.question, rendered[rendered.index("\n## ") :].partition("\n## Caveats")[0])
    return drafting.revise(draft, review.edits), review.opinion


def _empty_report(run: RunContext, evidence: Evidence, gaps: Sequence[Gap], verdict: Verdict, depth: int) -> Report:
    outcomes = [
        SubQueryOutcome(
            id=gap.sub_query,
            text=evidence.sub_queries[gap.sub_query].text,
            coverage=gap.coverage,
            missing=gap.missing,
        )
        for gap in gaps
    ]
    return Report(
        run_id=run.id,
        question=" — ".join([evidence.question.text, *evidence.question.answers]),
        topic=report_topic(evidence.plan.title or f"{evidence.question.text} {evidence.question.follows}".strip()),
        date=run.date,
        nexus=[run.request.nexus] if run.request.nexus else [],
        verdict=verdict,
        depth=depth,
        depth_cap=run.request.depth_cap,
        sub_queries=outcomes,
        language=language_of(evidence.question.text),
        searched=_searched(run),
        unknown_terms=evidence.unknown_terms(next(iter(evidence.sub_queries))),
    )


def with_draft(run: RunContext, evidence: Evidence, report: Report, draft: Draft) -> Report:
    """The report around a draft: everything that has to change when the draft does."""
    known = evidence.sources
    cited = dict.fromkeys(quote.source for claim in draft.claims for quote in claim.citations)
    report = report.replace(
        draft=draft, sources=[known[source] for source in cited if source in known], nearest=_nearest(evidence, cited)
    )
    return report.replace(caveats=caveats_for(run, evidence, report), open_questions=open_questions(report))


def _extracted(run: RunContext, evidence: Evidence) -> Draft:
    inputs = evidence.question, evidence.plan, _findings(run, evidence), run.request.max_words
    return run.reason(run.local, "write", evidence.question.text, list(inputs), Draft, lambda: run.local.write(*inputs))


def _findings(run: RunContext, evidence: Evidence) -> list[Finding]:
    """Return the best findings of each sub-query in turn, as far as a writer can use them."""
    words = EVIDENCE_BUDGET * max(run.request.max_words, 1000)
    kept: list[Finding] = []
    for finding in round_robin(map(evidence.relevant, evidence.sub_queries)):
        words -= word_count(finding.quote.text)
        if words < 0:
            return kept
        kept.append(finding)
    return kept


def _searched(run: RunContext) -> list[str]:
    names = {"vault": counted(run.notes, "note")} | _SOURCE_NAMES
    return [
        name for source, name in names.items() if (tally := run.diagnostics.get(source)) and tally.asked > tally.failed
    ]


def _nearest(evidence: Evidence, cited: Collection[str]) -> list[NearSource]:
    """Return the best sources that are not quoted. Beside an answer, only those that come close to it."""
    leads = evidence.leads(next(iter(evidence.sub_queries)))
    near: dict[str, NearSource] = {}
    for lead in leads:
        source = lead.source
        if (
            source.id not in cited
            and not source.is_hearsay
            and (not cited or leads[0].rank - lead.rank <= SAME_WORK_GAP)
        ):
            near.setdefault(
                source.id, NearSource(location=source.location, title=source.title, heading=lead.quote.heading)
            )
    return list(near.values())[:_NEAREST]
