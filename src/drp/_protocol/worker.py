"""One query to one source: search, read, condense."""

import threading

from drp._errors import SourceError
from drp._protocol.run import Run
from drp._records import Condensed, Diagnostics, Finding, Hits, Query, Question, Reading, SourceName, SubQuery

_counting = threading.Lock()


def consult(
    run: Run, question: Question, sub_query: SubQuery, source: SourceName, query: Query | None = None
) -> Condensed:
    """Without a `query`, the sub-query is asked as it stands. A failure is counted, and finds nothing."""
    query = query or Query(text=sub_query.text, topic=sub_query.topic, cues=sub_query.cues, context=question.in_full)
    hints = [hint for hint in sub_query.source_hints if hint not in run.sources and source != "vault"]
    query = query.but(since=question.since, until=question.until, hints=hints)
    run.log.emit("search", f"Searching {source}: {query.text}", source=source, query=query.text, sub_query=sub_query.id)
    try:
        # An answer that some service was missing from is not recorded, so a resumed run asks that one again.
        hits = run.journal.step(
            "search", query.text, [source, query], Hits, lambda: _search(run, source, query), lambda h: not h.failures
        )
    except SourceError as error:
        _count(run, source, sub_query, Hits(failures=error.reasons), failed=True)
        return Condensed(failed=True)
    _count(run, source, sub_query, hits)

    def condense() -> list[Finding]:
        documents = {hit.source.digest: run.document(hit.source) for hit in hits.hits}
        return run.reasoner.condense(question, sub_query, Reading(query=query, hits=hits, documents=documents))

    findings = run.reason("condense", query.text, [question, sub_query, query, hits.hits], list[Finding], condense)
    return Condensed(findings=[f.but(origin=source) for f in findings], rarity=hits.rarity, retracted=hits.retracted)


def _search(run: Run, name: SourceName, query: Query) -> Hits:
    source = run.sources[name]
    hits = source.search(query)
    run.store.keep_documents([hit.source for hit in hits.hits], source.read)
    return hits


def _count(run: Run, source: str, sub_query: SubQuery, hits: Hits, failed: bool = False) -> None:
    with _counting:
        so_far = run.diagnostics.get(source, Diagnostics())
        run.diagnostics[source] = Diagnostics(
            asked=so_far.asked + 1,
            found=so_far.found + len(hits.hits),
            failed=so_far.failed + failed,
            errors=sorted({*so_far.errors, *hits.failures}),
            unread=dict(sorted((so_far.unread | hits.unread).items())),
        )
    for reason in hits.failures:
        if reason not in so_far.errors:
            run.log.emit("failure", f"Failed in {source}: {reason}", source=source, sub_query=sub_query.id)
