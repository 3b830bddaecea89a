"""Puts one query to some sources, and condenses their hits into findings."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from drp._documents import PARSER_VERSION
from drp._errors import BudgetError, SourceError
from drp._pipeline.context import LOCAL_PLACES, Place, RunContext
from drp._records import Consultation, Finding, Hits, Query, Question, Retrieved, SubQuery
from drp._sequences import round_robin
from drp._text.words import counted
from drp._threads import parallel_map

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(run: RunContext, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return the results in the items' order, so that a report never depends on which search finished first."""
    return parallel_map(work, items, run.request.subagent_cap, run.log.stop)


def consult(
    run: RunContext, question: Question, sub_query: SubQuery, places: Sequence[Place], query: Query | None = None
) -> Consultation:
    """Return what the places hold on `query`, or on the sub-query as it stands. A failure is counted, not raised.

    `places` are local or outside, never both: what is read together can get mixed.
    """
    is_local = places[0] in LOCAL_PLACES
    assert is_local or sub_query.origin != "vault"
    query = query or _query_for(sub_query, question)
    query = query.replace(context=question.in_full, since=question.since, until=question.until)
    if is_local:
        query = query.replace(selection=question.selection)
    else:
        query = query.replace(hints=[hint for hint in sub_query.source_hints if hint not in run.sources.by_name])

    answers = parallel_map(lambda place: _search(run, place, sub_query, query), places)
    found = {place: hits for place, hits in zip(places, answers, strict=True) if hits}
    if not found:
        return Consultation(failed=True)
    hits = _merge(list(found.values()))

    def condense() -> list[Finding]:
        documents = {hit.source.digest: run.document(hit.source) for hit in hits.hits}
        return run.extractive.condense(question, sub_query, Retrieved(query=query, hits=hits, documents=documents))

    findings = run.extractive_step("condense", query.text, [question, sub_query, query, hits], list[Finding], condense)
    # What an earlier run stored may have come from the vault, and so counts as the vault's.
    origins: dict[str, Place] = {}
    for place, answer in found.items():
        origins |= {hit.source.id: "vault" if is_local else place for hit in answer.hits}
    findings = [finding.replace(origin=origins[finding.source.id]) for finding in findings]
    titles = list(dict.fromkeys(finding.source.title for finding in findings if finding.is_evidence))
    if titles:
        run.log.emit("found", f"Evidence in {counted(len(titles), 'source')}", sub_query=sub_query.id, sources=titles)
    return Consultation(
        findings=findings, unknown_terms=hits.unknown_terms, corrections=hits.corrections, retracted=hits.retracted
    )


def _query_for(sub: SubQuery, question: Question) -> Query:
    """Return a sub-query's own query. A part, side or theme is searched together with the whole question."""
    if sub.kind == "question":
        return Query(text=sub.wording)
    focus = sub.text if sub.query else question.in_full
    return Query(text=sub.wording, focus=focus, intent=sub.text if sub.kind == "side" else "")


def _merge(answers: list[Hits]) -> Hits:
    """Return the hits of several sources in turn, each once."""
    hits = round_robin(answer.hits for answer in answers)
    distinct = {(hit.source.id, hit.start, hit.end): hit for hit in hits}
    return Hits(
        hits=list(distinct.values()),
        unknown_terms=unknown_to_all(answer.unknown_terms for answer in answers),
        corrections={word: read for answer in answers for word, read in answer.corrections.items()},
        retracted=[paper for answer in answers for paper in answer.retracted],
    )


def unknown_to_all(searches: Iterable[list[str] | None]) -> list[str] | None:
    """Return the terms that every search lacked. One that had nothing to search has no say."""
    lists = [terms for terms in searches if terms is not None]
    if not lists:
        return None
    return [term for term in lists[0] if all(term in terms for terms in lists)]


def _search(run: RunContext, place: Place, sub_query: SubQuery, query: Query) -> Hits | None:
    """Return one source's hits, from the journal if they are there, or None if it failed."""
    source, tally = run.sources.places[place], run.searches

    def search() -> Hits:
        # The first local search is always made, so that there is something to report.
        if place not in LOCAL_PLACES or place in tally.diagnostics:
            run.budget.check_time()
        hits = source.search(query)
        missing = list(run.models.missing.items())  # a copy, since another search may add to it
        lacking = {str(role): why for role, why in missing if role not in ("checker", "conflict_model")}
        if lacking:
            run.state.searched_without = lacking  # a resumed run replays the search, and has to know
        run.store.keep_documents([hit.source for hit in hits.hits], source.read)
        return hits

    def is_complete(hits: Hits) -> bool:
        """Return whether no service or note was missing. If one was, a resumed run has to ask again."""
        return not hits.failures and not (place == "vault" and run.sources.index.has_unread_notes)

    run.log.emit("search", f"Searching {place}: {query.text}", source=place, query=query.text, sub_query=sub_query.id)
    failed = False
    try:
        hits = run.journal.step("search", query.text, [PARSER_VERSION, place, query], Hits, search, is_complete)
    except (SourceError, BudgetError) as error:
        hits, failed = Hits(failures=getattr(error, "reasons", [str(error)])), True
    tally.withheld.update(hit.source.id for hit in hits.hits if not run.sources.may_read(hit.source))
    hits = hits.replace(hits=[hit for hit in hits.hits if hit.source.id not in tally.withheld])
    for reason in tally.count(place, hits, failed):
        run.log.emit("failure", f"Failed in {place}: {reason}", source=place, sub_query=sub_query.id)
    return None if failed else hits
