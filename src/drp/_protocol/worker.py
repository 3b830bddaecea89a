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
    query = query.but(since=question.since, until=question.until)
    run.log.emit("search", f"Searching {source}: {query.text}", source=source, query=query.text, sub_query=sub_query.id)
    try:
        hits = run.journal.step("search", query.text, [source, query], Hits, lambda: _search(run, source, query))
    except SourceError as error:
        run.log.emit("failure", f"{source} failed: {error}", source=source, sub_query=sub_query.id)
        _count(run, source, error=str(error))
        return Condensed(failed=True)
    _count(run, source, found=len(hits.hits))

    def condense() -> list[Finding]:
        documents = {hit.source.digest: run.document(hit.source) for hit in hits.hits}
        return run.reasoner.condense(question, sub_query, Reading(query=query, hits=hits, documents=documents))

    inputs = [question, sub_query, query, hits]
    return Condensed(findings=run.reason("condense", query.text, inputs, list[Finding], condense), rarity=hits.rarity)


def _search(run: Run, name: SourceName, query: Query) -> Hits:
    source = run.sources[name]
    hits = source.search(query)
    run.store.keep_documents([hit.source for hit in hits.hits], source.read)
    return hits


def _count(run: Run, source: str, found: int = 0, error: str = "") -> None:
    with _counting:
        so_far = run.diagnostics.get(source, Diagnostics())
        run.diagnostics[source] = Diagnostics(
            asked=so_far.asked + 1,
            found=so_far.found + found,
            failed=so_far.failed + bool(error),
            errors=sorted({*so_far.errors, error} - {""}),
        )
