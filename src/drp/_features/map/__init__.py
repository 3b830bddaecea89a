"""`drp map`: many narrow runs of the protocol, gathered into one map of a topic."""

from collections.abc import Callable

from drp._features.map.report import map_report
from drp._features.map.runs import MapRuns
from drp._pipeline.context import RunContext
from drp._pipeline.finalisation import store_and_save
from drp._pipeline.researcher import Researcher
from drp._records import Chart, Result, SourceName, Survey
from drp._sequences import round_robin

LOOPS = 3
_QUESTIONS_PER_LOOP = 4


def map_terrain(run: RunContext, researcher: Researcher, execute: Callable[[str], Result]) -> Result:
    """Research a topic in loops, each of the questions that the last left open. `execute` does a run, by its id."""
    map_runs = MapRuns(run, execute)
    chart = _chart(run, researcher, map_runs)
    for loop in range(1, LOOPS + 1):
        questions = _next_questions(run, researcher, map_runs, chart)
        if not questions:
            break
        for done, (question, sources) in enumerate(questions.items()):
            # What is left of the budgets is split evenly: a part for each question left, and for each later loop.
            parts = (len(questions) - done) + (LOOPS - loop)
            map_runs.research(question, sources, loop, share=1 / parts)
        if loop == 1:
            map_runs.follow_links()
        is_cut_short = map_runs.is_cut_short
        chart = _chart(run, researcher, map_runs)
        if is_cut_short:
            break
    report = map_report(run, map_runs, chart)
    return store_and_save(run, report, report.topic).replace(diagnostics=map_runs.diagnostics, usage=map_runs.usage)


def _chart(run: RunContext, researcher: Researcher, map_runs: MapRuns, hide_vault: bool = False) -> Chart:
    """Return the concepts and open questions that the researcher sees in the runs so far."""
    findings, asked, linked = map_runs.findings, list(map_runs.inquiries), map_runs.linked
    if hide_vault:
        findings = [finding for finding in findings if finding.origin != "vault"]
        asked = [inquiry for inquiry in asked if inquiry.id not in map_runs.kept_to_vault]
        linked = []
    documents = {finding.source.digest: run.document(finding.source) for finding in findings}
    documents |= {work.source.digest: work.document for work in linked}
    survey = Survey(findings=findings, documents=documents, linked=[work.source for work in linked])
    return researcher.chart(run, run.request.question, survey, asked)


def _next_questions(
    run: RunContext, researcher: Researcher, map_runs: MapRuns, chart: Chart
) -> dict[str, list[SourceName]]:
    """Return the next loop's questions with their sources. One that arose from the notes is put to the notes alone."""
    request, asked = run.request, {inquiry.question for inquiry in map_runs.inquiries}
    public = chart
    if "vault" in request.sources and len(request.sources) > 1 and not request.share_vault:
        public = _chart(run, researcher, map_runs, hide_vault=True)
    for_all = [question for question in public.questions if question not in asked]
    for_vault = [question for question in chart.questions if question not in asked]
    questions = list(dict.fromkeys(filter(None, round_robin([for_all, for_vault]))))[:_QUESTIONS_PER_LOOP]
    return {question: request.sources if question in for_all else ["vault"] for question in questions}
