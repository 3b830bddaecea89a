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
    """Return a passage's sentences. The id of the second is the passage's with ".2"."""
    return document.between(finding.quote.start, finding.quote.end)


def text_of_passage(finding: Finding, document: Document) -> str:
    """Return a passage's text, with its lists, rows and code on lines of their own."""
    text = text_of(excerpt_of(document, sentences_of(finding, document)))
    return f"{finding.context} …\n{text}" if finding.context else text


def vocabulary_of(asked: str, passages: Iterable[Finding]) -> Vocabulary:
    parts = [asked]
    for passage in passages:
        parts += [passage.source.known_as, passage.quote.heading, passage.quote.text]
    return cached_vocabulary("\n".join(parts))


def describe_source(finding: Finding) -> str:
    """Return a passage's source and heading, with its author, date and kind."""
    source = finding.source
    title = " › ".join(dict.fromkeys(filter(None, [source.title, finding.quote.heading])))
    kind = "own note" if source.own else source.type
    if source.source_class.endswith("_AI"):
        kind = "an AI's word"
    facts = filter(None, [source.author, str(finding.date or source.year or source.date or ""), kind])
    return f"{title} ({', '.join(facts)})".removesuffix(" ()")
