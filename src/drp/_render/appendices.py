"""The report's account of itself."""

from collections import Counter
from collections.abc import Iterator

from drp._records import Report, SubQueryOutcome
from drp._render.outline import Block, Bullets, Grid, Paragraph, Part
from drp._text.words import listed


def appendices(report: Report) -> Iterator[Part]:
    yield Part("appendix", "Self-Evaluation", [_scores(report)])
    yield Part("appendix", "Corrections Log", [_corrections(report)])
    yield Part("appendix", "Missing Information Declaration", list(_declaration(report)))
    if deficient := [name for name, score in report.evaluation.items() if score.is_deficient]:
        remedy = (
            f"resume run {report.run_id} once the sources that failed can be reached"
            if report.verdict == "BLOCKED"
            else "add sources on the open questions above, or ask again in the words that your sources use"
        )
        text = f"{listed(deficient)} stayed under 3 after one repair. To recover, {remedy}."
        yield Part("appendix", "Recovery Declaration", [Paragraph(text)])


def _scores(report: Report) -> Grid:
    rows = [
        [name, str(score.score), score.counts + ". UNRESOLVED DEFICIENCY" * score.is_deficient]
        for name, score in report.evaluation.items()
    ]
    return Grid(["Criterion", "Score", "Counts"], [[Paragraph(cell) for cell in row] for row in rows])


def _corrections(report: Report) -> Block:
    places = {sub.id: f"section {number}" for number, sub in enumerate(report.sub_queries, 1)}
    lines = [
        f"A statement in {places.get(c.sub_query or '', 'the inferences')} was {c.action}: {c.reason}"
        f"{f' ({count} times)' * (count > 1)}."
        for c, count in Counter(report.draft.corrections).items()
    ]
    return Bullets(lines) if lines else Paragraph("No statement needed correcting.")


def _declaration(report: Report) -> Iterator[Block]:
    lines = [_missing(sub) for sub in report.sub_queries if sub.coverage != "COMPLETE"]
    yield Bullets(lines) if lines else Paragraph("Every sub-query met its coverage criterion.")
    if further := report.draft.open_questions:
        yield Paragraph("The evidence also leaves open:")
        yield Bullets(further)


def _missing(sub: SubQueryOutcome) -> str:
    if sub.coverage == "UNCOVERED":
        return f"{sub.text} UNCOVERED."
    lack = f"nothing on {listed(sub.missing, 'or')}" if sub.missing else "too few independent sources answer it"
    return f"{sub.text} PARTIAL: {lack}."
