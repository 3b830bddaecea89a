"""Looking something up in the vault, without a run."""

import datetime
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pydantic import Field

from drp._api.indexing import OpenIndex, lazy_originals
from drp._api.scoping import folder_filters, tag_filters, time_window
from drp._documents.passages import excerpt_of, text_of
from drp._errors import UsageError
from drp._records import Document, Hit, Progress, Query, Record, Selection
from drp._report.links import open_address
from drp._settings import load_settings
from drp._sources.vault import Index, Scope, Vault
from drp._sources.vault.unread import backlog_notice
from drp._text.filters import filters_in, without_filters
from drp._text.words import flat, subject_terms, term_set, words
from drp._verify.drafts.passages import id_at

_LONGEST_QUERY = 1000  # characters
_INSTANT_MAX_AGE = 1.0  # seconds for which a search while typing trusts the index


class SearchResult(Record):
    """A passage of a note."""

    id: str
    location: str
    title: str
    heading: str
    text: str  # without markup, and without the comments that the index leaves out
    score: float
    relevant: bool | None  # whether it answers the query; None where that was not judged
    link: str = Field("", exclude=True)  # opens the note
    page: int | None = Field(None, exclude=True)
    date: datetime.date | None = Field(None, exclude=True)


@dataclass(frozen=True)
class SearchRequest:
    query: str = ""
    like: str | None = None
    limit: int = 10
    tag: str | Sequence[str] = ()
    folder: str | Sequence[str] = ()
    since: str | datetime.date | None = None
    until: str | datetime.date | None = None
    instant: bool = False  # whether the query is still being typed


@dataclass(frozen=True)
class SearchResults:
    results: list[SearchResult]  # the best first
    terms: frozenset[str]  # to mark in them
    warnings: list[str]


def search(
    query: str = "",
    *,
    like: str | None = None,
    vault: str | PathLike[str] | None = None,
    limit: int = 10,
    tag: str | Sequence[str] = (),
    folder: str | Sequence[str] = (),
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
) -> list[SearchResult]:
    """Return the vault's best passages for a query, or with `like` those of the notes most like a note.

    The options are the flags of `drp search`; a bad one raises UsageError.
    """
    return search_once(vault, SearchRequest(query, like, limit, tag, folder, since, until), lambda *_: None).results


def search_once(vault: str | PathLike[str] | None, request: SearchRequest, progress: Progress) -> SearchResults:
    """Open the vault's index for one search."""
    with lazy_originals() as originals, closing(OpenIndex(load_settings({"vault": vault}).vault, originals)) as index:
        return search_vault(index, request, progress)


def search_vault(open_index: OpenIndex, request: SearchRequest, progress: Progress) -> SearchResults:
    """Bring the index up to date, and search it."""
    query = _query(request)
    with open_index.current(progress, _INSTANT_MAX_AGE if request.instant else 0.0) as (index, settings):
        filters = [*tag_filters(request.tag), *folder_filters(request.folder, index.vault), *filters_in(request.query)]
        vault = Vault(index, settings.weights, Scope(filters=filters, has_key_sentences=False))
        if filters and not vault.works:
            raise UsageError(vault.why_none(filters))
        is_judged = False
        if request.like:
            found = vault.related(_note_name(request.like, index.vault), query)
        elif request.instant and not query.selection:
            found = vault.instant_search(query, request.limit)
        else:
            found, is_judged = vault.search(query), True
        hits = sorted(found.hits, key=lambda hit: -hit.score)[: request.limit]
        results = [_result(hit, vault.read(hit.source), index.vault, is_judged) for hit in hits]
        terms = subject_terms(query.text) | term_set(" ".join(found.corrections.values()))
        return SearchResults(results, terms, [] if request.instant else _warnings(index, vault, found.corrections))


def _query(request: SearchRequest) -> Query:
    typed = flat(request.query.encode("utf-8", "replace").decode())
    text = without_filters(typed) if filters_in(typed) else typed
    if request.like and words(text):
        raise UsageError("A search takes a query or a note to be like, not both. Leave one out.")
    if not (words(typed) or request.like or request.tag or request.folder) or len(typed) > _LONGEST_QUERY:
        raise UsageError(f"A query needs at least one word, and at most {_LONGEST_QUERY:,} characters.")
    if request.limit < 1:
        raise UsageError(f"The limit is {request.limit}, but it must be a whole number from 1.")
    since, until = time_window(request.since, request.until)
    return Query(text=text, since=since, until=until, selection=None if words(text) else Selection(is_listing=True))


def _note_name(given: str, vault: Path) -> str:
    """Return a wikilink's name, or a path as the vault has it."""
    name = given.removeprefix("[[").removesuffix("]]")
    if Path(name).is_absolute() and (path := Path(name).resolve()).is_relative_to(vault):
        return path.relative_to(vault).as_posix()
    return name


def _result(hit: Hit, document: Document, vault: Path, is_judged: bool) -> SearchResult:
    source, sentences = hit.source, document.between(hit.start, hit.end)
    quote = document.quote(source.id, sentences)
    return SearchResult(
        id=id_at(source, hit.start),
        location=source.location,
        title=source.title,
        heading=quote.heading,
        text=text_of(excerpt_of(document, sentences)),
        score=hit.score,
        relevant=hit.is_evidence if is_judged else None,
        link=open_address(vault, source, quote) if source.source_class == "VAULT" else source.location,
        page=quote.page,
        date=hit.date,
    )


def _warnings(index: Index, vault: Vault, corrections: dict[str, str]) -> list[str]:
    warnings = [f"“{typed}” was read as “{meant}”." for typed, meant in corrections.items()]
    warnings += [f"The search is weaker than usual: {reason}." for reason in index.models.missing.values()]
    if vault.has_backlog and "embedder" not in index.models.missing:
        passages = index.catalogue.count("passages")
        warnings.append(backlog_notice(passages - len(index.unembedded()), passages))
    return warnings
