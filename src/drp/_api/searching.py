"""Looking something up in the vault, without a run."""

import datetime
from contextlib import closing
from pathlib import Path

from drp._errors import UsageError
from drp._evidence.relevance import RELEVANT, Candidate, Relevance
from drp._inference import Models
from drp._records import Document, Hit, Progress, Query, Record
from drp._runs import Store
from drp._settings import load_settings
from drp._sources.vault import Index, Vault, check_vault
from drp._text.words import flat, term_set, words

_JUDGED = 12  # passages, unless more are asked for
_LONGEST_QUERY = 1000  # characters


class VaultPassage(Record):
    location: str
    title: str
    heading: str = ""
    page: int | None = None
    date: datetime.date | None = None
    text: str  # without markup, and without the comments and code that the index leaves out
    relevant: bool | None = None  # None where the language is one that the test of relevance cannot read


class VaultPassages(Record):
    passages: list[VaultPassage]
    warnings: list[str] = []


def search_vault(folder: Path | None, text: str, limit: int, store: Store, progress: Progress) -> VaultPassages:
    """Brings the index up to date first. The relevant passages come before the rest."""
    if not words(text) or len(text) > _LONGEST_QUERY:
        raise UsageError(f"A query needs at least one word, and at most {_LONGEST_QUERY:,} characters.")
    settings, query = load_settings(), Query(text=flat(text), context=flat(text), is_whole=True)
    models = Models(settings, progress)
    with closing(Index(check_vault(folder), settings, models, progress)) as index:
        index.update(store.cited)
        vault = Vault(index, settings.weights)
        found = vault.search(query)
        hits = [(hit, vault.read(hit.source)) for hit in found.hits[: max(limit, _JUDGED)]]
    scores = Relevance(models).score(query.text, query.text, [_candidate(*pair) for pair in hits], found.rarity)
    excerpts = [_excerpt(*pair, score) for pair, score in zip(hits, scores, strict=True)]
    return VaultPassages(
        passages=sorted(excerpts, key=lambda excerpt: excerpt.relevant is False)[:limit],
        warnings=[f"The search is weaker than usual: {reason}." for reason in models.missing.values()],
    )


def _candidate(hit: Hit, document: Document) -> Candidate:
    text = " ".join(sentence.text for sentence in document.sentences[hit.first : hit.end])
    return Candidate(text, hit.source.title, surroundings=term_set(f"{hit.source.title} {text}"))


def _excerpt(hit: Hit, document: Document, score: float) -> VaultPassage:
    source = hit.source
    quote = document.quote(source.id, document.sentences[hit.first : hit.end])
    return VaultPassage(
        location=source.location,
        title=source.title,
        heading=quote.heading,
        page=quote.page,
        date=source.date,
        text=quote.text,
        relevant=None if hit.language else score >= RELEVANT,
    )
