"""One query to some sources: search, read, condense."""

import threading
from collections.abc import Iterable, Sequence

from drp._documents import PARSER_VERSION
from drp._errors import BudgetError, SourceError
from drp._pipeline.context import AT_HOME, Place, RunContext
from drp._records import Consultation, Diagnostics, Finding, Hits, Query, Question, Retrieved, SubQuery
from drp._sequences import round_robin
from drp._text.words import counted
from drp._threads import parallel_map

_counting = threading.Lock()


def consult(
    run: RunContext,
    question: Question,
    sub_query: SubQuery,
    sources: Sequence[Place],
    query: Query | None = None,
) -> Consultation:
    """Without a `query`, the sub-query is asked as it stands. A failure is counted, and finds nothing.

    `sources` are at home or outside, never both: what is read together can get mixed.
    """
    assert sub_query.origin != "vault" or sources[0] in AT_HOME
    hints = [hint for hint in sub_query.source_hints if hint not in run.sources and sources[0] not in AT_HOME]
    query = (query or _as_it_stands(sub_query, question)).replace(
        context=question.in_full, since=question.since, until=question.until, hints=hints
    )
    if sources[0] in AT_HOME:
        query = query.replace(selection=question.selection)
    answers = zip(sources, parallel_map(lambda name: _search(run, name, sub_query, query), sources), strict=True)
    if not (found := {name: hits for name, hits in answers if hits}):
        return Consultation(failed=True)
    hits = _in_turn(list(found.values()))

    def condense() -> list[Finding]:
        documents = {hit.source.digest: run.document(hit.source) for hit in hits.hits}
        return run.local.condense(question, sub_query, Retrieved(query=query, hits=hits, documents=documents))

    findings = run.reason(
        run.local, "condense", query.text, [question, sub_query, query, hits], list[Finding], condense
    )
    origins = {hit.source.id: name for name, each in found.items() for hit in each.hits}
    findings = [_placed(finding, origins[finding.source.id]) for finding in findings]
    if titles := list(dict.fromkeys(finding.source.title for finding in findings if finding.is_evidence)):
        run.log.emit("found", f"Evidence in {counted(len(titles), 'source')}", sub_query=sub_query.id, sources=titles)
    return Consultation(
        findings=findings, unknown_terms=hits.unknown_terms, corrections=hits.corrections, retracted=hits.retracted
    )


def _as_it_stands(sub: SubQuery, question: Question) -> Query:
    if sub.kind == "question":
        return Query(text=sub.wording)
    focus = sub.text if sub.query else question.in_full
    return Query(text=sub.wording, focus=focus, intent=sub.text if sub.kind == "side" else "")


def _placed(finding: Finding, origin: Place) -> Finding:
    """What an earlier run stored may have come from the vault, and so is kept home too."""
    return finding.replace(origin="vault" if origin in AT_HOME else origin)


def _in_turn(answers: list[Hits]) -> Hits:
    hits = round_robin(answer.hits for answer in answers)
    distinct = {(hit.source.id, hit.start, hit.end): hit for hit in hits}
    return Hits(
        hits=list(distinct.values()),
        unknown_terms=unknown_to_all(answer.unknown_terms for answer in answers),
        corrections={word: read for each in answers for word, read in each.corrections.items()},
        retracted=[paper for each in answers for paper in each.retracted],
    )


def unknown_to_all(searches: Iterable[list[str] | None]) -> list[str] | None:
    """Return the terms that every search lacked. One that had nothing to search has no say."""
    lists = [terms for terms in searches if terms is not None]
    return [term for term in lists[0] if all(term in terms for terms in lists)] if lists else None


def _search(run: RunContext, name: Place, sub_query: SubQuery, query: Query) -> Hits | None:
    def search() -> Hits:
        # The first search at home is always made, so that there is something to report.
        if name not in AT_HOME or name in run.diagnostics:
            run.budget.check_time()
        hits = run.places[name].search(query)
        missing = list(run.models.missing.items())
        if lacking := {role: why for role, why in missing if role not in ("checker", "conflict_model")}:
            run.keep("searched_without", lacking)  # a resumed run replays the search, and has to know
        run.store.keep_documents([hit.source for hit in hits.hits], run.places[name].read)
        return hits

    def is_complete(hits: Hits) -> bool:
        """An answer that some service or note was missing from is not recorded, so a resumed run asks again."""
        return not hits.failures and not (name == "vault" and run.has_unread_notes)

    run.log.emit("search", f"Searching {name}: {query.text}", source=name, query=query.text, sub_query=sub_query.id)
    try:
        hits = run.journal.step("search", query.text, [PARSER_VERSION, name, query], Hits, search, is_complete)
    except (SourceError, BudgetError) as error:
        _count(run, name, sub_query, Hits(failures=getattr(error, "reasons", [str(error)])), failed=True)
        return None
    run.withheld.update(hit.source.id for hit in hits.hits if not run.may_read(hit.source))
    hits = hits.replace(hits=[hit for hit in hits.hits if hit.source.id not in run.withheld])
    _count(run, name, sub_query, hits)
    return hits


def _count(run: RunContext, source: str, sub_query: SubQuery, hits: Hits, failed: bool = False) -> None:
    with _counting:
        so_far = run.diagnostics.get(source, Diagnostics())
        this = Diagnostics(asked=1, found=len(hits.hits), failed=int(failed), errors=hits.failures, unread=hits.unread)
        run.diagnostics[source] = Diagnostics.total([so_far, this])
    for reason in hits.failures:
        if reason not in so_far.errors:
            run.log.emit("failure", f"Failed in {source}: {reason}", source=source, sub_query=sub_query.id)
