"""Layer 6: a draft from the condensed evidence alone, passed through the gate."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from drp._protocol.caveats import caveats_for, open_questions
from drp._protocol.evidence import Evidence
from drp._protocol.gating import gated
from drp._protocol.run import Run
from drp._protocol.topic import report_topic
from drp._reasoners import Reasoner
from drp._records import Caveat, Draft, Finding, Gap, NearSource, Report, Section, SubQueryOutcome, Verdict
from drp._retrieval.weights import SAME_WORK_GAP
from drp._text.words import counted, word_count

EVIDENCE_BUDGET = 4  # times the words that the findings may have
_NEAREST = 3
_SOURCE_NAMES = {"web": "the web", "scholar": "papers", "api_ai": "outside AIs", "browser_ai": "chat sites"}


def synthesise(run: Run, evidence: Evidence, gaps: Sequence[Gap], verdict: Verdict, depth: int) -> Report:
    draft = Draft(sections=[Section(sub_query=sub) for sub in evidence.sub_queries])
    if evidence.answered:
        draft = gated(run, evidence, _written(run, run.reasoner, evidence))
    if evidence.answered and not draft.findings and run.reasoner is not run.local:
        quoted = gated(run, evidence, _written(run, run.local, evidence))
        draft = quoted.but(corrections=[*draft.corrections, *quoted.corrections])
        text = "Nothing that the language model wrote passed the check, so the extractive reasoner wrote the report."
        run.caveats.append(Caveat(kind="failure", text=text, brief="the language model's draft failed the check"))
    outcomes = [
        SubQueryOutcome(
            id=gap.sub_query,
            text=evidence.sub_queries[gap.sub_query].text,
            coverage=gap.coverage,
            missing=gap.missing,
        )
        for gap in gaps
    ]
    report = Report(
        run_id=run.id,
        question=" — ".join([evidence.question.text, *evidence.question.answers]),
        topic=report_topic(evidence.plan.title or evidence.question.text),
        date=run.date,
        nexus=[run.request.nexus] if run.request.nexus else [],
        verdict="CONVERGED_WITH_GAPS" if verdict == "CONVERGED" and not draft.findings else verdict,
        depth=depth,
        depth_cap=run.request.depth_cap,
        sub_queries=outcomes,
        searched=_searched(run),
        unknown_terms=evidence.unknown_terms(next(iter(evidence.sub_queries))),
    )
    if run.editor and draft.findings:
        report = report.but(opinion=run.editor.review_report(evidence.question, draft))
    return with_draft(run, evidence, report, draft)


def with_draft(run: Run, evidence: Evidence, report: Report, draft: Draft) -> Report:
    """The report around a draft: everything that has to change when the draft does."""
    known = evidence.sources
    cited = dict.fromkeys(quote.source for claim in draft.claims for quote in claim.citations)
    report = report.but(
        draft=draft, sources=[known[source] for source in cited if source in known], nearest=_nearest(evidence, cited)
    )
    return report.but(caveats=caveats_for(run, evidence, report), open_questions=open_questions(report))


def _written(run: Run, by: Reasoner, evidence: Evidence) -> Draft:
    question, plan, max_words = evidence.question, evidence.plan, run.request.max_words
    findings = _within_budget(evidence, EVIDENCE_BUDGET * max(max_words, 1000))
    inputs = [question, plan, findings, max_words]
    return run.reason(by, "write", question.text, inputs, Draft, lambda: by.write(question, plan, findings, max_words))


def _within_budget(evidence: Evidence, words: int) -> list[Finding]:
    """The best findings of each sub-query in turn, until the budget is spent."""
    kept: list[Finding] = []
    for turn in zip_longest(*map(evidence.relevant, evidence.sub_queries)):
        for finding in filter(None, turn):
            words -= word_count(finding.quote.text)
            if words < 0:
                return kept
            kept.append(finding)
    return kept


def _searched(run: Run) -> list[str]:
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
