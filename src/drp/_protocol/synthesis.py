"""Layer 6: a draft from the condensed evidence alone, passed through the gate."""

from collections.abc import Sequence
from itertools import zip_longest

from drp._errors import ModelUnavailableError
from drp._evidence.checking import Checker
from drp._evidence.confidence import confidence_of
from drp._evidence.conflicts import by_figures, compare, weigh
from drp._evidence.gate import Gate
from drp._evidence.relevance import RELEVANT
from drp._protocol.caveats import caveats_for, open_questions
from drp._protocol.evidence import Evidence
from drp._protocol.run import Run
from drp._protocol.topic import report_topic
from drp._records import Caveat, Correction, Draft, Finding, Gap, Report, Section, SubQueryOutcome, Verdict
from drp._text.words import word_count

EVIDENCE_BUDGET = 4  # times the words that the findings may have


def synthesise(run: Run, evidence: Evidence, gaps: Sequence[Gap], verdict: Verdict, depth: int) -> Report:
    draft = Draft(sections=[Section(sub_query=sub) for sub in evidence.sub_queries])
    if evidence.answered:
        draft = _gated(run, evidence, _in_scope(_written(run, evidence)))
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
    )
    return with_draft(run, evidence, report, draft)


def with_draft(run: Run, evidence: Evidence, report: Report, draft: Draft) -> Report:
    """The report around a draft: everything that has to change when the draft does."""
    known = evidence.sources
    cited = dict.fromkeys(quote.source for claim in draft.claims for quote in claim.citations)
    report = report.but(draft=draft, sources=[known[source] for source in cited if source in known])
    return report.but(caveats=caveats_for(run, evidence, report), open_questions=open_questions(report))


def _written(run: Run, evidence: Evidence) -> Draft:
    question, plan, max_words = evidence.question, evidence.plan, run.request.max_words
    findings = _within_budget(evidence, EVIDENCE_BUDGET * max(max_words, 500))
    inputs = [question, plan, findings, max_words]
    return run.reason(
        "write", question.text, inputs, Draft, lambda: run.reasoner.write(question, plan, findings, max_words)
    )


def _within_budget(evidence: Evidence, words: int) -> list[Finding]:
    """The best findings of each sub-query in turn, until the budget is spent."""
    kept: list[Finding] = []
    for turn in zip_longest(*map(evidence.relevant, evidence.sub_queries)):
        for finding in filter(None, turn):
            words -= word_count(finding.text)
            if words < 0:
                return kept
            kept.append(finding)
    return kept


def _in_scope(draft: Draft) -> Draft:
    strays = [claim for claim in draft.findings if claim.relevance < RELEVANT]
    reason = "it does not serve its sub-query"
    return draft.without({c.id: Correction.of(c, "dropped", reason) for c in strays})


def _gated(run: Run, evidence: Evidence, draft: Draft) -> Draft:
    """What was settled without the model, because it failed, is not journalled, so a resumed run tries again."""
    plan, sources, checker = evidence.plan, evidence.sources, Checker(run.models)
    asked = "\n".join([evidence.question.in_full, *(f"{sub.text} {sub.label}" for sub in plan.sub_queries)])
    gate = Gate(checker, sources, run.document, asked)

    def checked() -> Draft:
        admitted = gate.admit(draft)
        try:
            return compare(admitted, plan.proposition, run.models)
        except ModelUnavailableError as error:
            checker.failure = str(error)
            return by_figures(admitted)

    inputs = [draft, run.models.names["checker"]]
    result = run.journal.step("check", "the draft's statements", inputs, Draft, checked, lambda _: not checker.failure)
    if checker.failure:
        text = f"Any reworded statement is unchecked, and only conflicting figures were sought: {checker.failure}."
        run.caveats.append(Caveat(kind="failure", text=text, brief="conflicts between sources may have been missed"))
    voices = run.voices([sources[quote.source] for claim in result.claims for quote in claim.citations])
    claims = [claim.but(confidence=confidence_of(claim, result, sources, voices)) for claim in result.claims]
    return weigh(result.but(claims=claims), sources, voices)
