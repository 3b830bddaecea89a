"""The report's account of itself."""

from collections import Counter
from collections.abc import Iterator

from drp._records import Report, SubQueryOutcome
from drp._report.outline import Block, Bullets, Grid, Paragraph, Part
from drp._text.words import listed, shortened


def appendices(report: Report) -> Iterator[Part]:
    rounds = f"{report.depth} of {report.depth_cap} follow-up rounds"
    yield Part("appendix", "Verdict", [Paragraph(f"{report.verdict}, after {rounds}.")])
    yield Part("appendix", "Self-Evaluation", [_scores(report)])
    yield Part("appendix", "Corrections Log", list(_corrections(report)))
    yield Part("appendix", "Missing Information Declaration", list(_declaration(report)))
    if deficient := [name for name, score in report.evaluation.items() if score.is_deficient]:
        remedy = (
            f"resume run {report.run_id} once the sources that failed can be reached"
            if report.verdict == "BLOCKED"
            else "add sources on the question, or ask again in the words that your sources use"
        )
        text = f"{listed(deficient)} stayed under 3 after one repair. To recover, {remedy}."
        yield Part("appendix", "Recovery Declaration", [Paragraph(text)])


def _scores(report: Report) -> Grid:
    rows = [
        [name, str(score.score), score.counts + (". UNRESOLVED DEFICIENCY" if score.is_deficient else "")]
        for name, score in report.evaluation.items()
    ]
    return Grid(["Criterion", "Score", "Counts"], [[Paragraph(cell) for cell in row] for row in rows])


def _corrections(report: Report) -> Iterator[Block]:
    places = {sub.id: f"on “{shortened(sub.text, 60)}”" for sub in report.sub_queries}
    lines = [
        f"A statement {places.get(c.sub_query or '', 'among the inferences')} was {c.action}: {c.reason}"
        + (f" ({count} times)." if count > 1 else ".")
        for c, count in Counter(report.draft.corrections).items()
    ]
    if lines:
        yield Bullets(lines)


def _declaration(report: Report) -> Iterator[Block]:
    if lines := [_missing(report, sub) for sub in report.sub_queries if sub.coverage != "COMPLETE"]:
        yield Bullets(lines)
    if further := report.draft.open_questions:
        yield Paragraph("The evidence also leaves open:")
        yield Bullets(further)


def _missing(report: Report, sub: SubQueryOutcome) -> str:
    name = "The question as a whole" if sub.text == report.question else f"“{sub.text}”"
    if sub.coverage == "UNCOVERED":
        return f"{name} is UNCOVERED."
    lack = f"nothing on {listed(sub.missing, 'or')}" if sub.missing else "too few independent sources answer it"
    return f"{name} is PARTIAL: {lack}."
