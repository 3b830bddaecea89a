"""What a report says of the part of the vault that it kept to."""

from collections.abc import Iterator

from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._records import Caveat, Report, Selection
from drp._retrieval.listing import MOST_PASSAGES
from drp._text.filters import described
from drp._text.words import capitalised


def selection_caveats(run: RunContext, evidence: Evidence, report: Report) -> Iterator[Caveat]:
    selection = evidence.question.selection or Selection()
    if selection.document:
        yield _scope(f"only the main passages of {selection.document} are given, in its own order", is_brief=False)
    elif filters := run.request.filters:
        yield _scope(f"the vault was limited to {described(filters)}", is_brief=not report.answered)
    if period := selection.period:
        mentions = ", or that name such a date" if selection.has_mentions else ""
        kept = f"“{period.text}” limited the vault to passages dated {period}{mentions}"
        if selection.has_undated and report.answered:
            brief = f"nothing dated {period} answers this, so undated notes were searched"
            yield Caveat(kind="gap", text=f"{capitalised(brief)}.", brief=brief)
        else:
            yield _scope(kept, is_brief=not report.answered)
    if selection.is_listing and not selection.document and _is_cut(evidence, report):
        text = "Only the main passages are listed. A shorter period, a narrower filter or a subject shows others."
        yield Caveat(kind="limit", text=text, brief="only the main passages are listed")


def _scope(brief: str, is_brief: bool) -> Caveat:
    return Caveat(kind="scope", text=f"{capitalised(brief)}.", brief=brief if is_brief else "")


def _is_cut(evidence: Evidence, report: Report) -> bool:
    found = {finding.place: finding.quote for sub in evidence.sub_queries for finding in evidence.relevant(sub)}
    quoted = sum(len(quote.quote) for claim in report.draft.findings for quote in claim.citations)
    return len(found) >= MOST_PASSAGES or quoted < sum(len(quote.quote) for quote in found.values())
