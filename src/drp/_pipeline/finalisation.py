"""Layer 8: the last checks, and the verb `publish`."""

from drp._pipeline.caveats import all_caveats
from drp._pipeline.context import RunContext, checkpoint
from drp._pipeline.evaluation import drop_untraceable, lead_with_answer, opens_with_answer
from drp._pipeline.evidence import Evidence
from drp._pipeline.researcher import Researcher
from drp._pipeline.saving import save_report
from drp._pipeline.synthesis import with_draft
from drp._records import Caveat, Diagnostics, Draft, Report, Result
from drp._report import to_markdown


def finalise(run: RunContext, researcher: Researcher, evidence: Evidence, report: Report) -> Report:
    """Return the report as it will be printed, with all its caveats."""

    def faults(draft: Draft) -> list[str]:
        if draft.findings and not opens_with_answer(evidence, draft):
            return ["The summary gives background to the question rather than an answer."]
        return []

    # The bibliography is made from the citations, so with these gone the two match in both directions.
    draft = drop_untraceable(evidence, report.draft)
    draft, caveats = checkpoint(
        run.log, "the report answers the question", draft, faults, lambda draft: lead_with_answer(evidence, draft)
    )
    if not report.opinion.answers:  # no rearranging can mend that
        text = "On a second reading, the language model judged that the report does not answer the question as asked."
        caveats.append(Caveat(kind="checkpoint", text=text, brief="this may not answer the question as asked"))
    report = with_draft(evidence, report.replace(caveats=[*report.caveats, *caveats]), draft)
    return report.replace(caveats=all_caveats(run, evidence, report, researcher.failures))


def publish(run: RunContext, evidence: Evidence, report: Report, is_worth_saving: bool = True) -> Result:
    """Store and save a report on a question, and return the run's result."""
    result = store_and_save(run, report, f"Reference — {report.topic}" if is_worth_saving else None)
    diagnostics = {name: run.searches.diagnostics.get(name, Diagnostics()) for name in run.sources.places}
    return result.replace(plan=evidence.plan, assumptions=evidence.question.assumptions, diagnostics=diagnostics)


def store_and_save(run: RunContext, report: Report, file_name: str | None) -> Result:
    """Store any report with its run. Save it as a note too, unless it has no name or no answer."""
    run.state.report = report
    markdown, path = to_markdown(report), None
    if file_name and run.request.persist and report.answered:
        path = save_report(run, file_name, markdown)
    return Result(
        run_id=report.run_id,
        question=run.request.question,
        verdict=report.verdict,
        answered=report.answered,
        outcome=report.outcome,
        report=markdown,
        path=path,
        open_questions=report.open_questions,
        caveats=[caveat.text for caveat in report.caveats],
        evaluation={name: score.score for name, score in report.evaluation.items()},
        sub_queries=report.sub_queries,
        claims=report.draft.claims,
        summary=report.draft.summary,
        conflicts=report.draft.conflicts,
        sources=report.sources,
        nearest=report.nearest,
        changes=report.changes,
        terrain=report.terrain,
    )
