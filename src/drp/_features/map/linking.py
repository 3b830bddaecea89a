"""The notes around a topic: those that its best passages link to, and those that link back."""

from collections.abc import Iterable, Sequence

from drp._pipeline.context import RunContext
from drp._reasoners.extractive import outlines
from drp._records import Finding, Query
from drp._retrieval.work import Work

_MOST_NOTES = 150  # an index note can link to the whole vault


def linked_notes(run: RunContext, findings: Sequence[Finding]) -> list[Work]:
    """Return the notes up to two links away, the nearest first."""
    vault = run.sources.vault
    if not (vault and findings):
        return []
    notes: dict[str, Work] = {}

    def add(works: Iterable[Work | None]) -> None:
        for work in works:
            if len(notes) == _MOST_NOTES:
                return
            if work:
                notes.setdefault(work.source.id, work)

    found = [Work(finding.source, run.document(finding.source)) for finding in findings]
    if home := vault.named(run.request.question) or outlines.home_of(run.request.question, found):
        add([home, *map(vault.named, outlines.links_of(home)), *vault.backlinks(home.source)])
    for work, finding in zip(found, findings, strict=True):
        sentences = work.document.between(finding.quote.start, finding.quote.end)
        add(map(vault.named, outlines.links_in(work.document, sentences)))
    for work in list(notes.values()):
        add(map(vault.named, outlines.links_in(work.document, outlines.opening(work))))
    window = Query(text="", since=run.request.since, until=run.request.until)
    return [work for work in notes.values() if window.admits(work.source.date)]
