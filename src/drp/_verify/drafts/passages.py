"""A passage as a writer sees it: under an id that stays the same for as long as its source does."""

from collections.abc import Iterable

from drp._documents.passages import excerpt_of, text_of
from drp._records import Document, Finding, Sentence, Source, digest
from drp._verify.vocabulary import Vocabulary, cached_vocabulary


def passage_id(finding: Finding) -> str:
    return id_at(finding.source, finding.quote.start)


def id_at(source: Source, start: int) -> str:
    """Return the id of the passage that starts at this offset."""
    return "p" + digest(f"{source.id} {source.digest} {start}")[:6]


def sentences_of(finding: Finding, document: Document) -> list[Sentence]:
    """Return its sentences. The id of the second is the passage's with ".2"."""
    return document.between(finding.quote.start, finding.quote.end)


def text_of_passage(finding: Finding, document: Document) -> str:
    """Return its text, with its lists, rows and code on lines of their own."""
    text = text_of(excerpt_of(document, sentences_of(finding, document)))
    return f"{finding.context} …\n{text}" if finding.context else text


def vocabulary_of(asked: str, passages: Iterable[Finding]) -> Vocabulary:
    parts = [part for each in passages for part in (each.source.known_as, each.quote.heading, each.quote.text)]
    return cached_vocabulary("\n".join([asked, *parts]))


def place_of(finding: Finding) -> str:
    """Return its source and heading, with what a writer has to know of them."""
    source = finding.source
    title = " › ".join(dict.fromkeys(filter(None, [source.title, finding.quote.heading])))
    kind = "an AI's word" if source.source_class.endswith("_AI") else "own note" if source.own else source.type
    facts = filter(None, [source.author, str(finding.date or source.year or source.date or ""), kind])
    return f"{title} ({', '.join(facts)})".removesuffix(" ()")
