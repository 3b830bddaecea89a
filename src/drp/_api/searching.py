"""Looking something up in the vault, without a run."""

import datetime
from contextlib import closing
from pathlib import Path

from drp._documents.passages import excerpt_of, text_of
from drp._errors import UsageError
from drp._inference import Models
from drp._records import Document, Hit, Progress, Query, Record, Selection
from drp._runs import Store
from drp._settings import load_settings
from drp._sources.vault import Index, Scope, Vault, check_vault
from drp._text.filters import filters_in, without_filters
from drp._text.words import flat, words

_LONGEST_QUERY = 1000  # characters


class VaultPassage(Record):
    location: str
    title: str
    heading: str = ""
    page: int | None = None
    date: datetime.date | None = None
    text: str  # without markup, and without the comments that the index leaves out
    relevant: bool | None = None


class VaultPassages(Record):
    passages: list[VaultPassage]
    warnings: list[str] = []


def search_vault(folder: Path | None, text: str, limit: int, store: Store, progress: Progress) -> VaultPassages:
    """Brings the index up to date first. The relevant passages come before the rest."""
    if not words(text) or len(text) > _LONGEST_QUERY:
        raise UsageError(f"A query needs at least one word, and at most {_LONGEST_QUERY:,} characters.")
    settings, filters = load_settings(), filters_in(text)
    query = Query(text=without_filters(text) if filters else flat(text))
    if not words(query.text):
        query = query.but(selection=Selection(is_listing=True))
    models = Models(settings, progress)
    with closing(Index(check_vault(folder), settings, models, progress)) as index:
        index.update(store.cited)
        vault = Vault(index, settings.weights, Scope(filters=filters))
        if filters and not vault.works:
            raise UsageError(vault.why_none(filters))
        found = vault.search(query)
        hits = sorted(found.hits, key=lambda hit: not hit.is_evidence)[:limit]
        passages = [_excerpt(hit, vault.read(hit.source)) for hit in hits]
    return VaultPassages(
        passages=passages,
        warnings=[f"The search is weaker than usual: {reason}." for reason in models.missing.values()],
    )


def _excerpt(hit: Hit, document: Document) -> VaultPassage:
    source, sentences = hit.source, document.between(hit.start, hit.end)
    quote = document.quote(source.id, sentences)
    return VaultPassage(
        location=source.location,
        title=source.title,
        heading=quote.heading,
        page=quote.page,
        date=hit.date,
        text=text_of(excerpt_of(document, sentences)),
        relevant=hit.is_evidence,
    )
