"""Caveats on the sources: which failed, which were not asked or read only in part, and what the vault was kept to."""

from collections import Counter
from collections.abc import Iterator, Mapping

from drp._pipeline.context import RunContext
from drp._pipeline.evidence import Evidence
from drp._records import Caveat, Diagnostics, Report, Selection
from drp._retrieval.listing import MOST_PASSAGES
from drp._text.filters import describe_filters
from drp._text.words import capitalised, counted, listed, shortened

_PARTLY_READ = {
    "abstract": ("Only the abstract was read of", "paper", "some papers were read only in abstract"),
    "snippet": ("Only a search snippet could be read of", "page", "some evidence is only a search snippet"),
    "excerpt": ("Only the text that an MCP server gave was read of", "source", "some text is as an MCP server gave it"),
}
_NAMES = {"web": "the web", "scholar": "the scholarly record", "vault": "a vault"}


def source_caveats(run: RunContext, evidence: Evidence, report: Report) -> list[Caveat]:
    return [
        *failures(run.searches.diagnostics),
        *_unread(run),
        *_gone(run, report),
        *_retracted(evidence),
        *_partly_read(report),
        *_scope(run, evidence),
    ]


def failures(diagnostics: Mapping[str, Diagnostics]) -> Iterator[Caveat]:
    """Yield a caveat for each source that failed, wholly or in part."""
    down = sorted(name for name, record in diagnostics.items() if record.failed)
    noun = "sources" if len(down) > 1 else "source"
    for name, record in sorted(diagnostics.items()):
        reasons = "; ".join(record.errors[:6])
        if record.failed:
            text = (
                f"The source {name} failed on {record.failed} of {counted(record.asked, 'request')} "
                f"({reasons}), so what it holds is unknown, not absent."
            )
            yield Caveat(kind="failure", text=text, brief=f"the {noun} {listed(down)} failed")
        elif record.errors:
            text = f"Part of the source {name} failed ({reasons}), so evidence may have been missed."
            yield Caveat(kind="limit", text=text, brief="some search services failed")


def _unread(run: RunContext) -> Iterator[Caveat]:
    """Yield how many pages could not be read, and why. A report names no address that was not retrieved."""
    unread = {url: reason for record in run.searches.diagnostics.values() for url, reason in record.unread.items()}
    tally = Counter(reason.partition(" (Wayback")[0] for reason in unread.values())
    if commonest := sorted(tally.items(), key=lambda item: (-item[1], item[0]))[:4]:
        reasons = "; ".join(f"{count} because {reason}" for reason, count in commonest)
        yield Caveat(kind="limit", text=f"{counted(len(unread), 'page')} could not be read: {reasons}.")


def _gone(run: RunContext, report: Report) -> Iterator[Caveat]:
    """Yield which notes have been deleted or ignored since a search that a resumed run replayed."""
    vault = run.sources.vault
    notes = [source for source in report.sources if source.source_class == "VAULT"]
    if vault and (gone := [note.location for note in notes if not vault.successor(note)]):
        text = f"No longer in the vault, and quoted as this run first read it: {listed(gone)}."
        yield Caveat(kind="limit", text=text, brief="a note that is quoted here is no longer in the vault")
    if run.searches.withheld:
        yield Caveat(
            kind="limit", text=f"Left out: {counted(len(run.searches.withheld), 'note')} that the vault now ignores."
        )


def _retracted(evidence: Evidence) -> Iterator[Caveat]:
    for paper in evidence.retracted.values():
        details = ", ".join(filter(None, [paper.author, str(paper.year or ""), paper.doi and f"DOI {paper.doi}"]))
        text = f"The paper “{shortened(paper.title, 120)}”{f' ({details})' if details else ''} was retracted"
        yield Caveat(
            kind="limit", text=f"{text}, so it supports nothing here.", brief="a retracted paper was set aside"
        )


def _partly_read(report: Report) -> Iterator[Caveat]:
    for extent, (opening, noun, brief) in _PARTLY_READ.items():
        if count := sum(source.extent == extent for source in report.sources):
            yield Caveat(kind="thin", text=f"{opening} {counted(count, noun)}, as the bibliography marks.", brief=brief)
    if any(quote.is_ocr for claim in report.draft.claims for quote in claim.citations):
        text = "What is marked OCR was recognised in a scan, and may have wrong letters or figures."
        yield Caveat(kind="thin", text=text, brief="some text was recognised in a scan")
    if count := sum(claim.source_class in ("API_AI", "BROWSER_AI") for claim in report.draft.claims):
        text = f"An AI's word is all there is for {counted(count, 'statement')}: no page that it cited bore that out."
        yield Caveat(kind="thin", text=text, brief="some statements are only an AI's word")


def _scope(run: RunContext, evidence: Evidence) -> Iterator[Caveat]:
    if run.sources.is_vault_only:
        yield Caveat(
            kind="scope", text="Only the vault was searched, so this is only as complete and right as the notes."
        )
    elif unasked := [name for source, name in _NAMES.items() if source not in run.searches.diagnostics]:
        yield Caveat(kind="scope", text=f"Not consulted: {listed(unasked)}.")
    if run.sources.stored:
        has_pages = any(source.source_class != "VAULT" for source in run.state.stored)
        pages = ", and uses its pages as it stored them" if has_pages else ""
        text = f"This follows up run {run.request.parent}{pages}."
        yield Caveat(kind="scope", text=text)
    if run.request.nexus_only and "vault" in run.sources.by_name:
        yield Caveat(kind="scope", text=f"The vault was limited to the project “{run.request.nexus}”.")
    if run.request.site and run.sources.is_vault_only:
        yield Caveat(kind="scope", text="The site filter applies to outside sources, so it had no effect.")
    elif run.request.site:
        yield Caveat(kind="scope", text=f"Outside sources were limited to {listed(run.request.site)}.")
    since, until = evidence.question.since, evidence.question.until
    if since or until:
        bounds = ([f"before {since}"] if since else []) + ([f"after {until}"] if until else [])
        yield Caveat(kind="scope", text=f"Sources dated {listed(bounds, 'or')} were left out; undated ones were kept.")


def selection_caveats(run: RunContext, evidence: Evidence, report: Report) -> Iterator[Caveat]:
    """Yield what part of the vault the run kept to."""
    selection = evidence.question.selection or Selection()
    if selection.document:
        yield _limited_to(f"only the main passages of {selection.document} are given, in its own order", is_brief=False)
    elif filters := run.request.filters:
        yield _limited_to(f"the vault was limited to {describe_filters(filters)}", is_brief=not report.answered)
    if period := selection.period:
        mentions = ", or that name such a date" if selection.has_mentions else ""
        kept = f"“{period.text}” limited the vault to passages dated {period}{mentions}"
        if selection.has_undated and report.answered:
            brief = f"nothing dated {period} answers this, so undated notes were searched"
            yield Caveat(kind="gap", text=f"{capitalised(brief)}.", brief=brief)
        else:
            yield _limited_to(kept, is_brief=not report.answered)
    if selection.is_listing and not selection.document and _is_cut(evidence, report):
        text = "Only the main passages are listed. A shorter period, a narrower filter or a subject shows others."
        yield Caveat(kind="limit", text=text, brief="only the main passages are listed")


def _limited_to(brief: str, is_brief: bool) -> Caveat:
    return Caveat(kind="scope", text=f"{capitalised(brief)}.", brief=brief if is_brief else "")


def _is_cut(evidence: Evidence, report: Report) -> bool:
    found = {finding.place: finding.quote for sub in evidence.sub_queries for finding in evidence.relevant(sub)}
    quoted = sum(len(quote.quote) for claim in report.draft.findings for quote in claim.citations)
    return len(found) >= MOST_PASSAGES or quoted < sum(len(quote.quote) for quote in found.values())
