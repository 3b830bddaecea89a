"""`drp map`: many narrow runs of the protocol, gathered into one map of a topic."""

from collections.abc import Callable

from drp._features.map.report import map_report
from drp._features.map.runs import MapRuns
from drp._pipeline.context import RunContext
from drp._pipeline.finalisation import store_and_save
from drp._pipeline.researcher import Researcher
from drp._records import Chart, Request, Result, SourceName, Survey
from drp._sequences import round_robin

LOOPS = 3
_QUESTIONS_PER_LOOP = 4


def map_terrain(run: RunContext, researcher: Researcher, research: Callable[[str], Result]) -> Result:
    """`research` runs the protocol for a run of the store."""
    map_runs = MapRuns(run, research)
    chart = _chart(run, researcher, map_runs, public=False)
    for loop in range(1, LOOPS + 1):
        if not (questions := _next_questions(run, researcher, map_runs, chart)):
            break
        for number, (question, sources) in enumerate(questions.items()):
            map_runs.inquire(question, sources, loop, share=1 / (len(questions) - number + LOOPS - loop))
        if loop == 1:
            map_runs.follow_links()
        is_cut_short, chart = map_runs.is_cut_short, _chart(run, researcher, map_runs, public=False)
        if is_cut_short:
            break
    report = map_report(run, map_runs, chart)
    return store_and_save(run, report, report.topic).replace(diagnostics=map_runs.diagnostics, usage=map_runs.usage)


def _chart(run: RunContext, researcher: Researcher, map_runs: MapRuns, public: bool) -> Chart:
    """A `public` one has seen nothing that came from the vault."""
    findings = [finding for finding in map_runs.findings if not (public and finding.origin == "vault")]
    asked = [each for each in map_runs.inquiries if not (public and each.id in map_runs.kept_home)]
    linked = [] if public else map_runs.linked
    documents = {finding.source.digest: run.document(finding.source) for finding in findings}
    documents |= {work.source.digest: work.document for work in linked}
    survey = Survey(findings=findings, documents=documents, linked=[work.source for work in linked])
    return researcher.chart(run, run.request.question, survey, asked)


def _next_questions(
    run: RunContext, researcher: Researcher, map_runs: MapRuns, chart: Chart
) -> dict[str, list[SourceName]]:
    """Each with its sources. A question that the notes gave rise to is put to the notes alone."""
    request, asked = run.request, {each.question for each in map_runs.inquiries}
    public = _chart(run, researcher, map_runs, public=True) if _guards_vault(request) else chart
    fresh = ([question for question in each.questions if question not in asked] for each in (public, chart))
    questions = list(dict.fromkeys(filter(None, round_robin(fresh))))
    return {q: request.sources if q in public.questions else ["vault"] for q in questions[:_QUESTIONS_PER_LOOP]}


def _guards_vault(request: Request) -> bool:
    return "vault" in request.sources and len(request.sources) > 1 and not request.share_vault
