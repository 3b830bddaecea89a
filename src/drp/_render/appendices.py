"""The report's account of itself."""

from collections import Counter
from collections.abc import Iterator

from drp._records import Report, SubQueryOutcome
from drp._render.links import escaped
from drp._text.words import listed


def appendices(report: Report) -> Iterator[str]:
    yield "## Self-Evaluation"
    rows = [
        f"| {name} | {s.score} | {escaped(s.counts)}{'. UNRESOLVED DEFICIENCY' * s.is_deficient} |"
        for name, s in report.evaluation.items()
    ]
    yield "\n".join(["| Criterion | Score | Counts |", "| --- | --- | --- |", *rows])
    yield "## Corrections Log"
    yield _corrections(report) or "No statement needed correcting."
    yield "## Missing Information Declaration"
    yield (
        "\n".join(_missing(sub) for sub in report.sub_queries if sub.coverage != "COMPLETE")
        or "Every sub-query met its coverage criterion."
    )
    if further := report.draft.open_questions:
        yield "The evidence also leaves open:"
        yield "\n".join(f"- {escaped(question)}" for question in further)
    if deficient := [name for name, score in report.evaluation.items() if score.is_deficient]:
        yield "## Recovery Declaration"
        remedy = (
            f"resume run {report.run_id} once the sources that failed can be reached"
            if report.verdict == "BLOCKED"
            else "add sources on the open questions above, or ask again in the words that your sources use"
        )
        yield f"{listed(deficient)} stayed under 3 after one repair. To recover, {remedy}."


def _corrections(report: Report) -> str:
    places = {sub.id: f"section {number}" for number, sub in enumerate(report.sub_queries, 1)} | {
        None: "the inferences"
    }
    return "\n".join(
        f"- A statement in {places[c.sub_query]} was {c.action}: {escaped(c.reason)}"
        f"{f' ({count} times)' * (count > 1)}."
        for c, count in Counter(report.draft.corrections).items()
    )


def _missing(sub: SubQueryOutcome) -> str:
    if sub.coverage == "UNCOVERED":
        return f"- {escaped(sub.text)} UNCOVERED."
    lack = (
        f"nothing on {escaped(listed(sub.missing, 'or'))}" if sub.missing else "too few independent sources answer it"
    )
    return f"- {escaped(sub.text)} PARTIAL: {lack}."
