"""Layer 6: the researcher drafts from the evidence alone, and the draft passes the gate."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from drp._pipeline.caveats import all_caveats
from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._pipeline.gating import make_printable
from drp._pipeline.integration import Assessment
from drp._pipeline.researcher import Researcher
from drp._pipeline.saving import report_topic
from drp._records import Caveat, Draft, NearSource, Report, Section, SubQueryOutcome
from drp._report import to_markdown
from drp._retrieval.weights import SAME_WORK_GAP
from drp._text.words import counted

_NEAREST = 3
_SOURCE_NAMES = {"web": "the web", "scholar": "papers", "api_ai": "outside AIs", "browser_ai": "chat sites"}


def synthesise(
    run: RunContext, researcher: Researcher, evidence: Evidence, assessment: Assessment, caveats: Sequence[Caveat]
) -> Report:
    """Return the report, with the caveats of the layers so far. Layer 8 adds those that follow from its content."""
    report = _empty_report(run, evidence, assessment)
    report = report.replace(caveats=[*run.sources.index.caveats, *caveats, *assessment.caveats])

    proposal = researcher.write(run, evidence, render=partial(_findings_as_read, run, researcher, evidence, report))
    if proposal:
        draft, gate_caveats = make_printable(run, researcher, evidence, proposal.draft)
        report = report.replace(opinion=proposal.opinion, caveats=[*report.caveats, *proposal.caveats, *gate_caveats])
    else:
        draft = Draft(sections=[Section(sub_query=sub) for sub in evidence.sub_queries])

    if report.verdict == "CONVERGED" and not draft.findings:
        report = report.replace(verdict="CONVERGED_WITH_GAPS")
    return with_draft(evidence, report, draft)


def with_draft(evidence: Evidence, report: Report, draft: Draft) -> Report:
    """Return the report with this draft, and with the sources and open questions that go with it."""
    known = evidence.sources
    cited = dict.fromkeys(quote.source for claim in draft.claims for quote in claim.citations)
    uncovered = [sub.text for sub in report.sub_queries if sub.coverage != "COMPLETE"]
    return report.replace(
        draft=draft,
        sources=[known[source] for source in cited if source in known],
        nearest=_nearest(evidence, cited),
        open_questions=uncovered + draft.open_questions,
    )


def _empty_report(run: RunContext, evidence: Evidence, assessment: Assessment) -> Report:
    question = evidence.question
    outcomes = []
    for gap in assessment.gaps:
        sub = evidence.sub_queries[gap.sub_query]
        outcomes.append(SubQueryOutcome(id=sub.id, text=sub.text, coverage=gap.coverage, missing=gap.missing))
    return Report(
        run_id=run.id,
        question=" — ".join([question.text, *question.answers]),
        topic=report_topic(evidence.plan.title or f"{question.text} {question.follows}".strip()),
        date=run.date,
        nexus=[run.request.nexus] if run.request.nexus else [],
        verdict=assessment.verdict,
        depth=assessment.depth,
        depth_cap=run.request.depth_cap,
        sub_queries=outcomes,
        language=question.language,
        searched=list(_searched(run)),
        unknown_terms=evidence.unknown_terms(evidence.first_sub_query),
    )


def _searched(run: RunContext) -> Iterator[str]:
    """Yield a name for each source that answered a search."""
    names = {"vault": counted(run.sources.index.notes, "note")} | _SOURCE_NAMES
    for source, name in names.items():
        tally = run.searches.diagnostics.get(source)
        if tally and tally.asked > tally.failed:
            yield name


def _findings_as_read(run: RunContext, researcher: Researcher, evidence: Evidence, report: Report, draft: Draft) -> str:
    """Return the report's Markdown from its first section up to its caveats, under English headings."""
    report = with_draft(evidence, report, draft)
    caveats = all_caveats(run, evidence, report, researcher.failures)
    markdown = to_markdown(report.replace(caveats=caveats, language="en"))
    return markdown[markdown.index("\n## ") :].partition("\n## Caveats")[0]


def _nearest(evidence: Evidence, cited: Collection[str]) -> list[NearSource]:
    """Return the best sources that are not quoted. Beside an answer, only those that come close to it."""
    leads = evidence.leads(evidence.first_sub_query)
    near: dict[str, NearSource] = {}
    for lead in leads:
        source = lead.source
        is_close = not cited or leads[0].rank - lead.rank <= SAME_WORK_GAP
        if is_close and not (source.id in cited or source.id in near or source.is_hearsay):
            near[source.id] = NearSource(location=source.location, title=source.title, heading=lead.quote.heading)
    return list(near.values())[:_NEAREST]
