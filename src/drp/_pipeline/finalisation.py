"""Layer 8: the last checks, and saving the report."""

from drp._features.refresh import changes_since
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.repairs import drop_untraceable, is_answer, lead_with_answer
from drp._pipeline.saving import save_report
from drp._pipeline.synthesis import with_draft
from drp._records import Caveat, Diagnostics, Draft, Report, Result
from drp._report import to_markdown

_SHARED = ("run_id", "verdict", "open_questions", "sub_queries", "sources", "nearest", "outcome", "changes", "terrain")


def finalise(run: RunContext, evidence: Evidence, report: Report) -> Result:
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
    if run.request.kind == "refresh":
        report = report.replace(changes=changes_since(run, evidence, report))
    is_news = not report.changes or bool(report.changes.lost or report.changes.new)
    return published(run, report, f"Reference — {report.topic}" if is_news else None).replace(
        plan=evidence.plan,
        assumptions=evidence.question.assumptions,
        diagnostics={name: run.diagnostics.get(name, Diagnostics()) for name in run.places},
    )


def published(run: RunContext, report: Report, file_name: str | None) -> Result:
    """Stores the report, and saves it too unless it has no name or no answer."""
    run.keep("report", report)
    markdown, is_kept = to_markdown(report), run.request.persist and report.answered
    return Result(
        question=run.request.question,
        answered=report.answered,
        report=markdown,
        path=save_report(run, file_name, markdown) if file_name and is_kept else None,
        caveats=[caveat.text for caveat in report.caveats],
        evaluation={name: score.score for name, score in report.evaluation.items()},
        **{name: getattr(report.draft, name) for name in ("claims", "summary", "conflicts")},
        **{name: getattr(report, name) for name in _SHARED},
    )


def _faults(evidence: Evidence, draft: Draft) -> list[str]:
    opening = [claim for claim in draft.claims if claim.id in draft.summary[:1]]
    if draft.findings and not any(is_answer(evidence, claim) for claim in opening):
        return ["The summary gives background to the question rather than an answer."]
    return []
