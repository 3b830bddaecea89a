"""Layer 8: the last checks, and saving the report."""

from drp._protocol.evidence import Evidence
from drp._protocol.repairs import drop_untraceable, is_answer, lead_with_answer
from drp._protocol.run import Run
from drp._protocol.saving import save_report
from drp._protocol.synthesis import with_draft
from drp._records import Caveat, Diagnostics, Draft, Report, Result
from drp._render import to_markdown


def finalise(run: Run, evidence: Evidence, report: Report) -> Result:
    # The bibliography is made from the citations, so with these gone the two match in both directions.
    draft = drop_untraceable(evidence, report.draft)
    draft = run.checkpoint(
        "the report answers the question",
        draft,
        lambda d: _faults(evidence, d),
        lambda d: lead_with_answer(evidence, d),
    )
    if not report.opinion.answers:  # no rearranging can mend that
        text = "On a second reading, the language model judged that the report does not answer the question as asked."
        run.caveats.append(Caveat(kind="checkpoint", text=text, brief="this may not answer the question as asked"))
    report = with_draft(run, evidence, report, draft)
    run.keep("report", report)
    markdown = to_markdown(report)
    path = save_report(run, report.topic, markdown) if run.request.persist and report.answered else None
    return Result(
        run_id=run.id,
        question=run.request.question,
        plan=evidence.plan,
        verdict=report.verdict,
        answered=report.answered,
        report=markdown,
        path=path,
        assumptions=evidence.question.assumptions,
        open_questions=report.open_questions,
        caveats=[caveat.text for caveat in report.caveats],
        evaluation={name: score.score for name, score in report.evaluation.items()},
        diagnostics={name: run.diagnostics.get(name, Diagnostics()) for name in run.sources},
        sub_queries=report.sub_queries,
        claims=draft.claims,
        summary=draft.summary,
        conflicts=draft.conflicts,
        sources=report.sources,
    )


def _faults(evidence: Evidence, draft: Draft) -> list[str]:
    opening = draft.grounds_of(draft.summary[:1])
    if draft.findings and not any(is_answer(evidence, claim) for claim in opening):
        return ["The summary gives background to the question rather than an answer."]
    return []
