"""What the tools answer. A field that is empty is left out."""

import datetime
from typing import Literal

from pydantic import Field

from drp._jobs.status import RunStatus
from drp._records import (
    Check,
    Claim,
    Confidence,
    Conflict,
    Coverage,
    NearSource,
    Outcome,
    Record,
    Result,
    Source,
    SourceClass,
    Verdict,
)
from drp._report.links import remark
from drp._store.store import Status

Detail = Literal["summary", "claims", "markdown"]
REPORT_URI = "drp://reports/{run_id}"


class CitationReply(Record):
    source: str
    quote: str = Field(description="The source's own words.")
    heading: str = ""
    page: int | None = None


class StatementReply(Record):
    id: str
    text: str
    verbatim: bool = Field(False, description="The text is a passage of the source: a line for each item or row.")
    about: str = Field("", description="Its subject or lead-in, where the text does not give it.")
    check: Check
    confidence: Confidence
    source_class: SourceClass
    sources: list[str] = Field([], description="Ids in the result's sources.")
    rests_on: list[str] = Field([], description="For an inference: the ids of the statements behind it.")
    sub_query: str | None = None
    citations: list[CitationReply] = []


class ReferenceReply(Record):
    id: str
    title: str
    location: str = Field(description="A URL, or a path in the vault.")
    note: str = Field("", description="Set where less than the live, whole source was read.")


class PartReply(Record):
    id: str
    text: str
    coverage: Coverage | None = None


class Findings(Record):
    answered: bool = Field(description="False when the evidence does not address the question.")
    outcome: Outcome | None = None
    verdict: Verdict | None
    uri: str = Field(description="The whole report, as a resource.")
    path: str | None = Field(None, description="Where the report was saved.")
    summary: list[str] = Field([], description="The ids of the statements that are the answer, in order.")
    statements: list[StatementReply] = []
    conflicts: list[Conflict] = []
    caveats: list[str] = []
    coverage: list[PartReply] = []
    sources: list[ReferenceReply] = []
    nearest: list[NearSource] = Field([], description="Sources that came close, and are no answer.")
    markdown: str = ""


class RunReply(Record):
    run_id: str
    question: str
    status: Status
    next: str = Field(description="What to do now.")
    activity: str = ""
    waiting_for: Literal["answers", "plan_review"] | None = None
    questions: list[str] = []
    plan: list[PartReply] = []
    warnings: list[str] = []
    error: str = ""
    result: Findings | None = None


class VaultPassage(Record):
    location: str
    title: str
    heading: str = ""
    page: int | None = None
    date: datetime.date | None = None
    text: str
    relevant: bool | None = None
    link: str = Field("", description="Opens the note for the user.")


class SearchReply(Record):
    done: bool
    next: str
    passages: list[VaultPassage] = []
    warnings: list[str] = []


class Checked(Record):
    claim: str
    check: Check
    reason: str
    probability: float | None = None
    quote: str = Field("", description="The source's words that decided it.")
    source: int | None = Field(None, description="Which of the sources holds the quote, counted from 1.")


class VerifyReply(Record):
    done: bool
    next: str
    claims: list[Checked] = []
    notices: list[str] = Field([], description="What limited the check. Pass these on to the user.")


def run_reply(status: RunStatus, result: Result | None, detail: Detail = "summary") -> RunReply:
    reply = RunReply(run_id=status.run_id, question=status.question, status=status.status, next=_next_step(status))
    if result:
        return reply.replace(result=_findings(result, detail), next=_next_step_after(result, detail))
    return reply.replace(
        plan=[PartReply(id=sub.id, text=sub.text, coverage=sub.coverage) for sub in status.sub_queries],
        **status.model_dump(include={"activity", "waiting_for", "questions", "warnings", "error"}),
    )


def _next_step(status: RunStatus) -> str:
    if status.waiting_for == "answers":
        return (
            "Call continue_run with `answers`, one for each question; ask the user if you do not know. "
            'The one answer "just go" goes on with stated assumptions.'
        )
    if status.waiting_for == "plan_review":
        return "Call continue_run with `approve`: true. To change the plan, also pass its new sub-queries as `plan`."
    return {
        "queued": "The run has not begun. Call get_status to wait. If it stays queued, continue_run starts it again.",
        "running": "The run goes on. Call get_status, which waits for it. Do not start the same research again.",
        "stopping": "The run stops after its current step. Call get_status to wait for that.",
        "failed": "Tell the user the error. Once its cause is gone, continue_run goes on from where the run stopped.",
    }.get(status.status, "The run has stopped and its work is kept. Call continue_run with only run_id to go on.")


def _next_step_after(result: Result, detail: Detail) -> str:
    if result.verdict == "BLOCKED":
        return (
            "Sources failed, so a gap here does not mean that there is no evidence. Tell the user the caveats. "
            "continue_run with only run_id asks those sources again."
        )
    if not result.answered:
        return "The sources consulted do not answer this. Say so, or call research with another question or sources."
    more = ' For every statement with its quotes call get_result with detail "claims"; for the report, "markdown".'
    return "Done. Cite the sources, and pass on the caveats and any conflicts." + (more if detail == "summary" else "")


def _findings(result: Result, detail: Detail) -> Findings:
    uri = REPORT_URI.format(run_id=result.run_id)
    findings = Findings(
        answered=result.answered, outcome=result.outcome, verdict=result.verdict, uri=uri, path=result.path
    )
    if detail == "markdown":
        return findings.replace(markdown=result.report)
    claims = result.claims if detail == "claims" else _summary_claims(result)
    cited = {quote.source for claim in claims for quote in claim.citations}
    return findings.replace(
        summary=result.summary,
        statements=[_statement(claim, with_quotes=detail == "claims") for claim in claims],
        conflicts=result.conflicts,
        caveats=result.caveats,
        coverage=[PartReply(id=sub.id, text=sub.text, coverage=sub.coverage) for sub in result.sub_queries],
        sources=[_reference(source) for source in result.sources if source.id in cited],
        nearest=result.nearest,
    )


def _summary_claims(result: Result) -> list[Claim]:
    """Return the summary, both sides of each conflict, and whatever those rest on."""
    claims = {claim.id: claim for claim in result.claims}
    names = list(result.summary)
    for conflict in result.conflicts:
        names += conflict.claims
    for name in names.copy():
        names += claims[name].basis
    return [claims[name] for name in dict.fromkeys(names)]


def _statement(claim: Claim, with_quotes: bool) -> StatementReply:
    statement = StatementReply(
        id=claim.id,
        text=claim.in_full,
        verbatim=bool(claim.excerpt),
        about=claim.context,
        check=claim.check,
        confidence=claim.confidence,
        source_class=claim.source_class,
        sources=list(dict.fromkeys(quote.source for quote in claim.citations)),
        rests_on=claim.basis,
    )
    citations = [CitationReply(source=q.source, quote=q.quote, heading=q.heading, page=q.page) for q in claim.citations]
    return statement.replace(sub_query=claim.sub_query, citations=citations) if with_quotes else statement


def _reference(source: Source) -> ReferenceReply:
    return ReferenceReply(id=source.id, title=source.title, location=source.location, note=remark(source))
