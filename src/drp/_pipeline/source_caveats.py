"""Caveats on the sources: which failed, which were not asked or read only in part, and what the vault was kept to."""

from collections import Counter
from collections.abc import Iterator, Mapping

from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._records import Caveat, Diagnostics, Report, Selection
from drp._retrieval.listing import MOST_PASSAGES
from drp._text.filters import describe_filters
from drp._text.words import capitalised, counted, listed, shortened

_PARTLY_READ = {  # by a source's extent: the caveat's opening, the noun that it counts, and its brief
    "abstract": ("Only the abstract was read of", "paper", "some papers were read only in abstract"),
    "snippet": ("Only a search snippet could be read of", "page", "some evidence is only a search snippet"),
    "excerpt": ("Only the text that an MCP server gave was read of", "source", "some text is as an MCP server gave it"),
}
_NAMES = {"web": "the web", "scholar": "the scholarly record", "vault": "a vault"}
_MOST_ERRORS = 6  # named for one source
_MOST_REASONS = 4  # named for the unread pages


def source_caveats(run: RunContext, evidence: Evidence, report: Report) -> list[Caveat]:
    return [
        *failures(run.searches.diagnostics),
        *_unread_pages(run),
        *_removed_notes(run, report),
        *_retracted(evidence),
        *_partly_read(report),
        *(Caveat(kind="scope", text=text) for text in _scope(run, evidence)),
    ]


def failures(diagnostics: Mapping[str, Diagnostics]) -> Iterator[Caveat]:
    """Yield a caveat for each source that failed, wholly or in part."""
    down = sorted(name for name, record in diagnostics.items() if record.failed)
    noun = "sources" if len(down) > 1 else "source"
    for name, record in sorted(diagnostics.items()):
        reasons = "; ".join(record.errors[:_MOST_ERRORS])
        if record.failed:
            text = (
                f"The source {name} failed on {record.failed} of {counted(record.asked, 'request')} "
                f"({reasons}), so what it holds is unknown, not absent."
            )
            yield Caveat(kind="failure", text=text, brief=f"the {noun} {listed(down)} failed")
        elif record.errors:
            text = f"Part of the source {name} failed ({reasons}), so evidence may have been missed."
            yield Caveat(kind="limit", text=text, brief="some search services failed")


def _unread_pages(run: RunContext) -> Iterator[Caveat]:
    """Yield how many pages could not be read, and why. A report names no address that was not retrieved."""
    unread: dict[str, str] = {}
    for record in run.searches.diagnostics.values():
        unread |= record.unread
    if not unread:
        return
    counts = Counter(reason.partition(" (Wayback")[0] for reason in unread.values())
    commonest = sorted(counts, key=lambda reason: (-counts[reason], reason))[:_MOST_REASONS]
    reasons = "; ".join(f"{counts[reason]} because {reason}" for reason in commonest)
    yield Caveat(kind="limit", text=f"{counted(len(unread), 'page')} could not be read: {reasons}.")


def _removed_notes(run: RunContext, report: Report) -> Iterator[Caveat]:
    """Yield which notes have been deleted or ignored since a search that a resumed run replayed."""
    vault = run.sources.vault
    notes = [source for source in report.sources if source.source_class == "VAULT"]
    gone = [note.location for note in notes if vault and not vault.successor(note)]
    if gone:
        text = f"No longer in the vault, and quoted as this run first read it: {listed(gone)}."
        yield Caveat(kind="limit", text=text, brief="a note that is quoted here is no longer in the vault")
    if ignored := run.searches.withheld:
        yield Caveat(kind="limit", text=f"Left out: {counted(len(ignored), 'note')} that the vault now ignores.")


def _retracted(evidence: Evidence) -> Iterator[Caveat]:
    for paper in evidence.retracted.values():
        name = f"“{shortened(paper.title, 120)}”"
        facts = [paper.author, paper.year, f"DOI {paper.doi}" if paper.doi else ""]
        if details := ", ".join(str(fact) for fact in facts if fact):
            name += f" ({details})"
        text = f"The paper {name} was retracted, so it supports nothing here."
        yield Caveat(kind="limit", text=text, brief="a retracted paper was set aside")


def _partly_read(report: Report) -> Iterator[Caveat]:
    """Yield what rests on less than a source's own full text: an abstract, a snippet, a scan or an AI's word."""
    for extent, (opening, noun, brief) in _PARTLY_READ.items():
        if count := sum(source.extent == extent for source in report.sources):
            yield Caveat(kind="thin", text=f"{opening} {counted(count, noun)}, as the bibliography marks.", brief=brief)
    if any(quote.is_ocr for claim in report.draft.claims for quote in claim.citations):
        text = "What is marked OCR was recognised in a scan, and may have wrong letters or figures."
        yield Caveat(kind="thin", text=text, brief="some text was recognised in a scan")
    if count := sum(claim.source_class in ("API_AI", "BROWSER_AI") for claim in report.draft.claims):
        text = f"An AI's word is all there is for {counted(count, 'statement')}: no page that it cited bore that out."
        yield Caveat(kind="thin", text=text, brief="some statements are only an AI's word")


def _scope(run: RunContext, evidence: Evidence) -> Iterator[str]:
    """Yield a sentence for each limit on where the run looked."""
    request, sources = run.request, run.sources
    unasked = [name for source, name in _NAMES.items() if source not in run.searches.diagnostics]
    if sources.is_vault_only:
        yield "Only the vault was searched, so this is only as complete and right as the notes."
    elif unasked:
        yield f"Not consulted: {listed(unasked)}."
    if sources.stored:
        has_pages = any(source.source_class != "VAULT" for source in run.state.stored)
        pages = ", and uses its pages as it stored them" if has_pages else ""
        yield f"This follows up run {request.parent}{pages}."
    if request.nexus_only and "vault" in sources.by_name:
        yield f"The vault was limited to the project “{request.nexus}”."
    if request.site and sources.is_vault_only:
        yield "The site filter applies to outside sources, so it had no effect."
    elif request.site:
        yield f"Outside sources were limited to {listed(request.site)}."
    window = {"before": evidence.question.since, "after": evidence.question.until}
    if bounds := [f"{side} {date}" for side, date in window.items() if date]:
        yield f"Sources dated {listed(bounds, 'or')} were left out; undated ones were kept."


def selection_caveats(run: RunContext, evidence: Evidence, report: Report) -> Iterator[Caveat]:
    """Yield what part of the vault the run kept to. The summary says so too where that may be why nothing answers."""
    selection, filters = evidence.question.selection or Selection(), run.request.filters
    if selection.document:
        yield _scope_caveat(f"only the main passages of {selection.document} are given, in its own order")
    elif filters:
        yield _scope_caveat(f"the vault was limited to {describe_filters(filters)}", in_summary=not report.answered)
    period = selection.period
    if period and selection.has_undated and report.answered:
        brief = f"nothing dated {period} answers this, so undated notes were searched"
        yield Caveat(kind="gap", text=f"{capitalised(brief)}.", brief=brief)
    elif period:
        mentions = ", or that name such a date" if selection.has_mentions else ""
        limit = f"“{period.text}” limited the vault to passages dated {period}{mentions}"
        yield _scope_caveat(limit, in_summary=not report.answered)
    if selection.is_listing and not selection.document and _is_listing_cut(evidence, report):
        text = "Only the main passages are listed. A shorter period, a narrower filter or a subject shows others."
        yield Caveat(kind="limit", text=text, brief="only the main passages are listed")


def _scope_caveat(clause: str, in_summary: bool = False) -> Caveat:
    return Caveat(kind="scope", text=f"{capitalised(clause)}.", brief=clause if in_summary else "")


def _is_listing_cut(evidence: Evidence, report: Report) -> bool:
    """Return whether the search reached its cap on passages, or the report quotes less than the search found."""
    found = {finding.place: finding.quote for finding in evidence.all_relevant()}
    found_length = sum(len(quote.quote) for quote in found.values())
    quoted_length = sum(len(quote.quote) for claim in report.draft.findings for quote in claim.citations)
    return len(found) >= MOST_PASSAGES or quoted_length < found_length
